/* The legend of a chart. */
#include "harness/plot/script.h"

#include <math.h>

constexpr double SAMPLE_WIDTH = 30;
/* Labels are mostly lower case, and so narrower than the mean. */
constexpr double LABEL_SCALE = 0.92;
constexpr double ENTRY_PADDING = SAMPLE_WIDTH + 12;

typedef struct legend_entry {
    const char *label;
    bool is_emphasised;
    const series_style *line, *marker, *area; /* NULL for what its series do not have */
} legend_entry;

static legend_entry *get_legend_entry(GArray *entries, const char *label) {
    FOR_EACH(legend_entry, entry, entries) {
        if (entry->label == label) {
            return entry;
        }
    }
    g_array_append_vals(entries, &(legend_entry){.label = label}, 1);
    return &g_array_index(entries, legend_entry, entries->len - 1);
}

static void add_legend_series(chart_legend *legend, const chart_panel *panel,
                              const chart_series *series) {
    g_autoptr(GArray) points = panel_list_visible_points(panel, series);
    FOR_EACH(const chart_point, point, points) {
        legend->has_bounds |= point->upper_bound;
    }
    if (points->len == 0 || !series->label) {
        return;
    }
    legend_entry *entry = get_legend_entry(legend->entries, series->label);
    entry->is_emphasised |= series->style.is_emphasised;
    if (series->kind == SERIES_CURVE || series->kind == SERIES_JOINED) {
        entry->line = &series->style;
    }
    if (series->kind == SERIES_POINTS || series->kind == SERIES_JOINED) {
        entry->marker = &series->style;
    }
    if (series->kind == SERIES_BARS || series->kind == SERIES_CELLS) {
        entry->area = &series->style;
    }
}

static int compare_ranks(const void *a, const void *b) {
    const legend_entry *x = a;
    const legend_entry *y = b;
    return x->is_emphasised != y->is_emphasised
               ? COMPARE(y->is_emphasised, x->is_emphasised)
               : get_variant_rank(x->label) - get_variant_rank(y->label);
}

chart_legend legend_build(const chart *figure, double width) {
    chart_legend legend = {.entries = NEW_ARRAY(legend_entry)};
    FOR_EACH_POINTER(const chart_panel, panel, figure->panels) {
        FOR_EACH_POINTER(const chart_series, series, panel->series) {
            add_legend_series(&legend, panel, series);
        }
    }
    g_array_sort(legend.entries, compare_ranks);
    double max_width = 0;
    FOR_EACH(const legend_entry, entry, legend.entries) {
        max_width = fmax(max_width, LABEL_SCALE * get_text_width(entry->label));
    }
    /* Two columns are used even if that shortens the longest labels, except on a narrow canvas. */
    legend.column_width = fmin(max_width + ENTRY_PADDING, width > 500 ? width / 2 : width);
    unsigned column_count = (unsigned)(width / legend.column_width);
    legend.row_count = (legend.entries->len + column_count - 1) / column_count;
    legend.height = (legend.row_count + legend.has_bounds) * LINE_HEIGHT;
    return legend;
}

static void draw_sample(canvas *out, const legend_entry *entry, double x, double y) {
    if (entry->area) {
        canvas_printf(out, "set object rect from ");
        canvas_write_position(out, x + 4, y + 6);
        canvas_printf(out, " to ");
        canvas_write_position(out, x + SAMPLE_WIDTH - 4, y - 6);
        canvas_printf(out, " noclip fc rgb '#%06X' @FILL\n", entry->area->colour);
    }
    if (entry->line) {
        canvas_printf(out, "set arrow from ");
        canvas_write_position(out, x, y);
        canvas_printf(out, " to ");
        canvas_write_position(out, x + SAMPLE_WIDTH, y);
        canvas_printf(out, " nohead");
        canvas_write_line_style(out, *entry->line);
        canvas_printf(out, "\n");
    }
    if (entry->marker) {
        canvas_printf(out, "set label '' at ");
        canvas_write_position(out, x + (SAMPLE_WIDTH / 2), y);
        canvas_printf(out, " front point");
        canvas_write_marker_style(out, *entry->marker);
        canvas_printf(out, "\n");
    }
}

void legend_draw(canvas *out, const chart_legend *legend, double top) {
    unsigned rows = legend->row_count;
    for (unsigned i = 0; i < legend->entries->len; i++) {
        const legend_entry *entry = &g_array_index(legend->entries, legend_entry, i);
        unsigned column = i / rows;
        double x = CANVAS_MARGIN + (column * legend->column_width);
        double y = top + ((i % rows + 0.5) * LINE_HEIGHT);
        draw_sample(out, entry, x, y);
        canvas_draw_text(out, entry->is_emphasised ? TEXT_PANEL : TEXT_PLAIN, x + SAMPLE_WIDTH + 6,
                         y, (legend->column_width - ENTRY_PADDING) / LABEL_SCALE, entry->label);
    }
    if (legend->has_bounds) {
        double y = top + ((rows + 0.5) * LINE_HEIGHT);
        canvas_draw_bound_arrow(out, COLOUR_GREY, CANVAS_MARGIN + (SAMPLE_WIDTH / 2), y - 7, false);
        canvas_draw_text(out, TEXT_PLAIN, CANVAS_MARGIN + SAMPLE_WIDTH + 6, y, out->format.width,
                         "no false positive seen: an upper bound");
    }
}
