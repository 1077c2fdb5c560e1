#include "harness/bench/report/figure.h"

#include "harness/bench/report/report.h"

constexpr unsigned MAX_PANELS = 6;   /* in a figure */
constexpr unsigned MAX_FIGURES = 12; /* of a plan */

static estimate get_case_value(const run_view *view, const figure_plan *plan,
                               const benchmark_case *item) {
    return plan->comparison ? compare_case(view, item, plan->comparison).ratio
                            : case_get_metric(item, plan->metric);
}

static const char *get_series_label(const panel_context *context, const benchmark_case *item) {
    const char *label = g_hash_table_lookup(context->series_labels, item->config.label);
    return label ? label : item->config.label;
}

static double get_case_row(const panel_context *context, const benchmark_case *item) {
    facet_set facet = context->plan->row_facet;
    return panel_get_row(context->panel, facet == FACET_FAMILY
                                             ? get_series_label(context, item)
                                             : describe_facets(context->view, item, facet));
}

chart_point get_case_point(const panel_context *context, const benchmark_case *item) {
    const figure_plan *plan = context->plan;
    estimate value = get_case_value(context->view, plan, item);
    bool is_bound = value.value == 0;
    value = is_bound ? make_exact_estimate(value.high) : value;
    if (plan->row_facet) {
        return (chart_point){.x = value.value,
                             .y = get_case_row(context, item),
                             .x_low = value.low,
                             .x_high = value.high,
                             .upper_bound = is_bound};
    }
    double x = plan->x_metric ? case_get_metric(item, plan->x_metric).value
                              : get_facet_value(item, plan->varies);
    return (chart_point){.x = x,
                         .y = value.value,
                         .y_low = value.low,
                         .y_high = value.high,
                         .upper_bound = is_bound};
}

chart_series *get_case_series(const panel_context *context, const benchmark_case *item,
                              series_kind kind) {
    /* A row that is named after its filter needs no legend. */
    const char *label =
        context->plan->row_facet == FACET_FAMILY ? nullptr : get_series_label(context, item);
    return panel_get_series(context->panel, label, kind,
                            style_map_get(context->view->styles, item->config.label));
}

void mark_value(const panel_context *context, double value, const char *label) {
    panel_add_rule(context->panel, (chart_rule){.vertical = context->plan->row_facet != 0,
                                                .value = value,
                                                .label = label,
                                                .extends_range = true});
}

static void plot_case(const panel_context *context, const benchmark_case *item) {
    chart_point point = get_case_point(context, item);
    point.text =
        context->plan->kind == SERIES_BARS ? g_intern_string(format_number(point.x).text) : nullptr;
    series_add_point(get_case_series(context, item, context->plan->kind), point);
}

static void add_panel(chart *figure, panel_context context, const GPtrArray *figure_cases,
                      facet_set titled) {
    const figure_plan *plan = context.plan;
    const char *title = describe_facets(context.view, context.cases->pdata[0], titled);
    context.panel = chart_add_panel(figure, *title ? title : nullptr,
                                    plan->row_facet ? plan->value_axis : plan->x_axis,
                                    plan->row_facet ? (chart_axis){} : plan->value_axis);
    /* Every panel gets every row, so that they line up. */
    for (unsigned i = 0; plan->row_facet && i < figure_cases->len; i++) {
        get_case_row(&context, figure_cases->pdata[i]);
    }
    FOR_EACH_POINTER(const benchmark_case, item, context.cases) {
        (plan->plot_case ? plan->plot_case : plot_case)(&context, item);
    }
    if (plan->comparison && plan->value_axis.log) {
        mark_value(&context, 1, nullptr);
    }
    if (plan->finish_panel) {
        plan->finish_panel(&context);
    }
}

/* Such as "cuckoo (0.74%)", or with a range where the filter's cases differ by over a tenth. */
static const char *format_series_label(const run_view *view, const figure_plan *plan,
                                       const GPtrArray *cases) {
    const case_config *config = &((const benchmark_case *)cases->pdata[0])->config;
    const char *label =
        intern_printf("%s%s", config->label, config->initial_capacity ? ", grown" : "");
    double min = INFINITY;
    double max = 0;
    FOR_EACH_POINTER(const benchmark_case, item, cases) {
        min = fmin(min, view_get_fpr(view, item));
        max = fmax(max, view_get_fpr(view, item));
    }
    if (!plan->labels_fpr || max == 0) {
        return label;
    }
    return max > 1.1 * min
               ? intern_printf("%s (%s to %s)", label, format_rate(min).text, format_rate(max).text)
               : intern_printf("%s (%s)", label, format_rate((min + max) / 2).text);
}

/* A figure may be printed without its report, so it carries the warnings that apply to it. */
static const char *format_footnote(const figure_plan *plan, const GPtrArray *cases) {
    const char *text = plan->metric == METRIC_FPR ? "Measured FPRs, with 95% intervals."
                                                  : "Medians, with quartiles.";
    text = plan->comparison ? "Ratios of interleaved timings, with 95% intervals." : text;
    text = intern_printf("%s%s", plan->footnote ? plan->footnote : text,
                         plan->labels_fpr ? " In brackets: each filter's FPR." : "");
    FOR_EACH_POINTER(const benchmark_case, item, cases) {
        if (case_is_descheduled(item)) {
            return intern_printf("%s The machine was busy: some times are missing.", text);
        }
    }
    double drift = plan->metric == METRIC_NS_PER_KEY && (plan->varies & FACET_CAPACITY)
                       ? measure_speed_drift(cases)
                       : 0;
    return drift > 0 ? intern_printf("%s The machine's own speed varied by %.0f%% between points.",
                                     text, 100 * drift)
                     : text;
}

/* The facets that split cases into panels. */
static facet_set get_panel_facets(const figure_plan *plan) {
    return FACETS_ALL & ~plan->varies & ~(plan->panel_per_family ? 0 : FACET_FAMILY);
}

static const void *get_case_label(const void *item) {
    return ((const benchmark_case *)item)->config.label;
}

void write_numbered_figure(html_page *page, const run_view *view, const figure_plan *plan,
                           const GPtrArray *cases, unsigned number) {
    facet_set differing = find_differing_facets(cases);
    g_autoptr(chart) figure =
        chart_new(intern_printf(number > 1 ? "%s-%u" : "%s", plan->name, number),
                  intern_printf(number > 1 ? "%s (%u)" : "%s", plan->title, number),
                  describe_facets(view, cases->pdata[0], FACETS_ALL & ~differing & ~FACET_FAMILY));
    figure->footnote = format_footnote(plan, cases);
    figure->share_x = figure->share_y = !plan->separate_ranges;

    g_autoptr(GHashTable) labels = g_hash_table_new(nullptr, nullptr);
    g_autoptr(GPtrArray) series = group_pointers(cases, get_case_label);
    FOR_EACH_POINTER(const GPtrArray, group, series) {
        g_hash_table_insert(labels, (void *)get_case_label(group->pdata[0]),
                            (void *)format_series_label(view, plan, group));
    }
    facet_set titled = get_panel_facets(plan) & (differing | FACET_FAMILY);
    g_autoptr(GPtrArray) panels = group_cases(cases, titled);
    g_autoptr(GPtrArray) workloads = group_cases(cases, titled & FACETS_WORKLOAD);
    figure->columns = workloads->len == 2 ? 2 : 0;
    FOR_EACH_POINTER(const GPtrArray, panel_cases, panels) {
        add_panel(figure,
                  (panel_context){
                      .view = view, .plan = plan, .cases = panel_cases, .series_labels = labels},
                  cases, titled);
    }
    write_figure(page, figure, plan->caption);
}

/* A case that lost its time to a busy machine is kept, so that the figure can say so. */
static GPtrArray *select_cases(const run_view *view, const figure_plan *plan, experiment id,
                               case_predicate *predicate) {
    g_autoptr(GPtrArray) candidates = view_select_cases(view, id, predicate);
    bool shows_time = plan->metric == METRIC_NS_PER_KEY || plan->metric == METRIC_KEYS_PER_SECOND;
    GPtrArray *cases = g_ptr_array_new();
    FOR_EACH_POINTER(benchmark_case, item, candidates) {
        if (shows_time ? case_is_timed(item) : !isnan(get_case_value(view, plan, item).value)) {
            g_ptr_array_add(cases, item);
        }
    }
    return cases;
}

static GPtrArray *select_plan_cases(const run_view *view, const figure_plan *plan) {
    g_autoptr(GPtrArray) cases = select_cases(view, plan, plan->experiment, plan->selects);
    if (cases->len > 0 || !plan->substitutes) {
        return g_steal_pointer(&cases);
    }
    g_autoptr(GPtrArray) substitutes =
        select_cases(view, plan, EXPERIMENT_OVERVIEW, plan->substitutes);
    /* A single size makes no plot against size. */
    bool has_range = plan->varies == 0 || (find_differing_facets(substitutes) & plan->varies);
    return has_range ? g_steal_pointer(&substitutes) : g_steal_pointer(&cases);
}

void write_planned_figures(html_page *page, const run_view *view, const figure_plan *plan) {
    g_autoptr(GPtrArray) cases = select_plan_cases(view, plan);
    /* The panels of one size, target and machine stay in one figure. */
    facet_set inner = get_panel_facets(plan) & (FACETS_WORKLOAD | FACET_FAMILY);
    g_autoptr(GPtrArray) sets = group_cases(cases, get_panel_facets(plan) & ~inner);
    unsigned next = 0;
    for (unsigned number = 1; next < sets->len && number <= MAX_FIGURES; number++) {
        g_autoptr(GPtrArray) figure_cases = g_ptr_array_new();
        for (unsigned panel_count = 0; next < sets->len; next++) {
            GPtrArray *set = sets->pdata[next];
            g_autoptr(GPtrArray) panels = group_cases(set, inner);
            panel_count += panels->len;
            /* A label states one FPR, so it cannot serve two targets. */
            if (figure_cases->len > 0 &&
                (panel_count > MAX_PANELS ||
                 (plan->labels_fpr &&
                  !have_same_facets(figure_cases->pdata[0], set->pdata[0], FACET_TARGET)))) {
                break;
            }
            g_ptr_array_extend(figure_cases, set, nullptr, nullptr);
        }
        write_numbered_figure(page, view, plan, figure_cases, number);
    }
    if (next < sets->len) {
        write_warning(
            page, "\"%s\" stops after %u figures. The tables hold the other %u sets of conditions.",
            plan->title, MAX_FIGURES, sets->len - next);
    }
}

void write_figures(html_page *page, const run_view *view) {
    const figure_plan *const lists[] = {comparison_figures, accuracy_figures, speed_figures,
                                        experiment_figures};
    write_heading(page, "Figures");
    write_ratio_figure(page, view);
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        for (const figure_plan *plan = lists[i]; plan->name; plan++) {
            write_planned_figures(page, view, plan);
        }
    }
}
