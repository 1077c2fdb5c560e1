/* Times of the filters' calls. */
#include "harness/bench/report/figure.h"
#include "harness/bench/report/ranking.h"
#include "harness/util/spec.h"

#define MEDIANS "Markers are medians, and bars span the quartiles. "
#define TIME_AXIS {"ns per key", .log = true}

static const char bars_footnote[] = "Medians, with quartiles. Each panel has its own scale.";

static bool uses_batches(const benchmark_case *item) {
    return item->config.work.batch != SINGLE_CALLS;
}

static bool uses_single_calls(const benchmark_case *item) {
    return !uses_batches(item);
}

static bool is_plain_lookup(const benchmark_case *item) {
    return item->config.work.operation == OP_LOOKUP;
}

static bool is_batch_add_or_miss(const benchmark_case *item) {
    return uses_batches(item) && item->config.work.hit_rate == 0 &&
           item->config.work.operation != OP_REMOVE;
}

static bool is_lookup_at_target(const benchmark_case *item) {
    return is_plain_lookup(item) && item->config.target_fpr > 0 &&
           !spec_has_name(item->config.spec, "exact");
}

static bool is_front_lookup_at_target(const benchmark_case *item) {
    return is_lookup_at_target(item) && item->config.work.hit_rate < 1;
}

static void mark_position(const panel_context *context, uint64_t x, const char *label) {
    if (x > 0) {
        panel_add_rule(context->panel,
                       (chart_rule){.vertical = true, .value = (double)x, .label = label});
    }
}

static void mark_caches(const panel_context *context) {
    const machine *host = view_get_machine(context->view, context->cases->pdata[0]);
    mark_position(context, host->l1_bytes, "L1");
    mark_position(context, host->l2_bytes, "L2");
    mark_position(context, host->l3_bytes, "L3");
}

static void mark_cores(const panel_context *context) {
    const machine *host = view_get_machine(context->view, context->cases->pdata[0]);
    mark_position(context, host->physical_cores < host->cores ? host->physical_cores : 0, "cores");
    mark_position(context, host->cores, "CPUs");
}

static void add_ideal_scaling(const panel_context *context) {
    FOR_EACH_POINTER(chart_series, series, context->panel->series) {
        series_add_point(series, (chart_point){.x = 1, .y = 1});
    }
    double max_threads = 1;
    FOR_EACH_POINTER(const benchmark_case, item, context->cases) {
        max_threads = fmax(max_threads, (double)item->config.work.threads);
    }
    chart_series *ideal =
        panel_get_series(context->panel, "perfect scaling", SERIES_CURVE, REFERENCE_LINE_STYLE);
    series_add_point(ideal, (chart_point){});
    series_add_point(ideal, (chart_point){.x = max_threads, .y = max_threads});
    mark_cores(context);
}

static void plot_with_fpr(const panel_context *context, const benchmark_case *item) {
    const benchmark_case *accuracy = view_find_workload(context->view, item, (workload){});
    chart_point point = get_case_point(context, item);
    point.text = intern_printf("%s%s", format_rate(view_get_fpr(context->view, item)).text,
                               accuracy && case_misses_target(accuracy) ? ", over the target" : "");
    series_add_point(get_case_series(context, item, SERIES_POINTS), point);
}

static chart_point get_front_point(const panel_context *context, const benchmark_case *item) {
    chart_point point = get_case_point(context, item);
    point.x = context->plan->x_metric == METRIC_FPR ? view_get_fpr(context->view, item) : point.x;
    return point;
}

static void plot_with_name(const panel_context *context, const benchmark_case *item) {
    const char *reason = get_unranked_reason(context->view, item);
    chart_point point = get_front_point(context, item);
    point.text = reason ? intern_printf("%s (%s)", item->config.label, reason) : item->config.label;
    series_add_point(panel_get_series(context->panel, nullptr, SERIES_POINTS,
                                      style_map_get(context->view->styles, item->config.label)),
                     point);
}

static int compare_points(const void *a, const void *b) {
    const chart_point *p = a;
    const chart_point *q = b;
    return p->x != q->x ? COMPARE(p->x, q->x) : COMPARE(p->y, q->y);
}

/* In steps, since no filter exists between two of its points. A missing time could be on the front,
 * so then none is drawn. */
static void add_pareto_front(const panel_context *context) {
    constexpr double beyond_panel = 1e9;
    g_autoptr(GArray) points = NEW_ARRAY(chart_point);
    FOR_EACH_POINTER(const benchmark_case, item, context->cases) {
        if (case_is_descheduled(item)) {
            return;
        }
        g_array_append_vals(points, (chart_point[]){get_front_point(context, item)},
                            !get_unranked_reason(context->view, item));
    }
    g_array_sort(points, compare_points);
    chart_series *front =
        panel_get_series(context->panel, "Pareto front", SERIES_CURVE, REFERENCE_LINE_STYLE);
    front->is_background = true;
    double best_time = beyond_panel;
    FOR_EACH(const chart_point, point, points) {
        if (point->y < best_time) {
            series_add_point(front, (chart_point){.x = point->x, .y = best_time});
            series_add_point(front, (chart_point){.x = point->x, .y = point->y});
            best_time = point->y;
        }
    }
    series_add_point(front, (chart_point){.x = beyond_panel, .y = best_time});
}

void write_key_figure(html_page *page, const run_view *view, const GPtrArray *lookups) {
    g_autoptr(GPtrArray) cases = g_ptr_array_new();
    FOR_EACH_POINTER(benchmark_case, item, lookups) {
        if (!spec_has_name(item->config.spec, "exact")) {
            g_ptr_array_add(cases, item);
        }
    }
    if (cases->len == 0) {
        return;
    }
    figure_plan plan = {.name = "summary",
                        .title = "Lookup time against memory",
                        .caption = "Lower and further left is better: a filter off the dashed "
                                   "front is beaten in both by another. A filter with a remark in "
                                   "brackets is not ranked. The tables give each one's FPR.",
                        .metric = METRIC_NS_PER_KEY,
                        .value_axis = {"ns per lookup", .log = true},
                        .x_metric = METRIC_BITS_PER_KEY,
                        .x_axis = {"bits per key", .log = true},
                        .plot_case = plot_with_name,
                        .finish_panel = add_pareto_front};
    if (((const benchmark_case *)cases->pdata[0])->config.target_bits > 0) {
        plan.title = "Lookup time against false positives";
        plan.x_metric = METRIC_FPR;
        plan.x_axis = (chart_axis){"false-positive rate", UNIT_RATE, .log = true};
    }
    write_numbered_figure(page, view, &plan, cases, 1);
}

#define TIME_BARS                                                                                  \
    .experiment = EXPERIMENT_OVERVIEW, .metric = METRIC_NS_PER_KEY, .value_axis = {"ns per key"},  \
    .row_facet = FACET_FAMILY, .kind = SERIES_BARS, .footnote = bars_footnote, .labels_fpr = true, \
    .separate_ranges = true

const figure_plan speed_figures[] = {
    {.name = "speed-batch",
     .title = "Speed of batch calls",
     .caption = "Bars are medians, with the quartiles marked; shorter is faster, and each panel "
                "has its own scale. Hashing is included. The add of a static filter is its build, "
                "and an empty row is a filter that lacks the operation.",
     .selects = uses_batches,
     TIME_BARS},
    {.name = "speed-single",
     .title = "Speed of single calls",
     .caption = "The same, with one call for each key. A single call can neither vectorise across "
                "keys nor prefetch for later ones.",
     .selects = uses_single_calls,
     TIME_BARS},
    {.name = "speed-vs-size",
     .title = "Speed against size",
     .caption = MEDIANS "Lower is faster. Time steps up as the table outgrows each cache (dotted), "
                        "most for variants that read several cache lines for a key.",
     .experiment = EXPERIMENT_SIZE,
     .substitutes = is_batch_add_or_miss,
     .varies = FACET_CAPACITY,
     .metric = METRIC_NS_PER_KEY,
     .value_axis = TIME_AXIS,
     .x_metric = METRIC_BYTES,
     .x_axis = {"size of the table", UNIT_BYTES, .log = true},
     .kind = SERIES_JOINED,
     .labels_fpr = true,
     .finish_panel = mark_caches},
    {.name = "speed-vs-hit-rate",
     .title = "Speed against hit rate",
     .caption = MEDIANS "A flat line does the same work for every key. A rising one stops early on "
                        "absent keys, and a peak is the cost of mispredicted branches.",
     .experiment = EXPERIMENT_HIT_RATE,
     .substitutes = is_plain_lookup,
     .varies = FACET_HIT_RATE,
     .metric = METRIC_NS_PER_KEY,
     .value_axis = TIME_AXIS,
     .x_axis = {"lookups whose key is present", UNIT_RATE},
     .kind = SERIES_JOINED,
     .labels_fpr = true},
    {.name = "batch-size",
     .title = "Small batches against single calls",
     .caption = "Time per key in a batch, over that of single calls, with its 95% interval. Below "
                "the dotted line, the batch call is faster.",
     .experiment = EXPERIMENT_BATCH,
     .varies = FACET_BATCH,
     .comparison = VERSUS_SINGLE_CALLS,
     .value_axis = {"batch time / single time", UNIT_RATIO, .log = true},
     .x_axis = {"keys in a call", UNIT_COUNT, .log = true},
     .kind = SERIES_JOINED},
    {.name = "threads",
     .title = "Throughput against threads",
     .caption =
         MEDIANS "Higher is faster; it counts the keys of all threads, which share one filter. The "
                 "plain add takes one thread only, and shows what the concurrent add costs.",
     .experiment = EXPERIMENT_THREADS,
     .varies = FACET_THREADS,
     .metric = METRIC_KEYS_PER_SECOND,
     .value_axis = {"keys per second", UNIT_COUNT, .log = true},
     .x_axis = {"threads", UNIT_COUNT},
     .kind = SERIES_JOINED,
     .labels_fpr = true,
     .finish_panel = mark_cores},
    {.name = "thread-scaling",
     .title = "Speed-up from threads",
     .caption = "Throughput over that of one thread. On the dashed line, each thread adds as much "
                "as the first. Threads that add to one filter contend for its cache lines, and "
                "those beyond the marked cores share one.",
     .experiment = EXPERIMENT_THREADS,
     .varies = FACET_THREADS,
     .comparison = VERSUS_ONE_THREAD,
     .value_axis = {"speed-up over one thread", UNIT_RATIO},
     .x_axis = {"threads", UNIT_COUNT},
     .kind = SERIES_JOINED,
     .finish_panel = add_ideal_scaling},
    {.name = "pareto",
     .title = "Speed, memory and false positives: the Pareto front",
     .caption =
         "Each panel holds filters that were sized for one target FPR. Lower and further left is "
         "better: a filter off the dashed front is beaten by one that is both smaller and faster. "
         "Bars span the quartiles; where they overlap, the order may be noise. Filters that forget "
         "keys, grow or miss the target are never on the front.",
     .experiment = EXPERIMENT_TRADEOFF,
     .selects = is_lookup_at_target,
     .substitutes = is_front_lookup_at_target,
     .metric = METRIC_NS_PER_KEY,
     .value_axis = {"ns per lookup", .log = true},
     .x_metric = METRIC_BITS_PER_KEY,
     .x_axis = {"bits per key", .log = true},
     .footnote = "Medians, with quartiles. Beside each marker: the filter's FPR.",
     .plot_case = plot_with_fpr,
     .finish_panel = add_pareto_front},
    {},
};
