/* The tables of the experiments in experiment_figures.c, and of event counts. */
#include "harness/bench/report/report.h"

typedef struct metric_column {
    const char *heading;
    metric_id metric;
} metric_column;

double estimate_timer_cost(const GPtrArray *cases) {
    g_autoptr(GArray) costs = NEW_ARRAY(double);
    FOR_EACH_POINTER(const benchmark_case, item, cases) {
        double cost = case_get_metric(item, METRIC_TIMER_NS).value;
        g_array_append_vals(costs, &cost, !isnan(cost));
    }
    return estimate_median((const void *)costs->data, costs->len).value;
}

/* "40 (38 to 45)". */
static void add_estimate_cell(text_table *table, estimate value) {
    if (value.low < value.high) {
        text_table_add_cell(table, "%s (%s to %s)", format_number(value.value).text,
                            format_number(value.low).text, format_number(value.high).text);
    } else {
        text_table_add_text(table, format_number(value.value).text);
    }
}

/* A row for each case. `columns` ends with one without a heading. */
static void write_metric_table(html_page *page, const run_view *view, const char *title,
                               const GPtrArray *cases, const metric_column *columns) {
    if (cases->len == 0) {
        return;
    }
    facet_set differing = find_differing_facets(cases) & ~FACET_FAMILY;
    const char *headings = differing ? "variant|conditions" : "variant";
    for (const metric_column *column = columns; column->heading; column++) {
        headings = intern_printf("%s|>%s", headings, column->heading);
    }
    g_autoptr(text_table) table = text_table_new(headings);
    FOR_EACH_POINTER(const benchmark_case, item, cases) {
        add_label_cell(table, item, item->config.label);
        if (differing) {
            text_table_add_text(table, describe_facets(view, item, differing));
        }
        for (const metric_column *column = columns; column->heading; column++) {
            add_estimate_cell(table, case_get_metric(item, column->metric));
        }
    }
    const char *constant =
        describe_facets(view, cases->pdata[0], FACETS_ALL & ~differing & ~FACET_FAMILY);
    write_table(page, intern_printf("%s: %s", title, constant), table);
}

static bool has_events(const benchmark_case *item) {
    return !isnan(case_get_metric(item, METRIC_CYCLES).value) ||
           !isnan(case_get_metric(item, METRIC_INSTRUCTIONS).value);
}

static void write_metric_tables(html_page *page, const run_view *view) {
    g_autoptr(GPtrArray) built = view_select_cases(view, EXPERIMENT_OVERVIEW, case_is_construction);
    write_metric_table(page, view, "Static filters", built,
                       (metric_column[]){{"ns per key (quartiles)", METRIC_NS_PER_KEY},
                                         {"bits/key", METRIC_BITS_PER_KEY},
                                         {"peak bits/key", METRIC_PEAK_BITS_PER_KEY},
                                         {}});
    g_autoptr(GPtrArray) timed = view_select_cases(view, EXPERIMENT_LATENCY, case_has_percentiles);
    write_metric_table(
        page, view, "Percentiles in ns (quartiles of the repetitions)", timed,
        (metric_column[]){
            {"median", METRIC_P50_NS}, {"p99", METRIC_P99_NS}, {"p99.9", METRIC_P999_NS}, {}});
    if (timed->len > 0) {
        write_paragraph(page, "Each percentile includes the timer's own cost, %s ns.",
                        format_number(estimate_timer_cost(timed)).text);
    }
    g_autoptr(GPtrArray) counted = view_select_cases(view, EXPERIMENT_COUNT, has_events);
    write_metric_table(page, view, "Events per operation (quartiles)", counted,
                       (metric_column[]){{"cycles", METRIC_CYCLES},
                                         {"instructions", METRIC_INSTRUCTIONS},
                                         {"cache misses", METRIC_CACHE_MISSES},
                                         {"branch misses", METRIC_BRANCH_MISSES},
                                         {}});
}

/* A filter's fills differ in their keys, so each refused load gives one observation. */
static void write_refusals(html_page *page, const run_view *view) {
    g_autoptr(GPtrArray) refused = g_ptr_array_new();
    FOR_EACH_POINTER(benchmark_case, item, view->results->cases) {
        const sample *first = case_get_sample(item, 0);
        if (item->config.experiment == EXPERIMENT_LOAD && first->status == SAMPLE_FULL &&
            !isnan(first->accepted_keys) &&
            !g_ptr_array_find(view->results->failed_labels, item->config.label, nullptr)) {
            g_ptr_array_add(refused, item);
        }
    }
    constexpr facet_set conditions = FACETS_ALL & ~FACETS_WORKLOAD & ~FACET_LOAD;
    facet_set differing = find_differing_facets(refused) & conditions;
    g_autoptr(text_table) table =
        text_table_new("variant|>keys accepted|>of capacity|>table in use");
    g_autoptr(GPtrArray) groups = group_cases(refused, conditions);
    FOR_EACH_POINTER(const GPtrArray, group, groups) {
        const benchmark_case *earliest = group->pdata[0];
        FOR_EACH_POINTER(const benchmark_case, item, group) {
            if (case_get_sample(item, 0)->accepted_keys <
                case_get_sample(earliest, 0)->accepted_keys) {
                earliest = item;
            }
        }
        const sample *refusal = case_get_sample(earliest, 0);
        text_table_add_text(table, describe_facets(view, earliest, differing | FACET_FAMILY));
        text_table_add_text(table, format_number(refusal->accepted_keys).text);
        text_table_add_cell(table, "%.1f%%",
                            100 * refusal->accepted_keys / (double)earliest->config.capacity);
        text_table_add_text(table, format_rate(refusal->refusal_fill).text);
    }
    write_table(page, "The first refusal, in the fill where it came earliest", table);
}

/* What the rows of an experiment's table vary in, beside the filter. */
typedef struct time_table {
    experiment experiment;
    facet_set position;
    const char *title;
    bool abridged; /* only every fourth position, and the last */
    bool shows_size;
} time_table;

static void add_time_row(text_table *table, const run_view *view, const time_table *layout,
                         const GPtrArray *row, const GPtrArray *columns) {
    const benchmark_case *item = row->pdata[0];
    add_label_cell(table, item, item->config.label);
    if (layout->position) {
        text_table_add_text(table, format_number(get_facet_value(item, layout->position)).text);
    }
    if (layout->shows_size) {
        add_estimate_cell(table, case_get_metric(item, METRIC_BITS_PER_KEY));
        add_fpr_cell(table, view_find_workload(view, item, (workload){}));
    }
    FOR_EACH_POINTER(const GPtrArray, column, columns) {
        add_time_cell(table, view_find_column_case(view, item, column->pdata[0]));
    }
    if (layout->experiment == EXPERIMENT_SMALL) {
        const benchmark_case *set =
            view_find_workload(view, item, (workload){.operation = OP_MULTI_LOOKUP});
        add_estimate_cell(table, case_get_metric(item, METRIC_BYTES));
        add_estimate_cell(table, case_get_metric(set, METRIC_OVERHEAD_BYTES));
    }
}

static const char *get_position_heading(facet_set position) {
    switch (position) {
    case FACET_LOAD:
        return "|>keys/capacity";
    case FACET_CAPACITY:
        return "|>keys";
    case FACET_ZIPF:
        return "|>Zipf";
    case FACET_RANGE:
        return "|>value";
    default:
        return "";
    }
}

static bool has_one_hit_rate(const GPtrArray *cases) {
    g_autoptr(GPtrArray) workloads = group_cases(cases, FACETS_WORKLOAD);
    g_autoptr(GPtrArray) merged = group_cases(cases, FACETS_WORKLOAD & ~FACET_HIT_RATE);
    return workloads->len == merged->len;
}

static void write_time_table(html_page *page, const run_view *view, const time_table *layout,
                             const GPtrArray *cases) {
    facet_set differing = (find_differing_facets(cases) & FACETS_WORKLOAD) | FACET_OPERATION;
    differing &= has_one_hit_rate(cases) ? ~FACET_HIT_RATE : FACETS_ALL;
    g_autoptr(GPtrArray) columns = group_cases(cases, FACETS_WORKLOAD);
    const char *headings = intern_printf("variant%s%s", get_position_heading(layout->position),
                                         layout->shows_size ? "|>bits/key|FPR (95%)" : "");
    FOR_EACH_POINTER(const GPtrArray, column, columns) {
        headings =
            intern_printf("%s|>%s", headings, describe_facets(view, column->pdata[0], differing));
    }
    g_autoptr(text_table) table = text_table_new(intern_printf(
        "%s%s", headings, layout->experiment == EXPERIMENT_SMALL ? "|>bytes|>overhead" : ""));
    g_autoptr(GPtrArray) families = group_cases(cases, FACET_FAMILY);
    FOR_EACH_POINTER(const GPtrArray, family, families) {
        g_autoptr(GPtrArray) rows = group_cases(family, layout->position);
        for (unsigned i = 0; i < rows->len; i++) {
            if (!layout->abridged || i % 4 == 3 || i == 0 || i + 1 == rows->len) {
                add_time_row(table, view, layout, rows->pdata[i], columns);
            }
        }
    }
    const benchmark_case *described = cases->pdata[0];
    FOR_EACH_POINTER(const benchmark_case, item, cases) {
        described = draws_lookups(item->config.work.operation) ? item : described;
    }
    facet_set constant = FACETS_ALL & ~differing & ~layout->position & ~FACET_FAMILY;
    write_table(page,
                intern_printf("%s: %s", layout->title, describe_facets(view, described, constant)),
                table);
}

static bool has_time_per_key(const benchmark_case *item) {
    return case_is_timed(item) && !case_has_percentiles(item);
}

void write_experiment_tables(html_page *page, const run_view *view) {
    static const time_table layouts[] = {
        {EXPERIMENT_LOAD, FACET_LOAD, "ns per key against load", .abridged = true},
        {EXPERIMENT_MIXED, .title = "ns per call in a mix"},
        {EXPERIMENT_LATENCY, .title = "ns per lookup"},
        {EXPERIMENT_GROWTH, FACET_CAPACITY, "ns per key during growth", .abridged = true,
         .shows_size = true},
        {EXPERIMENT_SMALL, FACET_CAPACITY, "ns and bytes per filter"},
        {EXPERIMENT_SKEW, FACET_ZIPF, "ns per lookup against skew"},
        {EXPERIMENT_REPLAY, .title = "ns per replayed query", .shows_size = true},
        {EXPERIMENT_RANGE, FACET_RANGE, "ns per key against a parameter", .shows_size = true},
    };
    for (const time_table *layout = layouts; layout < layouts + G_N_ELEMENTS(layouts); layout++) {
        g_autoptr(GPtrArray) cases = view_select_cases(view, layout->experiment, has_time_per_key);
        g_autoptr(GPtrArray) groups =
            group_cases(cases, FACETS_ALL & ~FACETS_WORKLOAD & ~FACET_FAMILY & ~layout->position);
        FOR_EACH_POINTER(const GPtrArray, group, groups) {
            write_time_table(page, view, layout, group);
        }
    }
    write_refusals(page, view);
    write_metric_tables(page, view);
}
