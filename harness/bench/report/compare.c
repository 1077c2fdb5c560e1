/* The changes between two runs as tables, JSON, a plot and a page. */
#include "harness/bench/report/changes.h"
#include "harness/bench/report/report.h"
#include "harness/util/json.h"

/* 1 if the value rose, -1 if it fell, and 0 if noise explains the difference. */
static int get_direction(const change *item) {
    return (item->ratio.low > 1) - (item->ratio.high < 1);
}

static const char *get_verdict(const change *item) {
    static const char *const verdicts[METRIC_COUNT][2] = {
        [METRIC_NS_PER_KEY] = {"faster", "slower"},
        [METRIC_FPR] = {"lower", "higher"},
        [METRIC_BYTES] = {"smaller", "larger"}};
    if (item->metric == METRIC_NS_PER_KEY && isnan(item->ratio.value)) {
        return "busy";
    }
    return get_direction(item) == 0 ? "no difference"
                                    : verdicts[item->metric][get_direction(item) > 0];
}

static void write_change_table(html_page *page, const run_changes *self, metric_id id,
                               const char *caption) {
    g_autoptr(GPtrArray) cases = g_ptr_array_new();
    g_autoptr(GPtrArray) listed = g_ptr_array_new();
    g_autoptr(GPtrArray) experiment_list = g_ptr_array_new();
    FOR_EACH(change, item, self->changes) {
        /* The same seeds give the same counts, which need no row. */
        if (item->metric == id && (id != METRIC_FPR || item->before_value != item->after_value)) {
            g_ptr_array_add(cases, (void *)item->after);
            g_ptr_array_add(listed, item);
            add_unique_pointer(experiment_list, experiment_names[item->after->config.experiment]);
        }
    }
    facet_set differing = find_differing_facets(cases) & ~FACET_FAMILY;
    g_autoptr(text_table) table = text_table_new("variant|conditions|>A|>B|B / A|");
    FOR_EACH_POINTER(const change, item, listed) {
        add_label_cell(table, item->after, item->after->config.label);
        const char *prefix =
            experiment_list->len > 1
                ? intern_printf("%s: ", experiment_names[item->after->config.experiment])
                : "";
        text_table_add_cell(table, "%s%s", prefix,
                            describe_facets(self->after, item->after, differing));
        if (id == METRIC_FPR) {
            add_fpr_cell(table, item->before);
            add_fpr_cell(table, item->after);
        } else {
            auto format = id == METRIC_BYTES ? format_bytes : format_number;
            text_table_add_text(table, format(item->before_value).text);
            text_table_add_text(table, format(item->after_value).text);
        }
        add_ratio_cell(table, item->ratio);
        text_table_add_text(table, get_verdict(item));
    }
    write_table(page, caption, table);
}

static void write_change_tables(html_page *page, const run_changes *self) {
    write_change_table(page, self, METRIC_NS_PER_KEY,
                       "Time, in ns per key (the middle of the three fastest repetitions)");
    write_change_table(page, self, METRIC_FPR, "False-positive rates that are not identical");
    write_change_table(page, self, METRIC_BYTES, "Sizes that differ");
}

static void write_verdict_counts(html_page *page, const run_changes *self, metric_id id) {
    unsigned counts[3] = {};
    unsigned noisy_count = 0;
    FOR_EACH(const change, item, self->changes) {
        if (item->metric == id) {
            counts[get_direction(item) + 1]++;
            noisy_count +=
                get_direction(item) == 0 && (item->ratio.high > 1.2 || item->ratio.low < 1 / 1.2);
        }
    }
    if (counts[0] + counts[1] + counts[2] > 0) {
        write_paragraph(page,
                        id == METRIC_FPR
                            ? "FPRs: no difference in %u; B's is lower in %u and higher in %u."
                            : "Times: no difference in %u; B is faster in %u and slower in %u.",
                        counts[1], counts[0], counts[2]);
    }
    if (id == METRIC_NS_PER_KEY && noisy_count > 0) {
        write_paragraph(page,
                        "%u of the times with no difference are too noisy to rule out a change of "
                        "20%%. More --repetitions, or a quieter machine, will narrow them.",
                        noisy_count);
    }
}

static void write_change_summary(html_page *page, const run_changes *self) {
    write_paragraph(page, "A is %s, and B is %s.", self->before->results->name,
                    self->after->results->name);
    write_verdict_counts(page, self, METRIC_NS_PER_KEY);
    write_verdict_counts(page, self, METRIC_FPR);
    FOR_EACH_POINTER(const char, note, self->notes) {
        write_warning(page, "%s", note);
    }
}

static json_t *changes_to_json(const run_changes *self) {
    json_t *rows = json_array();
    FOR_EACH(const change, item, self->changes) {
        json_t *row = case_identity_to_json(item->after);
        json_set_text(row, "metric", metric_names[item->metric]);
        json_set_number(row, "a", item->before_value);
        json_set_number(row, "b", item->after_value);
        json_set_text(row, "verdict", get_verdict(item));
        json_set_estimate(row, "ratio", item->ratio);
        json_array_append_new(rows, row);
    }
    json_t *notes = json_array();
    FOR_EACH_POINTER(const char, note, self->notes) {
        json_array_append_new(notes, json_new_text(note));
    }
    return json_pack("{so so}", "cells", rows, "notes", notes);
}

/* A panel for each operation. The value in A spreads the cases out, however many there are. */
static void write_change_figure(html_page *page, const run_changes *self) {
    g_autoptr(chart) figure = chart_new(
        "compare", "Run B against run A",
        intern_printf("A: %s; B: %s", self->before->results->name, self->after->results->name));
    figure->share_y = true;
    figure->footnote =
        "Bars: what noise and drift between runs can explain. Below 1×, B is better.";
    for (operation kind = 0; kind < OP_COUNT; kind++) {
        bool timed = kind != OP_ACCURACY;
        chart_panel *panel =
            chart_add_panel(figure, timed ? operation_names[kind] : "false positives",
                            (chart_axis){timed ? "ns per key in A" : "FPR in A",
                                         timed ? UNIT_NUMBER : UNIT_RATE, .log = true},
                            (chart_axis){"B / A", UNIT_RATIO, .log = true, .min_span = 2});
        panel_add_rule(panel, (chart_rule){.value = 1, .extends_range = true});
    }
    FOR_EACH(const change, item, self->changes) {
        const case_config *config = &item->after->config;
        if (item->metric != METRIC_BYTES) {
            series_add_point(panel_get_series(figure->panels->pdata[config->work.operation],
                                              config->label, SERIES_POINTS,
                                              style_map_get(self->after->styles, config->label)),
                             (chart_point){.x = item->before_value,
                                           .y = item->ratio.value,
                                           .y_low = item->ratio.low,
                                           .y_high = item->ratio.high});
        }
    }
    write_figure(
        page, figure,
        "Each marker is one case; below the dotted line, B is better. Where the interval crosses "
        "the line, noise explains the difference. FPRs of zero are in the table only.");
}

const char *report_compare(const run *before, const run *after, bool json, const char *directory) {
    g_auto(run_changes) changes = find_changes(before, after);
    if (json) {
        print_json(changes_to_json(&changes));
    } else {
        write_change_tables(nullptr, &changes);
        write_change_summary(nullptr, &changes);
    }
    fflush(stdout);
    if (!directory) {
        return nullptr;
    }
    html_page *page = page_new(directory, "bloomlab: two runs compared", nullptr);
    write_change_summary(page, &changes);
    write_change_figure(page, &changes);
    write_heading(page, "Every case");
    write_change_tables(page, &changes);
    write_heading(page, "Run A");
    write_machines(page, before);
    write_heading(page, "Run B");
    write_machines(page, after);
    return page_finish(page, "compare.html");
}
