/* What a reader must know before trusting a run's figures. */
#include "harness/bench/report/report.h"
#include "harness/catalog/catalog.h"

/* Writes one line for each distinct result of `describe` that is not "", with its labels. */
static void write_case_notes(html_page *page, const run_view *view, bool is_warning,
                             const char *(*describe)(const run_view *, const benchmark_case *)) {
    g_autoptr(GPtrArray) notes = g_ptr_array_new();
    g_autoptr(GHashTable) labels_by_note = multimap_new(nullptr, nullptr);
    FOR_EACH_POINTER(const benchmark_case, item, view->results->cases) {
        const char *note = describe(view, item);
        if (*note) {
            add_unique_pointer(notes, note);
            add_unique_pointer(get_multimap_values(labels_by_note, note), item->config.label);
        }
    }
    FOR_EACH_POINTER(const char, note, notes) {
        GPtrArray *labels = get_multimap_values(labels_by_note, note);
        g_ptr_array_add(labels, nullptr);
        g_autofree char *list = g_strjoinv(", ", (char **)labels->pdata);
        (is_warning ? write_warning : write_paragraph)(page, "%s: %s.", note, list);
    }
}

static const char *describe_missing_result(const run_view *view, const benchmark_case *item) {
    sample_status status = sum_samples(item->samples).status;
    const char *conditions = describe_facets(view, item, FACET_CAPACITY | FACET_TARGET);
    if (status == SAMPLE_FULL) {
        return item->config.keys > item->config.capacity
                   ? ""
                   : intern_printf("Full, and not measured: a key was refused with %s", conditions);
    }
    if (status == SAMPLE_DECLINED) {
        return intern_printf("Declined, and not measured: no filter was created for %s",
                             conditions);
    }
    return case_is_descheduled(item) ? "The machine was busy. Timings with too few undisturbed "
                                       "repetitions are marked \"busy\" and are not ranked"
                                     : "";
}

static const char *describe_threads(const run_view *view, const benchmark_case *item) {
    const char *caveat = get_thread_caveat(view, item);
    return *caveat ? intern_printf("With %s there are %s, so no speed-up is summarised",
                                   describe_facets(view, item, FACET_THREADS), caveat)
                   : "";
}

static const char *describe_growth(const run_view *, const benchmark_case *item) {
    const catalog_entry *entry = catalog_find(item->config.spec);
    if (item->config.initial_capacity) {
        return "Measured after growing from at most 1,000 keys";
    }
    return entry && is_growing_filter(entry->variant) &&
                   item->config.experiment != EXPERIMENT_OVERFILL
               ? "Measured before any growth, after which it is larger and slower"
               : "";
}

static const char *describe_allocator(const run_view *view, const benchmark_case *item) {
    const sample *first = case_get_sample(item, 0);
    bool is_foreign = case_is_baseline(item) ||
                      json_object_get(json_object_get(view->results->manifest, "plugin_sha256"),
                                      spec_get_name(item->config.spec).text);
    if (!is_foreign || isnan(first->allocator_bytes)) {
        return "";
    }
    return first->allocator_bytes >= (double)first->bytes / 2
               ? "Uses bloomlab's allocator, as the built-in filters do, and so asks for huge "
                 "pages from 2 MiB"
               : "Does not use bloomlab's allocator (bl_allocate_table), so page size is part of "
                 "the time of a large table";
}

static void write_check_count(html_page *page, const run *results) {
    uint64_t checked = 0;
    FOR_EACH_POINTER(const benchmark_case, item, results->cases) {
        checked += sum_samples(item->samples).checked;
    }
    if (results->failed_labels->len == 0 && checked > 0) {
        write_paragraph(page, "No false negative in %s checks.",
                        format_count((double)checked).text);
    }
}

/* Baselines are not held to a model. */
static void write_model_agreement(html_page *page, const run_view *view) {
    constexpr unsigned max_listed = 10;
    unsigned tested = 0;
    unsigned differing = 0;
    FOR_EACH_POINTER(const benchmark_case, item, view->cases) {
        sample total = sum_samples(item->samples);
        if (case_is_baseline(item) || case_is_boost(item) || total.probes == 0 ||
            isnan(total.model_fpr)) {
            continue;
        }
        tested++;
        if (case_compare_fpr(item, total.model_fpr) != 0 && ++differing <= max_listed) {
            write_warning(page, "Off its model: %s measured %s, not %s.",
                          describe_facets(view, item, FACETS_ALL),
                          format_rate(case_get_metric(item, METRIC_FPR).value).text,
                          format_rate(total.model_fpr).text);
        }
    }
    if (tested > 0) {
        write_paragraph(page, "%u of %u measured FPRs agree with their models.", tested - differing,
                        tested);
    }
}

/* A spec that was requested twice shows what noise alone does. */
static void write_repeat_agreement(html_page *page, const run_view *view, const GPtrArray *cases) {
    const char *label = ((const benchmark_case *)cases->pdata[0])->config.label;
    const char *original_label = intern_printf("%.*s", (int)strcspn(label, "#"), label);
    unsigned compared = 0;
    unsigned equal = 0;
    FOR_EACH_POINTER(const benchmark_case, item, cases) {
        case_config config = item->config;
        config.label = original_label;
        const benchmark_case *original =
            label == original_label ? nullptr : view_find_case(view, item, config);
        estimate ratio = original
                             ? estimate_time_ratio(item->samples, original->samples, true, 0.99)
                             : UNKNOWN_ESTIMATE;
        compared += !isnan(ratio.value);
        equal += !isnan(ratio.value) && !is_ratio_significant(ratio);
    }
    if (compared > 0) {
        write_paragraph(page, "%s against %s: no difference in %u of %u timings.", label,
                        original_label, equal, compared);
    }
}

GPtrArray *list_failures(const run *results) {
    GPtrArray *failures = g_ptr_array_new();
    if (!results->complete) {
        g_ptr_array_add(failures, (void *)"This run is incomplete: it was interrupted, a shard is "
                                          "missing or a file is truncated.");
    }
    g_ptr_array_extend(failures, results->warnings, nullptr, nullptr);
    FOR_EACH_POINTER(const char, label, results->failed_labels) {
        g_ptr_array_add(
            failures,
            (void *)intern_printf(
                "FAILED: %s has false negatives. It is left out of every table and plot.", label));
    }
    return failures;
}

void write_failures(html_page *page, const run *results) {
    g_autoptr(GPtrArray) failures = list_failures(results);
    FOR_EACH_POINTER(const char, failure, failures) {
        write_warning(page, "%s", failure);
    }
}

void write_diagnostics(html_page *page, const run_view *view) {
    const run *results = view->results;
    write_heading(page, "Checks and caveats");
    if (results->machines->len > 1) {
        write_warning(page,
                      "The shards come from %u machines or builds. Their times are shown apart, "
                      "and never pooled or divided by each other.",
                      results->machines->len);
    }
    FOR_EACH(const machine, host, results->machines) {
        if (host->l2_bytes == 0) {
            write_warning(page, "The cache sizes of %s are unknown, so no plot marks them.",
                          host->cpu);
        }
    }
    g_autoptr(GPtrArray) timed = view_select_cases(view, EXPERIMENT_COUNT, case_is_timed);
    double drift = measure_speed_drift(timed);
    if (drift > 0) {
        write_warning(page,
                      "The machine's own speed varied by %.0f%% during this run. Filters in one "
                      "table or panel were interleaved, and can be compared; times from different "
                      "ones can differ by that much for no other reason.",
                      100 * drift);
    }
    write_case_notes(page, view, true, describe_missing_result);
    write_case_notes(page, view, true, describe_threads);
    write_case_notes(page, view, false, describe_growth);
    write_case_notes(page, view, false, describe_allocator);
    write_check_count(page, results);
    write_model_agreement(page, view);
    g_autoptr(GPtrArray) families = group_cases(timed, FACET_FAMILY);
    FOR_EACH_POINTER(const GPtrArray, family, families) {
        write_repeat_agreement(page, view, family);
    }
}
