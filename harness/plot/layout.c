/* Positions a chart's panels, and writes the gnuplot script that draws them. */
#include "harness/plot/script.h"

#include <math.h>

static const char THEME[] = {
#embed "harness/plot/theme.gp" suffix(, 0)
};

/* Space around a panel's frame. */
constexpr double BELOW_PANEL = 56;
constexpr double PANEL_GAP = 22;

static void include_range(axis_scale *scale, double low, double high) {
    if (low < high) {
        scale_include_value(scale, low);
        scale_include_value(scale, high);
    }
}

/* Fits the panel's scales to its points. Returns whether it has any. */
static bool fit_scales(panel_layout *layout) {
    bool has_points = false;
    FOR_EACH_POINTER(const chart_series, series, layout->panel->series) {
        g_autoptr(GArray) points = panel_list_visible_points(layout->panel, series);
        g_array_set_size(points, series->is_background ? 0 : points->len);
        has_points |= points->len > 0;
        FOR_EACH(const chart_point, point, points) {
            if (series->kind != SERIES_CELLS) {
                scale_include_value(&layout->x, point->x);
                scale_include_value(&layout->y, point->y);
            }
            include_range(&layout->x, point->x_low, point->x_high);
            include_range(&layout->y, point->y_low, point->y_high);
        }
    }
    FOR_EACH(const chart_rule, rule, layout->panel->rules) {
        if (rule->extends_range) {
            scale_include_value(rule->vertical ? &layout->x : &layout->y, rule->value);
        }
    }
    return has_points;
}

static void finish_scales(panel_layout *layout) {
    unsigned rows = layout->panel->rows->len;
    const chart_series *first = layout->panel->series->pdata[0];
    double margin = first->kind == SERIES_CELLS ? 0 : 0.04;
    /* Rows often have a value written after them, and a bound has an arrow below it. */
    scale_finish(&layout->x, margin, rows ? 0.22 : margin);
    scale_finish(&layout->y, 2 * margin, 2 * margin);
    if (rows) {
        layout->y = (axis_scale){.min = rows - 0.4, .max = -1};
    }
}

/* The panels that have visible points, with their ranges. */
static GArray *scale_panels(const chart *figure) {
    GArray *layouts = NEW_ARRAY(panel_layout);
    FOR_EACH_POINTER(const chart_panel, panel, figure->panels) {
        panel_layout layout = {
            .panel = panel, .x = scale_init(panel->x), .y = scale_init(panel->y)};
        g_array_append_vals(layouts, &layout, fit_scales(&layout));
    }
    FOR_EACH(panel_layout, layout, layouts) {
        FOR_EACH(const panel_layout, other, layouts) {
            scale_include_value(&layout->x, figure->share_x ? other->x.min : NAN);
            scale_include_value(&layout->x, figure->share_x ? other->x.max : NAN);
            scale_include_value(&layout->y, figure->share_y ? other->y.min : NAN);
            scale_include_value(&layout->y, figure->share_y ? other->y.max : NAN);
        }
    }
    FOR_EACH(panel_layout, layout, layouts) {
        finish_scales(layout);
    }
    return layouts;
}

static bool have_same_rows(const chart_panel *a, const chart_panel *b) {
    bool same = a->rows->len == b->rows->len;
    for (unsigned i = 0; same && i < a->rows->len; i++) {
        same = a->rows->pdata[i] == b->rows->pdata[i];
    }
    return same;
}

/* Such neighbours need the axis's labels only once. */
static bool have_same_y_axis(const panel_layout *a, const panel_layout *b) {
    return have_same_rows(a->panel, b->panel) && a->panel->y.label == b->panel->y.label &&
           a->y.min == b->y.min && a->y.max == b->y.max;
}

/* Positions `count` panels in a row of `columns`, and returns the bottom of the row. */
static double lay_out_row(panel_layout *layouts, unsigned count, unsigned columns, double top,
                          canvas_format format) {
    double available = format.width - (2 * CANVAS_MARGIN) - (columns * PANEL_GAP);
    double gutters = 0;
    bool titled = false;
    for (unsigned i = 0; i < columns; i++) {
        unsigned p = MIN(i, count - 1);
        layouts[p].gutter = p > 0 && have_same_y_axis(&layouts[p], &layouts[p - 1])
                                ? 0
                                : panel_get_gutter_width(&layouts[p]);
        gutters += layouts[p].gutter;
        titled |= layouts[p].panel->title != nullptr;
    }
    double gutter_scale = fmin(1, available * (columns > 1 ? 0.5 : 0.66) / gutters);
    double width = (available - (gutters * gutter_scale)) / columns;
    double left = CANVAS_MARGIN;
    double tallest = 0;
    top += titled ? 26 : 4;
    for (unsigned i = 0; i < count; i++) {
        panel_layout *layout = &layouts[i];
        unsigned rows = layout->panel->rows->len;
        layout->gutter *= gutter_scale;
        layout->left = left + layout->gutter;
        layout->top = top;
        layout->width = width;
        layout->height =
            rows ? (rows + 0.6) * (format.is_paper ? 16 : LINE_HEIGHT) * layout->panel->row_height
                 : 150 + (width * (format.is_paper ? 0.2 : 0.32));
        left = layout->left + width + PANEL_GAP;
        tallest = fmax(tallest, layout->height);
    }
    return top + tallest + BELOW_PANEL;
}

static unsigned choose_column_count(const chart *figure, unsigned panels) {
    if (figure->columns) {
        return MIN(figure->columns, panels);
    }
    return panels == 4 ? 2 : MIN(panels, 3);
}

static char *write_script(const chart *figure, canvas_format format, const chart_legend *legend,
                          const panel_layout *layouts, unsigned count, double bottom) {
    bool has_footnote = format.has_title && figure->footnote;
    canvas out = {.script = g_string_new(nullptr),
                  .format = format,
                  .height = ceil(bottom + legend->height + (has_footnote ? LINE_HEIGHT : 0) + 10)};
    canvas_printf(&out, "WIDTH = %.0f\nHEIGHT = %.0f\nPAPER = %d\n%s\n", format.width, out.height,
                  format.is_paper, THEME);
    if (format.has_title) {
        canvas_draw_text(&out, TEXT_TITLE, CANVAS_MARGIN, 22, format.width * 0.65, figure->title);
        canvas_draw_text(&out, TEXT_NOTE, CANVAS_MARGIN, 44, format.width * 1.1, figure->note);
        canvas_draw_text(&out, TEXT_NOTE, CANVAS_MARGIN, bottom + legend->height + 13,
                         format.width * 1.1, figure->footnote);
    }
    legend_draw(&out, legend, bottom);
    for (unsigned i = 0; i < count; i++) {
        panel_draw(&out, &layouts[i]);
    }
    canvas_printf(&out, "unset multiplot\n");
    return g_string_free(out.script, false);
}

GPtrArray *chart_to_scripts(const chart *figure, canvas_format format) {
    GPtrArray *scripts = NEW_OWNING_ARRAY(g_free);
    g_autoptr(GArray) scaled = scale_panels(figure);
    panel_layout *layouts = (void *)scaled->data;
    unsigned max_columns = (unsigned)(format.width / format.panel_width);
    unsigned columns = choose_column_count(figure, scaled->len);
    columns = max_columns == 1 ? 1 : columns;
    chart_legend legend = legend_build(figure, format.width - (2 * CANVAS_MARGIN));
    double title_height = figure->note ? 64 : 46;
    for (unsigned first = 0, end = 0; first < scaled->len; first = end) {
        double bottom = format.has_title ? title_height : 4;
        while (end < scaled->len) {
            unsigned count = MIN(columns, scaled->len - end);
            double next = lay_out_row(&layouts[end], count, columns, bottom, format);
            if (end > first && next + legend.height > format.max_height) {
                break;
            }
            bottom = next;
            end += count;
        }
        g_ptr_array_add(
            scripts, write_script(figure, format, &legend, &layouts[first], end - first, bottom));
    }
    g_array_unref(legend.entries);
    return scripts;
}
