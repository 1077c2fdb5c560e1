/* Draws one panel of a chart. */
#include "harness/plot/script.h"

#include <math.h>

static bool can_show_point(const chart_panel *panel, const chart_point *point, series_kind kind) {
    if (kind == SERIES_CELLS) {
        return scale_can_show(panel->x, point->x_low) && scale_can_show(panel->x, point->x_high) &&
               scale_can_show(panel->y, point->y_low) && scale_can_show(panel->y, point->y_high);
    }
    return scale_can_show(panel->x, point->x) && scale_can_show(panel->y, point->y);
}

static int compare_points_by_x(const void *a, const void *b) {
    return COMPARE(((const chart_point *)a)->x, ((const chart_point *)b)->x);
}

GArray *panel_list_visible_points(const chart_panel *panel, const chart_series *series) {
    GArray *points = NEW_ARRAY(chart_point);
    FOR_EACH(const chart_point, point, series->points) {
        g_array_append_vals(points, point, can_show_point(panel, point, series->kind));
    }
    if (series->kind == SERIES_JOINED) {
        g_array_sort(points, compare_points_by_x);
    }
    return points;
}

double panel_to_pixel_x(const panel_layout *layout, double x) {
    return layout->left + (scale_get_position(&layout->x, x) * layout->width);
}

double panel_to_pixel_y(const panel_layout *layout, double y) {
    return layout->top + ((1 - scale_get_position(&layout->y, y)) * layout->height);
}

static bool is_in_range(const axis_scale *scale, double value) {
    double position = scale_get_position(scale, value);
    return position >= 0 && position <= 1;
}

double panel_get_gutter_width(const panel_layout *layout) {
    constexpr double MAX_ROW_NAME_WIDTH = 400;
    constexpr unsigned MAX_LABELS = 14;
    const GPtrArray *rows = layout->panel->rows;
    double widest = 0;
    for (unsigned i = 0; i < rows->len; i++) {
        widest = fmax(widest, get_text_width(rows->pdata[i]));
    }
    if (rows->len > 0) {
        return fmin(widest + 8, MAX_ROW_NAME_WIDTH);
    }
    g_autoptr(GArray) ticks = scale_get_ticks(&layout->y, MAX_LABELS);
    for (unsigned i = 0; i < ticks->len; i++) {
        widest = fmax(widest, get_text_width(g_array_index(ticks, axis_tick, i).label.text));
    }
    return widest + 38;
}

static void draw_axis(canvas *out, char name, const axis_scale *scale, double labels,
                      bool has_labels) {
    canvas_printf(out, "set %crange [%.9g:%.9g]\n", name, scale->min, scale->max);
    if (scale->axis.log) {
        canvas_printf(out, "set logscale %c\n", name);
    }
    canvas_printf(out, "set %ctics (", name);
    g_autoptr(GArray) ticks = scale_get_ticks(scale, (unsigned)labels);
    for (unsigned i = 0; i < ticks->len; i++) {
        const axis_tick *tick = &g_array_index(ticks, axis_tick, i);
        /* gnuplot takes a tick's label for a format. */
        g_autoptr(GString) label = g_string_new(tick->label.text);
        g_string_replace(label, "%", "%%", 0);
        canvas_printf(out, "%s\"%s\" %.9g %d", i ? ", " : "", has_labels ? label->str : "",
                      tick->value, label->len == 0);
    }
    canvas_printf(out, ")\n");
}

static void draw_rows(canvas *out, const panel_layout *layout) {
    canvas_printf(out, "set yrange [%g:%g]\nset ytics (", layout->y.min, layout->y.max);
    const GPtrArray *rows = layout->panel->rows;
    for (unsigned i = 0; i < rows->len; i++) {
        canvas_printf(out, "%s\"\" %u", i ? ", " : "", i);
    }
    canvas_printf(out, ")\n");
    for (unsigned i = 0; layout->gutter > 0 && i < rows->len; i++) {
        canvas_draw_text(out, TEXT_ROW, layout->left - 8, panel_to_pixel_y(layout, i),
                         layout->gutter, rows->pdata[i]);
    }
}

static void draw_frame(canvas *out, const panel_layout *layout) {
    const chart_panel *panel = layout->panel;
    double bottom = layout->top + layout->height;
    canvas_printf(out, "\nset lmargin at screen %.5f\nset rmargin at screen %.5f\n",
                  layout->left / out->format.width,
                  (layout->left + layout->width) / out->format.width);
    canvas_printf(out, "set tmargin at screen %.5f\nset bmargin at screen %.5f\n",
                  1 - (layout->top / out->height), 1 - (bottom / out->height));
    draw_axis(out, 'x', &layout->x, layout->width / 52, true);
    if (panel->rows->len) {
        draw_rows(out, layout);
    } else {
        draw_axis(out, 'y', &layout->y, layout->height / 32, layout->gutter > 0);
    }
    /* A single column's title may extend over the gutter. */
    bool is_alone = out->format.width < 2 * out->format.panel_width;
    canvas_draw_text(out, TEXT_PANEL, is_alone ? CANVAS_MARGIN : layout->left, layout->top - 13,
                     is_alone ? out->format.width * 0.85 : layout->width + 10, panel->title);
    canvas_draw_text(out, TEXT_AXIS, layout->left + (layout->width / 2), bottom + 38,
                     layout->width + 60, panel->x.label);
    canvas_draw_text(out, TEXT_AXIS_UPRIGHT, layout->left - layout->gutter + 10,
                     layout->top + (layout->height / 2), layout->height + 60,
                     layout->gutter > 0 ? panel->y.label : nullptr);
}

static void draw_rule(canvas *out, const panel_layout *layout, const chart_rule *rule) {
    if (!is_in_range(rule->vertical ? &layout->x : &layout->y, rule->value)) {
        return;
    }
    if (rule->vertical) {
        canvas_printf(out, "set arrow from first %.9g, graph 0 to first %.9g, graph 1 @RULE\n",
                      rule->value, rule->value);
        /* Left of the line, since a limit names the region below it. */
        double x = panel_to_pixel_x(layout, rule->value);
        bool fits = rule->label && x - layout->left > get_text_width(rule->label) + 4;
        canvas_draw_text(out, fits ? TEXT_SMALL_RIGHT : TEXT_SMALL, fits ? x - 4 : x + 4,
                         layout->top + 7, layout->width, rule->label);
    } else {
        canvas_printf(out, "set arrow from graph 0, first %.9g to graph 1, first %.9g @RULE\n",
                      rule->value, rule->value);
        canvas_draw_text(out, TEXT_SMALL, layout->left + 5,
                         panel_to_pixel_y(layout, rule->value) - 8, layout->width, rule->label);
    }
}

/* Text goes to the right of the point and its interval, or to the left of a marker if it would not
 * fit. */
static void draw_point_text(canvas *out, const panel_layout *layout, const chart_point *point,
                            series_kind kind) {
    if (kind == SERIES_CELLS) {
        double left = panel_to_pixel_x(layout, point->x_low);
        double right = panel_to_pixel_x(layout, point->x_high);
        canvas_draw_text(
            out, TEXT_SMALL_CENTRED, (left + right) / 2,
            (panel_to_pixel_y(layout, point->y_low) + panel_to_pixel_y(layout, point->y_high)) / 2,
            layout->width, point->text);
        return;
    }
    bool has_interval = point->x_low < point->x_high && is_in_range(&layout->x, point->x_high);
    double x = panel_to_pixel_x(layout, has_interval ? point->x_high : point->x) + 8;
    double width = get_text_width(point->text) * (out->format.is_paper ? 1 : 0.85);
    if (kind != SERIES_BARS && x + width > layout->left + layout->width + CANVAS_MARGIN) {
        x = panel_to_pixel_x(layout, point->x) - 8 - width;
    }
    canvas_draw_text(out, TEXT_SMALL, x, panel_to_pixel_y(layout, point->y), layout->width,
                     point->text);
}

static void write_interval(canvas *out, const axis_scale *scale, double low, double high) {
    if (low < high) {
        canvas_printf(out, " %.7g %.7g", fmax(low, fmin(scale->min, scale->max)),
                      fmin(high, fmax(scale->min, scale->max)));
    } else {
        canvas_printf(out, " NaN NaN");
    }
}

static void write_data(canvas *out, const panel_layout *layout, const GArray *points, unsigned id) {
    canvas_printf(out, "$s%u << END\n", id);
    for (unsigned i = 0; i < points->len; i++) {
        const chart_point *point = &g_array_index(points, chart_point, i);
        canvas_printf(out, "%.7g %.7g", point->x, point->y);
        write_interval(out, &layout->x, point->x_low, point->x_high);
        write_interval(out, &layout->y, point->y_low, point->y_high);
        canvas_printf(out, "\n");
    }
    canvas_printf(out, "END\n");
}

/* Areas are drawn first, then lines, then markers, so that nothing hides a measurement. */
typedef enum layer : int { LAYER_AREAS, LAYER_LINES, LAYER_MARKERS, LAYER_END } layer;

static void plot_series(canvas layers[LAYER_END], const panel_layout *layout,
                        const chart_series *series, unsigned id) {
    uint32_t colour = series->style.colour;
    if (series->kind == SERIES_BARS) {
        canvas_printf(&layers[LAYER_AREAS],
                      ", \\\n  $s%u using 1:2:(%.9g):1:($2-0.33):($2+0.33) @AREA lc rgb '#%06X'",
                      id, layout->x.min, colour);
    } else if (series->kind == SERIES_CELLS) {
        canvas_printf(&layers[LAYER_AREAS], ", \\\n  $s%u using 3:5:3:4:5:6 @AREA lc rgb '#%06X'",
                      id, colour);
    }
    if (series->kind == SERIES_CURVE || series->kind == SERIES_JOINED) {
        canvas_printf(&layers[LAYER_LINES], ", \\\n  $s%u using 1:2 with lines", id);
        canvas_write_line_style(&layers[LAYER_LINES], series->style);
    }
    if (series->kind == SERIES_POINTS || series->kind == SERIES_JOINED) {
        canvas_printf(&layers[LAYER_MARKERS], ", \\\n  $s%u using 1:2 with points", id);
        canvas_write_marker_style(&layers[LAYER_MARKERS], series->style);
    }
}

static void draw_series(canvas *out, canvas layers[LAYER_END], const panel_layout *layout,
                        unsigned id) {
    const chart_series *series = layout->panel->series->pdata[id];
    g_autoptr(GArray) points = panel_list_visible_points(layout->panel, series);
    if (points->len == 0) {
        return;
    }
    write_data(out, layout, points, id);
    plot_series(layers, layout, series, id);
    bool cells = series->kind == SERIES_CELLS;
    bool x_intervals = false;
    bool y_intervals = false;
    for (unsigned i = 0; i < points->len; i++) {
        const chart_point *point = &g_array_index(points, chart_point, i);
        bool inside = is_in_range(&layout->x, point->x) && is_in_range(&layout->y, point->y);
        x_intervals |= !cells && point->x_low < point->x_high;
        y_intervals |= !cells && point->y_low < point->y_high;
        if (point->upper_bound && inside) {
            canvas_draw_bound_arrow(out, series->style.colour, panel_to_pixel_x(layout, point->x),
                                    panel_to_pixel_y(layout, point->y),
                                    layout->panel->rows->len > 0);
        }
        if (point->text && (cells || (inside && layout->panel->rows->len > 0))) {
            draw_point_text(out, layout, point, series->kind);
        }
    }
    uint32_t colour = series->kind == SERIES_BARS ? 0 : series->style.colour;
    if (x_intervals) {
        canvas_printf(&layers[LAYER_LINES], ", \\\n  $s%u @X_INTERVAL lc rgb '#%06X'", id, colour);
    }
    if (y_intervals) {
        canvas_printf(&layers[LAYER_LINES], ", \\\n  $s%u @Y_INTERVAL lc rgb '#%06X'", id, colour);
    }
}

void panel_draw(canvas *out, const panel_layout *layout) {
    draw_frame(out, layout);
    FOR_EACH(const chart_rule, rule, layout->panel->rules) {
        draw_rule(out, layout, rule);
    }
    canvas layers[LAYER_END];
    for (int i = 0; i < LAYER_END; i++) {
        layers[i] = (canvas){.script = g_string_new(nullptr)};
    }
    for (unsigned i = 0; i < layout->panel->series->len; i++) {
        draw_series(out, layers, layout, i);
    }
    if (layout->panel->rows->len == 0) {
        panel_draw_point_labels(out, layout);
    }
    canvas_printf(out, "plot keyentry notitle");
    for (int i = 0; i < LAYER_END; i++) {
        g_string_append(out->script, layers[i].script->str);
        g_string_free(layers[i].script, true);
    }
    canvas_printf(out, "\nunset logscale\nunset label\nunset arrow\nunset object\n");
}
