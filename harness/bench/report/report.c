/* The order of a report's sections, and the report as JSON. */
#include "harness/bench/report/report.h"

#include "harness/util/json.h"

void json_set_estimate(json_t *object, const char *name, estimate value) {
    json_set_number(object, name, value.value);
    json_set_number(object, format_text("%s_low", name).text, value.low);
    json_set_number(object, format_text("%s_high", name).text, value.high);
}

json_t *case_identity_to_json(const benchmark_case *item) {
    const case_config *config = &item->config;
    json_t *row = json_object();
    json_set_text(row, "variant", config->spec);
    json_set_text(row, "label", config->label);
    json_set_text(row, "paired_with", case_is_baseline(item) ? config->paired_with : nullptr);
    json_set_text(row, "experiment", experiment_names[config->experiment]);
    json_set_text(row, "tier", config->isa);
    json_set_text(row, "key_kind", key_kinds[config->key_kind].name);
    json_set_count(row, "keys", config->keys);
    json_set_count(row, "capacity", config->capacity);
    json_set_count(row, "initial_capacity", config->initial_capacity);
    json_set_number(row, "target_fpr", config->target_fpr > 0 ? config->target_fpr : NAN);
    json_set_number(row, "target_bits_per_key",
                    config->target_bits > 0 ? config->target_bits : NAN);
    json_set_flag(row, "static", config->is_static);
    json_set_number(row, "zipf", config->zipf);
    json_set_number(row, "range_value",
                    config->experiment == EXPERIMENT_RANGE ? config->range_value : NAN);
    if (case_is_timed(item)) {
        json_set_number(row, "add_fraction", config->work.add_fraction);
        json_set_number(row, "remove_fraction", config->work.remove_fraction);
        json_set_text(row, "operation", operation_names[config->work.operation]);
        json_set_number(row, "hit_rate", config->work.hit_rate);
        json_set_count(row, "batch", config->work.batch);
        json_set_count(row, "threads", config->work.threads);
        json_set_count(row, "machine", item->machine);
    }
    return row;
}

json_t *case_to_json(const benchmark_case *item) {
    json_t *row = case_identity_to_json(item);
    for (metric_id id = METRIC_NONE + 1; id < METRIC_COUNT; id++) {
        estimate value = case_get_metric(item, id);
        if (id == (case_is_timed(item) ? METRIC_NS_PER_KEY : METRIC_FPR) ||
            (id >= METRIC_P50_NS && !isnan(value.value))) {
            json_set_estimate(row, metric_names[id], value);
        } else if (!isnan(value.value) || id == METRIC_MODEL_FPR) {
            json_set_number(row, metric_names[id], value.value);
        }
    }
    sample total = sum_samples(item->samples);
    bool has_result = total.status < SAMPLE_FULL && !case_is_descheduled(item);
    json_set_text(row, "status", status_names[has_result ? SAMPLE_OK : total.status]);
    json_set_number(row, "allocator_bytes", total.allocator_bytes);
    json_set_count(row, "false_negatives", total.false_negatives);
    if (!case_is_timed(item)) {
        json_set_count(row, "probes", total.probes);
        json_set_count(row, "false_positives", total.false_positives);
        bool is_testable = total.probes > 0 && !isnan(total.model_fpr);
        json_object_set_new(row, "agrees_with_model",
                            is_testable ? json_boolean(case_compare_fpr(item, total.model_fpr) == 0)
                                        : json_null());
    }
    return row;
}

static json_t *summary_to_json(const ratio_summary *summary) {
    json_t *cases = json_array();
    FOR_EACH(const case_ratio, item, summary->ratios) {
        json_t *row = case_identity_to_json(item->subject);
        json_set_count(row, "bytes", case_get_sample(item->subject, 0)->bytes);
        json_set_text(row, "against", item->reference->config.spec);
        json_set_estimate(row, "ratio", item->ratio);
        json_array_append_new(cases, row);
    }
    json_t *json = json_object();
    json_set_text(json, "comparison", summary->title);
    json_set_text(json, "reference", comparisons[summary->id].name);
    json_set_flag(json, "total", summary->is_total);
    json_set_flag(json, "higher_is_better", comparisons[summary->id].is_speedup);
    json_set_estimate(json, "mean", summary->mean);
    json_set_number(json, "worst", summary->worst.ratio.value);
    json_object_set_new(json, "cells", cases);
    return json;
}

static json_t *view_to_json(const run_view *view) {
    json_t *json = json_pack("{sb s[] s[] s[] s[] s[]}", "complete", view->results->complete,
                             "warnings", "machines", "rows", "timings", "goals");
    FOR_EACH_POINTER(const char, warning, view->results->warnings) {
        json_array_append_new(json_object_get(json, "warnings"), json_new_text(warning));
    }
    FOR_EACH(const machine, host, view->results->machines) {
        json_array_append_new(json_object_get(json, "machines"), machine_to_json(host));
    }
    FOR_EACH_POINTER(const benchmark_case, item, view->results->cases) {
        json_array_append_new(json_object_get(json, case_is_timed(item) ? "timings" : "rows"),
                              case_to_json(item));
    }
    g_autoptr(GArray) summaries = summarize_ratios(view);
    FOR_EACH(const ratio_summary, summary, summaries) {
        json_array_append_new(json_object_get(json, "goals"), summary_to_json(summary));
    }
    return json;
}

void report_print(const run *results, bool json) {
    g_autoptr(run_view) view = view_new(results);
    if (json) {
        print_json(view_to_json(view));
    } else {
        write_overview(nullptr, view);
        write_experiment_tables(nullptr, view);
        write_comparisons(nullptr, view);
        write_findings(nullptr, view);
        write_diagnostics(nullptr, view);
        write_failures(nullptr, results);
    }
    fflush(stdout);
}

const char *report_write(const run *results, const char *directory, bool for_paper) {
    g_autoptr(run_view) view = view_new(results);
    const char *cpu = results->machines->len > 1 ? "several machines"
                                                 : g_array_index(results->machines, machine, 0).cpu;
    html_page *page =
        page_new(directory, "bloomlab report", intern_printf("Run %s, on %s", results->name, cpu));
    if (for_paper) {
        page_enable_paper_figures(page);
    }
    write_failures(page, results);
    write_findings(page, view);
    write_diagnostics(page, view);
    write_overview(page, view);
    write_experiment_tables(page, view);
    write_comparisons(page, view);
    write_figures(page, view);
    write_all_cases(page, view);
    write_heading(page, "The machine and the run");
    write_machines(page, results);
    return page_finish(page, "report.html");
}
