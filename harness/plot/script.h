/* The parts that turn a chart into a gnuplot script. Private to plot/ and its tests. */
#pragma once

#include "harness/plot/canvas.h"
#include "harness/plot/chart.h"

typedef struct axis_scale {
    chart_axis axis;
    double min, max; /* min > max until it includes a value */
} axis_scale;

typedef struct axis_tick {
    double value;
    formatted label; /* empty for a minor tick */
} axis_tick;

axis_scale scale_init(chart_axis axis);
bool scale_can_show(chart_axis axis, double value);
/* Extends the range to the value, if the axis can show it. */
void scale_include_value(axis_scale *scale, double value);
/* Adds the given fractions of the range at its ends, or takes the axis's fixed range. */
void scale_finish(axis_scale *scale, double low_margin, double high_margin);
/* 0 at min and 1 at max. */
double scale_get_position(const axis_scale *scale, double value);
/* An array of axis_tick, with up to about `max_labels` labels. */
GArray *scale_get_ticks(const axis_scale *scale, unsigned max_labels);

/* A panel with its ranges, and its frame on the canvas. */
typedef struct panel_layout {
    const chart_panel *panel;
    axis_scale x, y;
    double left, top, width, height;
    double gutter; /* the width of the y axis's labels; 0 if the left neighbour has them */
} panel_layout;

/* A new array of the series' points that the panel's axes can show, in drawing order. */
GArray *panel_list_visible_points(const chart_panel *panel, const chart_series *series);
double panel_get_gutter_width(const panel_layout *layout);
double panel_to_pixel_x(const panel_layout *layout, double x);
double panel_to_pixel_y(const panel_layout *layout, double y);
/* Writes the points' texts beside them, each where it covers least. For panels without rows. */
void panel_draw_point_labels(canvas *out, const panel_layout *layout);
void panel_draw(canvas *out, const panel_layout *layout);

/* The legend is below the panels, so it never covers data. */
typedef struct chart_legend {
    GArray *entries; /* one for each label that has a visible point */
    unsigned row_count;
    double column_width, height;
    bool has_bounds;
} chart_legend;

chart_legend legend_build(const chart *figure, double width);
void legend_draw(canvas *out, const chart_legend *legend, double top);

/* A new array with a script for each image; empty if the chart has no visible point. */
GPtrArray *chart_to_scripts(const chart *figure, canvas_format format);
