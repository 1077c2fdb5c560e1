#include "harness/plot/chart.h"

static void series_free(chart_series *series) {
    g_array_unref(series->points);
    g_free(series);
}

static void panel_free(chart_panel *panel) {
    g_ptr_array_unref(panel->series);
    g_array_unref(panel->rules);
    g_ptr_array_unref(panel->rows);
    g_free(panel);
}

chart *chart_new(const char *name, const char *title, const char *note) {
    return NEW(chart, .name = g_intern_string(name), .title = g_intern_string(title),
               .note = g_intern_string(note), .panels = NEW_OWNING_ARRAY(panel_free),
               .markers = style_map_new());
}

void chart_free(chart *figure) {
    g_ptr_array_unref(figure->panels);
    g_hash_table_unref(figure->markers);
    g_free(figure);
}

chart_panel *chart_add_panel(chart *figure, const char *title, chart_axis x, chart_axis y) {
    x.label = g_intern_string(x.label);
    y.label = g_intern_string(y.label);
    chart_panel *panel =
        NEW(chart_panel, .title = g_intern_string(title), .x = x, .y = y,
            .series = NEW_OWNING_ARRAY(series_free), .rules = NEW_ARRAY(chart_rule),
            .rows = g_ptr_array_new(), .row_height = 1, .markers = figure->markers);
    g_ptr_array_add(figure->panels, panel);
    return panel;
}

static gboolean has_shape(void *, void *style, void *other_style) {
    return have_same_shape(*(series_style *)style, *(series_style *)other_style);
}

/* Once all shapes are taken, the last variation is the style itself. */
static series_style assign_marker(GHashTable *markers, const char *label, series_style style) {
    if (!g_hash_table_contains(markers, label)) {
        series_style varied = style;
        for (unsigned i = 1; i <= 2 * MARKER_END && g_hash_table_find(markers, has_shape, &varied);
             i++) {
            varied = vary_style(style, i % (2 * MARKER_END));
        }
        g_hash_table_insert(markers, (void *)label, g_memdup2(&varied, sizeof varied));
    }
    const series_style *assigned = g_hash_table_lookup(markers, label);
    style.marker = assigned->marker;
    style.hollow = assigned->hollow;
    return style;
}

chart_series *panel_get_series(chart_panel *panel, const char *label, series_kind kind,
                               series_style style) {
    label = g_intern_string(label);
    FOR_EACH_POINTER(chart_series, series, panel->series) {
        if (label && series->label == label && series->kind == kind) {
            return series;
        }
    }
    if (label && (kind == SERIES_POINTS || kind == SERIES_JOINED)) {
        style = assign_marker(panel->markers, label, style);
    }
    chart_series *added = NEW(chart_series, .label = label, .kind = kind, .style = style,
                              .points = NEW_ARRAY(chart_point));
    g_ptr_array_add(panel->series, added);
    return added;
}

void series_add_point(chart_series *series, chart_point point) {
    point.text = g_intern_string(point.text);
    g_array_append_val(series->points, point);
}

void panel_add_rule(chart_panel *panel, chart_rule rule) {
    rule.label = g_intern_string(rule.label);
    g_array_append_val(panel->rules, rule);
}

double panel_get_row(chart_panel *panel, const char *name) {
    unsigned row = 0;
    add_unique_pointer(panel->rows, g_intern_string(name));
    g_ptr_array_find(panel->rows, g_intern_string(name), &row);
    return row;
}
