#include "harness/bench/report/ranking.h"

#include "harness/catalog/catalog.h"

const char *get_unranked_reason(const run_view *view, const benchmark_case *item) {
    const catalog_entry *entry = catalog_find(item->config.spec);
    const json_t *forgetting = json_object_get(view->results->manifest, "plugin_forgets");
    if ((entry && entry->variant->forgets) ||
        json_is_true(json_object_get(forgetting, spec_get_name(item->config.spec).text))) {
        return "forgets keys";
    }
    /* Its size and speed depend on how far it has grown. */
    if (item->config.initial_capacity || (entry && is_growing_filter(entry->variant))) {
        return "grows";
    }
    if (spec_has_name(item->config.spec, "exact") || spec_has_name(item->config.spec, "floor")) {
        return "not a filter";
    }
    const benchmark_case *accuracy = view_find_workload(view, item, (workload){});
    return accuracy && case_misses_target(accuracy) ? "over the target" : nullptr;
}

/* An FPR of zero counts as its upper bound. */
static double get_sort_value(const benchmark_case *item, metric_id metric) {
    estimate value = case_get_metric(item, metric);
    if (isnan(value.value)) {
        return INFINITY;
    }
    return value.value == 0 ? value.high : value.value;
}

static int compare_by_metric(const void *a, const void *b, void *metric) {
    double a_value = get_sort_value(*(const benchmark_case *const *)a, *(metric_id *)metric);
    double b_value = get_sort_value(*(const benchmark_case *const *)b, *(metric_id *)metric);
    return COMPARE(a_value, b_value);
}

GPtrArray *sort_cases_by_metric(const GPtrArray *cases, metric_id metric) {
    GPtrArray *sorted = g_ptr_array_new();
    g_ptr_array_extend(sorted, (GPtrArray *)cases, nullptr, nullptr);
    g_ptr_array_sort_with_data(sorted, compare_by_metric, &metric);
    return sorted;
}

static bool is_tie(const benchmark_case *best, const benchmark_case *other, metric_id metric) {
    if (metric == METRIC_NS_PER_KEY) {
        return !is_ratio_significant(
            estimate_time_ratio(other->samples, best->samples, true, DEFAULT_CONFIDENCE));
    }
    return case_get_metric(other, metric).low <= 1.005 * case_get_metric(best, metric).high;
}

GPtrArray *find_best_cases(const run_view *view, const GPtrArray *cases, metric_id metric) {
    g_autoptr(GPtrArray) sorted = sort_cases_by_metric(cases, metric);
    GPtrArray *best = g_ptr_array_new();
    FOR_EACH_POINTER(benchmark_case, item, sorted) {
        if (isfinite(get_sort_value(item, metric)) && !get_unranked_reason(view, item) &&
            (best->len == 0 || is_tie(best->pdata[0], item, metric))) {
            g_ptr_array_add(best, item);
        }
    }
    return best;
}
