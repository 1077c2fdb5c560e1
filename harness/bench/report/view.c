#include "harness/bench/report/view.h"

#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>

static case_config get_subject_config(case_config config) {
    config.label = *config.paired_with ? config.paired_with : config.label;
    config.paired_with = g_intern_static_string("");
    return config;
}

static guint hash_family(const void *config) {
    return case_config_hash((case_config[]){get_subject_config(*(const case_config *)config)});
}

static gboolean is_same_family(const void *a, const void *b) {
    return case_config_equal((case_config[]){get_subject_config(*(const case_config *)a)},
                             (case_config[]){get_subject_config(*(const case_config *)b)});
}

static int compare_cases_by_label(const void *a, const void *b) {
    const char *a_label = (*(const benchmark_case *const *)a)->config.label;
    const char *b_label = (*(const benchmark_case *const *)b)->config.label;
    return a_label == b_label ? 0 : compare_variant_labels(a_label, b_label);
}

run_view *view_new(const run *results) {
    run_view *view =
        NEW(run_view, .results = results, .cases = g_ptr_array_new(),
            .index = multimap_new(hash_family, is_same_family), .styles = style_map_new());
    FOR_EACH_POINTER(benchmark_case, item, results->cases) {
        if (sum_samples(item->samples).status < SAMPLE_FULL &&
            !g_ptr_array_find(results->failed_labels, item->config.label, nullptr)) {
            g_ptr_array_add(view->cases, item);
        }
    }
    /* A fixed order gives a run the same styles however it was split into shards. */
    g_ptr_array_sort(view->cases, compare_cases_by_label);
    FOR_EACH_POINTER(benchmark_case, item, view->cases) {
        style_map_get(view->styles, item->config.label);
        g_ptr_array_add(get_multimap_values(view->index, &item->config), item);
    }
    return view;
}

void view_free(run_view *view) {
    g_ptr_array_unref(view->cases);
    g_hash_table_unref(view->index);
    g_hash_table_unref(view->styles);
    g_free(view);
}

GPtrArray *view_select_cases(const run_view *view, experiment id, case_predicate *predicate) {
    GPtrArray *cases = g_ptr_array_new();
    FOR_EACH_POINTER(benchmark_case, item, view->cases) {
        if ((id == EXPERIMENT_COUNT || item->config.experiment == id) &&
            (!predicate || predicate(item))) {
            g_ptr_array_add(cases, item);
        }
    }
    return cases;
}

const GPtrArray *view_get_family(const run_view *view, case_config config) {
    static const GPtrArray empty;
    const GPtrArray *family = g_hash_table_lookup(view->index, &config);
    return family ? family : &empty;
}

const benchmark_case *view_find_case(const run_view *view, const benchmark_case *item,
                                     case_config config) {
    const GPtrArray *family = view_get_family(view, config);
    FOR_EACH_POINTER(const benchmark_case, other, family) {
        if (case_config_equal(&other->config, &config) &&
            (other->machine == item->machine || !case_is_timed(other))) {
            return other;
        }
    }
    return nullptr;
}

const benchmark_case *view_find_workload(const run_view *view, const benchmark_case *item,
                                         workload work) {
    case_config config = item->config;
    config.work = work;
    return view_find_case(view, item, config);
}

const benchmark_case *view_find_column_case(const run_view *view, const benchmark_case *item,
                                            const benchmark_case *column) {
    const benchmark_case *found = view_find_workload(view, item, column->config.work);
    return found && have_same_facets(found, column, FACET_OPERATION) ? found : nullptr;
}

const machine *view_get_machine(const run_view *view, const benchmark_case *item) {
    return &g_array_index(view->results->machines, machine, item->machine);
}

double view_get_fpr(const run_view *view, const benchmark_case *item) {
    const benchmark_case *accuracy = view_find_workload(view, item, (workload){});
    sample total = accuracy ? sum_samples(accuracy->samples) : (sample){};
    return total.false_positives ? (double)total.false_positives / (double)total.probes
                                 : case_get_sample(item, 0)->model_fpr;
}

bool case_is_descheduled(const benchmark_case *item) {
    return case_is_timed(item) && isnan(estimate_time(item->samples).value);
}

bool case_misses_target(const benchmark_case *accuracy) {
    return accuracy->config.target_fpr > 0 &&
           case_compare_fpr(accuracy, accuracy->config.target_fpr) > 0;
}

double measure_speed_drift(const GPtrArray *timed) {
    if (timed->len == 0 || (find_differing_facets(timed) & FACET_MACHINE)) {
        return 0;
    }
    g_autofree double *medians = g_new(double, timed->len);
    for (unsigned i = 0; i < timed->len; i++) {
        const benchmark_case *item = timed->pdata[i];
        g_autofree double *seconds = g_new(double, item->samples->len);
        for (unsigned j = 0; j < item->samples->len; j++) {
            seconds[j] = case_get_sample(item, j)->calibration_seconds;
        }
        medians[i] = estimate_median(seconds, item->samples->len).value;
    }
    gsl_sort(medians, 1, timed->len);
    double ratio = gsl_stats_quantile_from_sorted_data(medians, 1, timed->len, 0.95) /
                   gsl_stats_quantile_from_sorted_data(medians, 1, timed->len, 0.05);
    return isfinite(ratio) && ratio > 1.1 ? ratio - 1 : 0;
}
