/* The tables of a report. */
#include "harness/bench/report/ranking.h"
#include "harness/bench/report/report.h"
#include "harness/util/json.h"
#include "harness/util/spec.h"

void add_label_cell(text_table *table, const benchmark_case *item, const char *name) {
    text_table_add_cell(table, "%s%s%s%s", name, item->config.initial_capacity ? ", grown" : "",
                        case_is_baseline(item) ? " for " : "", item->config.paired_with);
}

/* "1.01% (0.98% to 1.04%)" or "0 of 1M, below 3e-6". */
void add_fpr_cell(text_table *table, const benchmark_case *accuracy) {
    estimate fpr = case_get_metric(accuracy, METRIC_FPR);
    if (!accuracy || isnan(fpr.value)) {
        text_table_add_text(table, "-");
    } else if (fpr.value == 0) {
        text_table_add_cell(table, "0 of %s, below %s",
                            format_count((double)sum_samples(accuracy->samples).probes).text,
                            format_rate(fpr.high).text);
    } else {
        text_table_add_cell(table, "%s (%s to %s)", format_rate(fpr.value).text,
                            format_rate(fpr.low).text, format_rate(fpr.high).text);
    }
}

/* The median ns per key, and half the interquartile range: "1.25 ±3%". */
void add_time_cell(text_table *table, const benchmark_case *timed) {
    estimate time = case_get_metric(timed, METRIC_NS_PER_KEY);
    int decimals = time.value < 10 ? 2 : time.value < 100;
    if (!timed || isnan(time.value)) {
        text_table_add_text(table, timed ? "busy" : "-");
    } else if (timed->samples->len == 1) {
        text_table_add_cell(table, "%.*f once", decimals, time.value);
    } else {
        text_table_add_cell(table, "%.*f ±%2.0f%%", decimals, time.value,
                            ceil(50 * (time.high - time.low) / time.value));
    }
}

void add_ratio_cell(text_table *table, estimate ratio) {
    if (isnan(ratio.value)) {
        text_table_add_text(table, "-");
    } else if (isfinite(ratio.high)) {
        text_table_add_cell(table, "%.2fx (%.2f to %.2f)", ratio.value, ratio.low, ratio.high);
    } else {
        text_table_add_cell(table, "%.2fx (no interval)", ratio.value);
    }
}

static void add_metric_cell(text_table *table, const benchmark_case *item, metric_id id,
                            formatted (*format)(double)) {
    text_table_add_text(table, format(case_get_metric(item, id).value).text);
}

#define ACCURACY_HEADINGS ">measured FPR (95%)|>probes|>model|>textbook"

static void add_accuracy_cells(text_table *table, const run_view *view,
                               const benchmark_case *item) {
    const benchmark_case *accuracy = view_find_workload(view, item, (workload){});
    add_fpr_cell(table, accuracy);
    text_table_add_text(
        table, format_count(accuracy ? (double)sum_samples(accuracy->samples).probes : NAN).text);
    add_metric_cell(table, item, METRIC_MODEL_FPR, format_rate);
    add_metric_cell(table, item, METRIC_TEXTBOOK_FPR, format_rate);
}

static void print_short_overview(const run_view *view, const char *caption,
                                 const GPtrArray *families) {
    static const workload columns[] = {{.operation = OP_ADD, .batch = FULL_BATCH},
                                       {.operation = OP_LOOKUP, .batch = FULL_BATCH},
                                       {.operation = OP_LOOKUP, .batch = SINGLE_CALLS}};
    g_autoptr(text_table) table =
        text_table_new("variant|>bits/key|measured FPR (95%)|>model|>add ns|>lookup ns|>single ns");
    FOR_EACH_POINTER(const GPtrArray, family, families) {
        const benchmark_case *item = family->pdata[0];
        add_label_cell(table, item, item->config.label);
        add_metric_cell(table, item, METRIC_BITS_PER_KEY, format_number);
        add_fpr_cell(table, view_find_workload(view, item, (workload){}));
        add_metric_cell(table, item, METRIC_MODEL_FPR, format_rate);
        for (size_t i = 0; i < G_N_ELEMENTS(columns); i++) {
            const benchmark_case *timed = view_find_workload(view, item, columns[i]);
            add_time_cell(table, timed && case_is_construction(timed) ? nullptr : timed);
        }
    }
    write_table(nullptr, caption, table);
}

/* Adds the table's cell at this row and column to `best_cells` if its case is among the best.
 * `cases` has each row's case, or null. */
static void mark_best_cells(GPtrArray *best_cells, const run_view *view, const text_table *table,
                            size_t column, const GPtrArray *cases, metric_id metric) {
    g_autoptr(GPtrArray) present = g_ptr_array_new();
    for (unsigned row = 0; row < cases->len; row++) {
        if (cases->pdata[row]) {
            g_ptr_array_add(present, cases->pdata[row]);
        }
    }
    g_autoptr(GPtrArray) best = find_best_cases(view, present, metric);
    for (unsigned row = 0; present->len > 1 && row < cases->len; row++) {
        if (has_pointer(best, cases->pdata[row])) {
            g_ptr_array_add(best_cells,
                            table->cells->pdata[((row + 1) * table->column_count) + column]);
        }
    }
}

/* One case of each filter, by the rising value of its first case in `cases`. */
static GPtrArray *list_sorted_rows(const GPtrArray *cases, metric_id metric) {
    g_autoptr(GPtrArray) families = group_cases(cases, FACET_FAMILY);
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    FOR_EACH_POINTER(const GPtrArray, family, families) {
        const benchmark_case *item = family->pdata[0];
        for (unsigned i = family->len; i-- > 0;) {
            const benchmark_case *other = family->pdata[i];
            item = other->config.work.operation == OP_LOOKUP ? other : item;
        }
        g_ptr_array_add(rows, (void *)item);
    }
    return sort_cases_by_metric(rows, metric);
}

static const char bold_meaning[] =
    "the best of a column, and any that tie with it. Filters that forget keys, grow or miss the "
    "target, and the hash set (exact), are not ranked.";

static void write_accuracy_table(html_page *page, const run_view *view, const GPtrArray *cases) {
    static const char *const glossary[] = {
        "table",    "the size of the filter.",
        "resident", "the memory that the process gained, in whole pages.",
        "probes",   "absent keys looked up to measure the false-positive rate (FPR).",
        "model",    "the FPR that the variant's own formula predicts.",
        "textbook", "the FPR of an ideal Bloom filter with the same bits and k.",
        "bold",     bold_meaning,
        nullptr};
    static const metric_id ranked[] = {METRIC_BITS_PER_KEY, METRIC_BYTES, METRIC_RESIDENT_BYTES,
                                       METRIC_FPR};
    g_autoptr(text_table) table =
        text_table_new("variant|>bits/key|>table|>resident|" ACCURACY_HEADINGS);
    g_autoptr(GPtrArray) rows = list_sorted_rows(cases, METRIC_BITS_PER_KEY);
    g_autoptr(GPtrArray) ranked_cases = g_ptr_array_new();
    FOR_EACH_POINTER(const benchmark_case, item, rows) {
        const char *label = item->config.label;
        const benchmark_case *accuracy = view_find_workload(view, item, (workload){});
        add_label_cell(table, item,
                       intern_printf("%s%s", item->config.spec, label + strcspn(label, "#(")));
        add_metric_cell(table, item, METRIC_BITS_PER_KEY, format_number);
        add_metric_cell(table, item, METRIC_BYTES, format_bytes);
        add_metric_cell(table, accuracy, METRIC_RESIDENT_BYTES, format_bytes);
        add_accuracy_cells(table, view, item);
        g_ptr_array_add(ranked_cases, (void *)(accuracy ? accuracy : item));
    }
    g_autoptr(GPtrArray) best_cells = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(ranked); i++) {
        mark_best_cells(best_cells, view, table, i + 1, ranked_cases, ranked[i]);
    }
    write_ranked_table(page,
                       intern_printf("Memory and false positives, smallest first: %s",
                                     describe_facets(view, cases->pdata[0], FACETS_CONDITIONS)),
                       table, best_cells, glossary);
}

/* A column for each operation that was timed with one batch size. */
static void write_time_table(html_page *page, const run_view *view, const GPtrArray *cases) {
    static const char *const glossary[] = {
        "times",        "medians, ± half the interquartile range; hashing is included.",
        "construction", "building a static filter from all of its keys.",
        "hits",         "the fraction of lookups whose key is present.",
        "bold",         bold_meaning,
        nullptr};
    g_autoptr(GPtrArray) columns = group_cases(cases, FACETS_WORKLOAD);
    const char *headings = "variant";
    FOR_EACH_POINTER(const GPtrArray, column, columns) {
        headings =
            intern_printf("%s|>%s", headings,
                          describe_facets(view, column->pdata[0], FACETS_WORKLOAD & ~FACET_BATCH));
    }
    g_autoptr(text_table) table = text_table_new(headings);
    g_autoptr(GPtrArray) rows = list_sorted_rows(cases, METRIC_NS_PER_KEY);
    FOR_EACH_POINTER(const benchmark_case, item, rows) {
        add_label_cell(table, item, item->config.label);
        FOR_EACH_POINTER(const GPtrArray, column, columns) {
            add_time_cell(table, view_find_column_case(view, item, column->pdata[0]));
        }
    }
    g_autoptr(GPtrArray) best_cells = g_ptr_array_new();
    for (unsigned i = 0; i < columns->len; i++) {
        const GPtrArray *column = columns->pdata[i];
        g_autoptr(GPtrArray) column_cases = g_ptr_array_new();
        FOR_EACH_POINTER(const benchmark_case, item, rows) {
            g_ptr_array_add(column_cases,
                            (void *)view_find_column_case(view, item, column->pdata[0]));
        }
        mark_best_cells(best_cells, view, table, i + 1, column_cases, METRIC_NS_PER_KEY);
    }
    write_ranked_table(
        page,
        intern_printf("Nanoseconds per key, fastest lookup first: %s",
                      describe_facets(view, cases->pdata[0], FACETS_CONDITIONS | FACET_BATCH)),
        table, best_cells, glossary);
}

void write_overview(html_page *page, const run_view *view) {
    g_autoptr(GPtrArray) groups = group_overview_cases(view);
    if (groups->len > 0) {
        write_heading(page, "The filters side by side");
    }
    bool is_timed = false;
    FOR_EACH_POINTER(const GPtrArray, group, groups) {
        is_timed = case_is_timed(group->pdata[0]);
        if (!page) {
            g_autoptr(GPtrArray) families = group_cases(group, FACET_FAMILY);
            print_short_overview(view, describe_facets(view, group->pdata[0], FACETS_CONDITIONS),
                                 families);
            continue;
        }
        write_accuracy_table(page, view, group);
        g_autoptr(GPtrArray) batch_sizes = group_cases(group, FACET_BATCH);
        for (unsigned i = 0; is_timed && i < batch_sizes->len; i++) {
            write_time_table(page, view, batch_sizes->pdata[i]);
        }
    }
    if (is_timed && !page) {
        write_paragraph(
            page,
            "Times are medians per key, ± half the interquartile range. Add and lookup are batch "
            "calls; single is one call a key. Lookups are of absent keys.");
    }
}

/* The facets that differ among the cases go into a column, and the others into the caption. */
static void write_experiment_table(html_page *page, const run_view *view, experiment id,
                                   bool timed) {
    g_autoptr(GPtrArray) cases =
        view_select_cases(view, id, timed ? case_is_timed : case_is_accuracy);
    if (cases->len == 0) {
        return;
    }
    facet_set differing = find_differing_facets(cases) & ~FACET_FAMILY;
    g_autoptr(text_table) table =
        text_table_new(timed ? "spec|conditions|>bits/key|>ns per key|>repetitions"
                             : "spec|conditions|>bits/key|" ACCURACY_HEADINGS);
    FOR_EACH_POINTER(const benchmark_case, item, cases) {
        add_label_cell(table, item, item->config.spec);
        text_table_add_text(table, describe_facets(view, item, differing));
        add_metric_cell(table, item, METRIC_BITS_PER_KEY, format_number);
        if (timed) {
            add_time_cell(table, item);
            text_table_add_cell(table, "%u", item->samples->len);
        } else {
            add_accuracy_cells(table, view, item);
        }
    }
    const char *constant =
        describe_facets(view, cases->pdata[0], FACETS_ALL & ~differing & ~FACET_FAMILY);
    write_collapsed_table(
        page, intern_printf("%s, %s: %s", experiment_names[id], timed ? "times" : "FPRs", constant),
        table);
}

void write_all_cases(html_page *page, const run_view *view) {
    write_heading(page, "Every measurement");
    for (experiment id = 0; id < EXPERIMENT_COUNT; id++) {
        write_experiment_table(page, view, id, false);
        write_experiment_table(page, view, id, true);
    }
}

static void write_ratio_table(html_page *page, const run_view *view, comparison_id id) {
    g_autoptr(GPtrArray) subjects = g_ptr_array_new();
    FOR_EACH_POINTER(benchmark_case, item, view->cases) {
        if (compare_case(view, item, id).reference) {
            g_ptr_array_add(subjects, item);
        }
    }
    facet_set differing = find_differing_facets(subjects) & ~FACET_FAMILY;
    g_autoptr(text_table) table =
        text_table_new(intern_printf("variant|conditions|>ns|>reference, ns|%s (95%%)|",
                                     comparisons[id].is_speedup ? "speed-up" : "cost"));
    FOR_EACH_POINTER(const benchmark_case, item, subjects) {
        case_ratio result = compare_case(view, item, id);
        add_label_cell(table, result.subject, result.subject->config.label);
        text_table_add_text(table, describe_facets(view, item, differing));
        add_time_cell(table, result.subject);
        add_time_cell(table, result.reference);
        add_ratio_cell(table, result.ratio);
        text_table_add_text(table, id == VERSUS_BOOST_FRONT ? item->config.spec
                                                            : get_thread_caveat(view, item));
    }
    bool is_too_long = id == VERSUS_SINGLE_CALLS || id == VERSUS_OWN_LOOKUP;
    (page || is_too_long ? write_collapsed_table : write_table)(page, comparisons[id].title, table);
}

static void write_baseline_fprs(html_page *page, const run_view *view, experiment id,
                                const char *caption) {
    g_autoptr(GPtrArray) cases = view_select_cases(view, id, case_is_accuracy);
    facet_set differing = find_differing_facets(cases) & ~FACET_FAMILY;
    g_autoptr(text_table) table =
        text_table_new("variant|conditions|FPR (95%)|baseline|its FPR (95%)");
    unsigned miss_count = 0;
    FOR_EACH_POINTER(const benchmark_case, item, cases) {
        if (!case_is_baseline(item)) {
            miss_count += case_misses_target(item);
            continue;
        }
        case_config subject = item->config;
        subject.label = subject.paired_with;
        subject.paired_with = g_intern_static_string("");
        text_table_add_text(table, subject.label);
        text_table_add_text(table, describe_facets(view, item, differing));
        add_fpr_cell(table, view_find_case(view, item, subject));
        text_table_add_text(table, item->config.label);
        add_fpr_cell(table, item);
    }
    (page ? write_collapsed_table : write_table)(page, caption, table);
    if (miss_count > 0) {
        write_warning(page, "%s: %u measured FPRs are above their target.", caption, miss_count);
    }
}

static void write_summary_table(html_page *page, const run_view *view, const GArray *summaries,
                                bool speedups) {
    g_autoptr(text_table) table =
        text_table_new("comparison|>cases|>geometric mean (95%)|>worst (95%)|worst case");
    FOR_EACH(const ratio_summary, summary, summaries) {
        if (comparisons[summary->id].is_speedup != speedups) {
            continue;
        }
        g_autoptr(GPtrArray) subjects = g_ptr_array_new();
        FOR_EACH(const case_ratio, item, summary->ratios) {
            g_ptr_array_add(subjects, (void *)item->subject);
        }
        text_table_add_text(table, summary->title);
        text_table_add_cell(table, "%u", subjects->len);
        add_ratio_cell(table, summary->mean);
        add_ratio_cell(table, summary->worst.ratio);
        text_table_add_text(
            table, describe_facets(view, summary->worst.subject, find_differing_facets(subjects)));
    }
    write_table(page,
                speedups ? "Speed-ups: the reference's time over the filter's, so higher is better"
                         : "Costs: the filter's time over the reference's, so lower is better",
                table);
}

void write_ratio_summary(html_page *page, const run_view *view) {
    g_autoptr(GArray) summaries = summarize_ratios(view);
    if (summaries->len > 0) {
        write_heading(page, "Ratios");
        write_summary_table(page, view, summaries, true);
        write_summary_table(page, view, summaries, false);
        write_paragraph(
            page,
            "Ratios are taken round by round, so they can differ from the ratio of two medians.");
    }
    unsigned unpaired_count = 0;
    FOR_EACH_POINTER(const benchmark_case, item, view->cases) {
        unpaired_count += item->config.experiment == EXPERIMENT_PEERS && case_is_timed(item) &&
                          !case_is_baseline(item) &&
                          (spec_has_name(item->config.spec, "classic") ||
                           spec_has_name(item->config.spec, "blocked") ||
                           spec_has_name(item->config.spec, "simd")) &&
                          !compare_case(view, item, VERSUS_BOOST).reference &&
                          !compare_case(view, item, VERSUS_BOOST_SINGLE).reference;
    }
    if (unpaired_count > 0) {
        write_warning(page,
                      "%u cases have no time of Boost's beside them, and count in no mean. Its "
                      "adapter covers FPRs from about 10%% to 0.01%%.",
                      unpaired_count);
    }
}

void write_comparisons(html_page *page, const run_view *view) {
    /* A page opens with the summary, and the terminal ends with it. */
    if (page) {
        write_ratio_summary(page, view);
    }
    for (comparison_id id = VERSUS_NONE + 1; id < VERSUS_COUNT; id++) {
        write_ratio_table(page, view, id);
    }
    write_baseline_fprs(page, view, EXPERIMENT_PEERS, "False positives at equal bits");
    write_baseline_fprs(page, view, EXPERIMENT_STRUCTURED, "False positives on structured keys");
    if (!page) {
        write_ratio_summary(page, view);
    }
}

static formatted format_known_bytes(uint64_t bytes) {
    return format_bytes(bytes ? (double)bytes : NAN);
}

void write_machines(html_page *page, const run *results) {
    for (unsigned i = 0; i < results->machines->len; i++) {
        const machine *host = &g_array_index(results->machines, machine, i);
        g_autoptr(text_table) table = text_table_new(
            format_text(results->machines->len > 1 ? "machine %u|" : "machine|", i + 1).text);
        text_table_add_text(table, "CPU");
        text_table_add_cell(table, "%s; logical CPUs: %u; ISA: %s", host->cpu,
                            (unsigned)host->cores, host->isa);
        text_table_add_text(table, "caches");
        text_table_add_cell(table, "L1 %s, L2 %s, L3 %s", format_known_bytes(host->l1_bytes).text,
                            format_known_bytes(host->l2_bytes).text,
                            format_known_bytes(host->l3_bytes).text);
        text_table_add_text(table, "memory");
        text_table_add_cell(table, "%s in pages of %s; huge pages: %s",
                            format_known_bytes(host->memory_bytes).text,
                            format_known_bytes(host->page_bytes).text, host->huge_pages);
        text_table_add_text(table, "build");
        text_table_add_cell(table, "bloomlab %s, commit %s, for %s, by %s %s", host->version,
                            host->commit, host->system, host->compiler, host->flags);
        write_table(page, "", table);
    }
    g_autoptr(GString) command = g_string_new(nullptr);
    const json_t *arguments = json_object_get(results->manifest, "command");
    for (size_t i = 0; i < json_array_size(arguments); i++) {
        const char *argument = json_string_value(json_array_get(arguments, i));
        g_string_append_printf(command, " %s", argument ? argument : "");
    }
    write_paragraph(page, "Started at %s by:%s", json_get_text(results->manifest, "started"),
                    command->str);
}
