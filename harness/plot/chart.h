/* A figure as data: panels of series over shared styles, with one legend below them.
 *
 * Ranges, ticks, layout and escaping are worked out when it is saved. Every string is interned, and
 * may hold any bytes. Panels and series belong to their chart. */
#pragma once

#include "harness/plot/style.h"
#include "harness/util/containers.h"
#include "harness/util/format.h"

/* How tick labels are written. Rates are fractions, and are shown as percentages. */
typedef enum axis_unit : int {
    UNIT_NUMBER,
    UNIT_COUNT,
    UNIT_BYTES,
    UNIT_RATE,
    UNIT_NANOSECONDS,
    UNIT_RATIO,
} axis_unit;

typedef struct chart_axis {
    const char *label;
    axis_unit unit;
    bool log;        /* otherwise the axis includes zero */
    double min, max; /* if both are 0, the range fits the data */
    double min_span; /* of a fitted log axis, as max / min; 0 means 3 */
} chart_axis;

typedef enum series_kind : int {
    SERIES_POINTS,
    SERIES_CURVE,  /* a line without markers */
    SERIES_JOINED, /* markers and a line, in order of x */
    SERIES_BARS,   /* from the left edge to x, at rows made by panel_get_row */
    SERIES_CELLS,  /* filled rectangles from x_low, y_low to x_high, y_high */
} series_kind;

/* A pair low < high is drawn as an interval. A point that its axes cannot show (NaN, or 0 on a log
 * axis) is left out, so give a count of zero as an upper bound. */
typedef struct chart_point {
    double x, y;
    double x_low, x_high, y_low, y_high;
    bool upper_bound; /* the rate is below y (x, in rows): drawn with an arrow, and explained */
    const char *text; /* written beside the point, or in the middle of a cell */
} chart_point;

typedef struct chart_series {
    const char *label; /* series of one label share a legend entry; NULL for none */
    series_kind kind;
    series_style style;
    bool is_background; /* the series is clipped, and never extends a range */
    GArray *points;     /* chart_point */
} chart_series;

/* A reference line across a panel. */
typedef struct chart_rule {
    bool vertical;
    double value;
    const char *label;  /* may be NULL */
    bool extends_range; /* otherwise it is omitted if it is outside the data's range */
} chart_rule;

typedef struct chart_panel {
    const char *title;
    chart_axis x, y;
    GPtrArray *series;   /* chart_series */
    GArray *rules;       /* chart_rule */
    GPtrArray *rows;     /* the names of a categorical y axis, from the top */
    double row_height;   /* in lines of text; 1 unless changed */
    GHashTable *markers; /* the chart's */
} chart_panel;

typedef struct chart {
    const char *name; /* of its files: letters, digits and '-' */
    const char *title;
    const char *note;     /* a small line under the title, for the conditions */
    const char *footnote; /* what the markers mean */
    unsigned columns;     /* panels side by side; 0 chooses */
    bool share_x;         /* all panels get one x range */
    bool share_y;
    GPtrArray *panels;   /* chart_panel */
    GHashTable *markers; /* a label -> the series_style with its marker */
} chart;

/* `note` and a panel's `title` may be NULL. */
chart *chart_new(const char *name, const char *title, const char *note);
void chart_free(chart *figure);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(chart, chart_free)

chart_panel *chart_add_panel(chart *figure, const char *title, chart_axis x, chart_axis y);
/* The panel's series of this label and kind, which is added if it is new or has no label. If
 * another label of the chart has the style's marker, it gets an unused one, for greyscale. */
chart_series *panel_get_series(chart_panel *panel, const char *label, series_kind kind,
                               series_style style);
void series_add_point(chart_series *series, chart_point point);
void panel_add_rule(chart_panel *panel, chart_rule rule);
/* The y of the row of this name, which is added below the others if it is new. */
double panel_get_row(chart_panel *panel, const char *name);

/* Writes NAME.svg, NAME.png and the script that draws them, NAME.gp, into an existing directory.
 * Panels without points are left out; if that is all of them, it writes nothing and returns false.
 * A failure of gnuplot is fatal. */
bool chart_save(const chart *figure, const char *directory);

/* Writes NAME-1col.pdf and NAME-2col.pdf, 3.3 and 7 inches wide, and their scripts. Panels that
 * would not fit a page go to NAME-1col-part2.pdf and so on. The title, note and footnote go to
 * NAME-caption.txt. */
void chart_save_for_paper(const chart *figure, const char *directory);

/* The SVG for a phone, without title, note or footnote; for g_free. The chart must have a point.
 * `directory` holds temporary files. */
char *chart_render_for_phone(const chart *figure, const char *directory);

/* Fatal if gnuplot is not installed. Call it before long work. */
void chart_require_gnuplot(void);
