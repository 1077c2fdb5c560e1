/* What a report opens with: the best filter of the overview for each common need. */
#include "harness/bench/report/figure.h"
#include "harness/bench/report/ranking.h"
#include "harness/bench/report/report.h"
#include "harness/catalog/catalog.h"

typedef struct question {
    const char *title;
    const char *title_at_equal_bits; /* for sizes, which then give way to the FPR; null for times */
    uint64_t batch;                  /* of the lookups, for times */
    bool (*is_eligible)(const run_view *, const benchmark_case *); /* null for all */
} question;

/* A run without "plugin_sha256" is from 0.1, which did not record whether a plug-in is static. */
static bool can_add(const run_view *view, const benchmark_case *item) {
    const catalog_entry *entry = catalog_find(item->config.spec);
    return !item->config.is_static &&
           (entry || json_object_get(view->results->manifest, "plugin_sha256"));
}

static bool can_remove(const run_view *view, const benchmark_case *item) {
    return view_find_workload(view, item,
                              (workload){.operation = OP_REMOVE, .batch = FULL_BATCH}) ||
           view_find_workload(view, item,
                              (workload){.operation = OP_REMOVE, .batch = SINGLE_CALLS});
}

static const question questions[] = {
    {.title = "Fastest in batches", .batch = FULL_BATCH},
    {.title = "Fastest in single calls", .batch = SINGLE_CALLS},
    {.title = "Fastest that removes, in batches", .batch = FULL_BATCH, .is_eligible = can_remove},
    {.title = "Smallest", .title_at_equal_bits = "Lowest FPR"},
    {.title = "Smallest that adds",
     .title_at_equal_bits = "Lowest FPR that adds",
     .is_eligible = can_add},
    {.title = "Smallest that removes",
     .title_at_equal_bits = "Lowest FPR that removes",
     .is_eligible = can_remove},
};

/* The group's lookups at the hit rate nearest 50%, which favours no filter's early exit. */
static GPtrArray *select_lookups(const GPtrArray *group) {
    GPtrArray *lookups = g_ptr_array_new();
    double hit_rate = INFINITY;
    FOR_EACH_POINTER(benchmark_case, item, group) {
        workload work = item->config.work;
        if (work.operation == OP_LOOKUP && fabs(work.hit_rate - 0.5) < fabs(hit_rate - 0.5)) {
            hit_rate = work.hit_rate;
            g_ptr_array_set_size(lookups, 0);
        }
        if (work.operation == OP_LOOKUP && work.hit_rate == hit_rate) {
            g_ptr_array_add(lookups, item);
        }
    }
    return lookups;
}

static GPtrArray *list_candidates(const run_view *view, const GPtrArray *group,
                                  const question *query) {
    GPtrArray *candidates = g_ptr_array_new();
    g_autoptr(GPtrArray) lookups = select_lookups(group);
    const GPtrArray *source = query->title_at_equal_bits ? group : lookups;
    g_autoptr(GPtrArray) labels = g_ptr_array_new();
    FOR_EACH_POINTER(const benchmark_case, item, source) {
        const benchmark_case *accuracy = view_find_workload(view, item, (workload){});
        if ((query->title_at_equal_bits || item->config.work.batch == query->batch) &&
            !get_unranked_reason(view, item) &&
            (!query->is_eligible || query->is_eligible(view, item)) &&
            add_unique_pointer(labels, item->config.label)) {
            g_ptr_array_add(candidates,
                            (void *)(query->title_at_equal_bits && accuracy ? accuracy : item));
        }
    }
    return candidates;
}

static const char *format_value(const benchmark_case *item, metric_id metric) {
    estimate value = case_get_metric(item, metric);
    if (metric == METRIC_FPR) {
        return intern_printf("FPR %s%s", value.value > 0 ? "" : "below ",
                             format_rate(value.value > 0 ? value.value : value.high).text);
    }
    return intern_printf("%s %s", format_number(value.value).text,
                         metric == METRIC_NS_PER_KEY ? "ns" : "bits per key");
}

/* The winner's other figures or each tied filter's own, the runner-up, and who has no time. */
static const char *describe_result(const run_view *view, const GPtrArray *candidates,
                                   const GPtrArray *best, metric_id metric) {
    g_autoptr(GString) text = g_string_new(nullptr);
    FOR_EACH_POINTER(const benchmark_case, item, best) {
        g_autoptr(GString) figures = g_string_new(best->len > 1 ? format_value(item, metric) : "");
        if (metric != METRIC_BITS_PER_KEY) {
            append_list_item(figures, format_value(item, METRIC_BITS_PER_KEY));
        }
        if (metric != METRIC_FPR) {
            append_list_item(figures,
                             intern_printf("FPR %s", format_rate(view_get_fpr(view, item)).text));
        }
        g_string_append_printf(text, "%s%s%s. ", best->len > 1 ? item->config.label : "",
                               best->len > 1 ? ": " : "", figures->str);
    }
    g_autoptr(GPtrArray) sorted = sort_cases_by_metric(candidates, metric);
    bool has_next = false;
    FOR_EACH_POINTER(const benchmark_case, item, sorted) {
        if (isnan(case_get_metric(item, metric).value)) {
            g_string_append_printf(text, "No figure for %s. ", item->config.label);
        } else if (!has_next && !has_pointer(best, item)) {
            g_string_append_printf(text, "Next: %s, %s. ", item->config.label,
                                   format_value(item, metric));
            has_next = true;
        }
    }
    g_string_append(text, candidates->len == 1 ? "No other qualifies." : "");
    return g_intern_string(g_strchomp(text->str));
}

static void add_finding(GArray *cards, const run_view *view, const GPtrArray *group,
                        const question *query) {
    bool has_equal_bits = ((const benchmark_case *)group->pdata[0])->config.target_bits > 0;
    metric_id metric = has_equal_bits ? METRIC_FPR : METRIC_BITS_PER_KEY;
    metric = query->title_at_equal_bits ? metric : METRIC_NS_PER_KEY;
    g_autoptr(GPtrArray) candidates = list_candidates(view, group, query);
    g_autoptr(GPtrArray) best = find_best_cases(view, candidates, metric);
    if (best->len == 0) {
        return;
    }
    g_autoptr(GString) names = g_string_new(nullptr);
    FOR_EACH_POINTER(const benchmark_case, item, best) {
        append_list_item(names, item->config.label);
    }
    const char *value = format_value(best->pdata[0], metric);
    page_card card = {.title = metric == METRIC_FPR ? query->title_at_equal_bits : query->title,
                      .headline = intern_printf(best->len > 1 ? "%s (tie)" : "%s", names->str),
                      .value =
                          metric == METRIC_NS_PER_KEY
                              ? intern_printf("%s a lookup at %s", value,
                                              describe_facets(view, best->pdata[0], FACET_HIT_RATE))
                              : value,
                      .detail = describe_result(view, candidates, best, metric)};
    g_array_append_val(cards, card);
}

/* Returns whether the group has two ranked filters, without which it has no findings. */
static bool write_group_findings(html_page *page, const run_view *view, const GPtrArray *group,
                                 bool is_first) {
    g_autoptr(GPtrArray) families = group_cases(group, FACET_FAMILY);
    g_autoptr(GString) unranked = g_string_new(nullptr);
    unsigned ranked_count = 0;
    FOR_EACH_POINTER(const GPtrArray, family, families) {
        const benchmark_case *item = family->pdata[0];
        const char *reason = get_unranked_reason(view, item);
        ranked_count += !reason;
        if (reason) {
            append_list_item(unranked, intern_printf("%s (%s)", item->config.label, reason));
        }
    }
    if (ranked_count < 2) {
        return false;
    }
    g_autoptr(GArray) cards = NEW_ARRAY(page_card);
    for (size_t i = 0; i < G_N_ELEMENTS(questions); i++) {
        add_finding(cards, view, group, &questions[i]);
    }
    if (is_first) {
        write_heading(page, "Findings");
    }
    write_cards(page, describe_facets(view, group->pdata[0], FACETS_CONDITIONS), cards, !is_first,
                unranked->len ? intern_printf("Not ranked: %s.", unranked->str) : nullptr);
    return true;
}

void write_findings(html_page *page, const run_view *view) {
    g_autoptr(GPtrArray) groups = group_overview_cases(view);
    const GPtrArray *first = nullptr;
    FOR_EACH_POINTER(const GPtrArray, group, groups) {
        if (write_group_findings(page, view, group, !first) && !first) {
            first = group;
        }
    }
    if (page && first) {
        g_autoptr(GPtrArray) lookups = select_lookups(first);
        write_key_figure(page, view, lookups);
    }
}
