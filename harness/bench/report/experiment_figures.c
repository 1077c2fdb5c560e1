/* Workloads other than uniform, independent calls on one full filter. */
#include "harness/bench/range.h"
#include "harness/bench/report/figure.h"
#include "harness/bench/report/report.h"

#define MEDIANS "Markers are medians, and bars span the quartiles. "
#define LINES(unit)                                                                                \
    .metric = METRIC_NS_PER_KEY, .value_axis = {unit, .log = true}, .kind = SERIES_JOINED
#define BARS(unit)                                                                                 \
    .metric = METRIC_NS_PER_KEY, .value_axis = {unit}, .row_facet = FACET_FAMILY,                  \
    .kind = SERIES_BARS, .labels_fpr = true
#define AGAINST_KEYS(label) .varies = FACET_CAPACITY, .x_axis = {label, UNIT_COUNT, .log = true}
#define AGAINST_RANGE                                                                              \
    .experiment = EXPERIMENT_RANGE, .varies = FACET_RANGE, .panel_per_family = true,               \
    .plot_case = plot_range_point, .separate_ranges = true
#define BITS_PER_KEY                                                                               \
    .selects = case_is_accuracy, .metric = METRIC_BITS_PER_KEY, .value_axis = {"bits per key"},    \
    .kind = SERIES_JOINED, .footnote = "Sizes are exact."
#define MEASURED_FPR                                                                               \
    .selects = has_nonzero_model, .metric = METRIC_FPR,                                            \
    .value_axis = {"false-positive rate", UNIT_RATE, .log = true}, .kind = SERIES_JOINED,          \
    .finish_panel = mark_target_fpr

static bool has_nonzero_model(const benchmark_case *item) {
    return case_get_sample(item, 0)->model_fpr != 0;
}

static bool is_timed_in_passes(const benchmark_case *item) {
    return !case_has_percentiles(item);
}

static bool is_multi_lookup(const benchmark_case *item) {
    return item->config.work.operation == OP_MULTI_LOOKUP;
}

static bool has_peak_memory(const benchmark_case *item) {
    return case_is_construction(item) && !isnan(case_get_sample(item, 0)->peak_bytes);
}

static void mark_target_fpr(const panel_context *context) {
    const benchmark_case *first = context->cases->pdata[0];
    if (first->config.target_fpr > 0) {
        mark_value(context, first->config.target_fpr, "target");
    }
}

static void mark_capacity(const panel_context *context) {
    panel_add_rule(context->panel, (chart_rule){.vertical = true, .value = 1, .label = "capacity"});
}

/* Each panel has one range, which names its x axis and sets its limits. */
static void plot_range_point(const panel_context *context, const benchmark_case *item) {
    chart_axis *axis = &context->panel->x;
    double value = item->config.range_value;
    axis->min = axis->label ? fmin(axis->min, value - 0.5) : value - 0.5;
    axis->max = fmax(axis->max, value + 0.5);
    axis->label = get_range_name(item->config.label);
    series_add_point(get_case_series(context, item, SERIES_JOINED), get_case_point(context, item));
}

static void plot_percentiles(const panel_context *context, const benchmark_case *item) {
    static const struct {
        const char *label;
        metric_id metric;
        series_style style;
    } percentiles[] = {
        {"median", METRIC_P50_NS, {.colour = COLOUR_BLACK, .marker = MARKER_CIRCLE}},
        {"p99", METRIC_P99_NS, {.colour = 0x0072B2, .marker = MARKER_SQUARE, .hollow = true}},
        {"p99.9", METRIC_P999_NS, {.colour = 0xD55E00, .marker = MARKER_TRIANGLE}},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(percentiles); i++) {
        estimate time = case_get_metric(item, percentiles[i].metric);
        series_add_point(panel_get_series(context->panel, percentiles[i].label, SERIES_POINTS,
                                          percentiles[i].style),
                         (chart_point){.x = time.value,
                                       .y = get_case_point(context, item).y,
                                       .x_low = time.low,
                                       .x_high = time.high});
    }
}

static void mark_timer_cost(const panel_context *context) {
    double cost = estimate_timer_cost(context->cases);
    if (!isnan(cost)) {
        mark_value(context, cost, intern_printf("timer, %.0f ns", cost));
    }
}

const figure_plan experiment_figures[] = {
    {.name = "construction",
     .title = "Construction of static filters",
     .caption = "A static filter is made from all of its keys in one call. Lower is faster, and "
                "further left needs less memory at the peak: the table and the scratch space, "
                "without the keys. Bars span the quartiles.",
     .experiment = EXPERIMENT_OVERVIEW,
     .selects = has_peak_memory,
     .metric = METRIC_NS_PER_KEY,
     .value_axis = {"ns per key"},
     .x_metric = METRIC_PEAK_BITS_PER_KEY,
     .x_axis = {"peak memory, bits per key"},
     .labels_fpr = true},
    {.name = "load",
     .title = "Speed against load",
     .caption = MEDIANS "Each add or remove time covers the 1% of the capacity just below its "
                        "load. A line that rises is a filter that works harder as it fills, and "
                        "one that ends early refused a key before the next point.",
     .experiment = EXPERIMENT_LOAD,
     .varies = FACET_LOAD,
     .x_axis = {"keys / capacity", UNIT_RATE},
     .finish_panel = mark_capacity,
     LINES("ns per key")},
    {.name = "mixed",
     .title = "Adds, lookups and removes interleaved",
     .caption = "Bars are the median time of a call in the mix, with the quartiles marked; shorter "
                "is faster. The filter stays 90% to 100% full. An empty row is a filter that "
                "cannot remove.",
     .experiment = EXPERIMENT_MIXED,
     BARS("ns per call")},
    {.name = "latency",
     .title = "Independent and dependent lookups",
     .caption = "Bars are medians, with the quartiles marked. The CPU overlaps independent "
                "lookups. A dependent one waits for the previous answer, so its time is the "
                "latency that a caller sees.",
     .experiment = EXPERIMENT_LATENCY,
     .selects = is_timed_in_passes,
     BARS("ns per lookup")},
    {.name = "latency-percentiles",
     .title = "Percentiles of single calls",
     .caption = "Each call is timed alone, so every marker includes the timer's own cost (dotted). "
                "The distance from the median to p99.9 is the tail. Adds cover the whole fill. "
                "Bars span the quartiles of the repetitions.",
     .experiment = EXPERIMENT_LATENCY,
     .selects = case_has_percentiles,
     .metric = METRIC_NS_PER_KEY,
     .value_axis = {"ns per call, with the timer", .log = true},
     .row_facet = FACET_FAMILY,
     .footnote = "Medians of each repetition's percentile, with quartiles.",
     .plot_case = plot_percentiles,
     .finish_panel = mark_timer_cost},
    {.name = "growth-time",
     .title = "Speed of a growing filter",
     .caption = MEDIANS "A \"grown\" filter started at 1,000 keys or fewer, and its "
                        "add time is the mean since then, growth included. The others were sized "
                        "for each key count in advance; the gap is the price of not knowing it.",
     .experiment = EXPERIMENT_GROWTH,
     AGAINST_KEYS("keys added"),
     LINES("ns per key")},
    {.name = "growth-bits",
     .title = "Memory of a growing filter",
     .caption =
         "Bits per key jump when a grown filter allocates, and fall as it fills that memory. "
         "Lines only join the measured points. A flat line was sized in advance.",
     .experiment = EXPERIMENT_GROWTH,
     AGAINST_KEYS("keys added"),
     BITS_PER_KEY},
    {.name = "growth-fpr",
     .title = "False positives of a growing filter",
     .caption = "Markers are measured FPRs with 95% intervals. A grown filter should stay below "
                "the target at every size.",
     .experiment = EXPERIMENT_GROWTH,
     AGAINST_KEYS("keys added"),
     MEASURED_FPR},
    {.name = "small-time",
     .title = "Many small filters",
     .caption = MEDIANS "Times are per filter: to create it empty from a plan, to build it with "
                        "its keys, and to look one absent key up in it, as one of 100. A line "
                        "that is flat on the left is fixed cost.",
     .experiment = EXPERIMENT_SMALL,
     .separate_ranges = true,
     AGAINST_KEYS("keys in each filter"),
     .metric = METRIC_NS_PER_KEY,
     .value_axis = {"time per filter", UNIT_NANOSECONDS, .log = true},
     .kind = SERIES_JOINED},
    {.name = "small-overhead",
     .title = "Memory overhead of a small filter",
     .caption = "Heap bytes that each filter holds beyond its table: the handle, alignment and "
                "malloc's headers. Lower is better. A filter whose table does not come from malloc "
                "has no marker.",
     .experiment = EXPERIMENT_SMALL,
     .selects = is_multi_lookup,
     .metric = METRIC_OVERHEAD_BYTES,
     .value_axis = {"bytes beyond the table"},
     .kind = SERIES_JOINED,
     .footnote = "Means over 80 filters.",
     AGAINST_KEYS("keys in each filter")},
    {.name = "skew",
     .title = "Speed against skew",
     .caption = MEDIANS "0 is uniform. With more skew, the popular keys' cache lines stay in the "
                        "cache, so large tables gain. In a shared cache, rare keys' lines can be "
                        "evicted, which slows a small table.",
     .experiment = EXPERIMENT_SKEW,
     .varies = FACET_ZIPF,
     .x_axis = {"Zipf exponent"},
     .labels_fpr = true,
     LINES("ns per lookup")},
    {.name = "replay",
     .title = "Speed on the file of queries",
     .caption = "Bars are medians, with the quartiles marked; shorter is faster. Each repetition "
                "looks up every line in the file's order. The FPRs count each absent key once.",
     .experiment = EXPERIMENT_REPLAY,
     BARS("ns per lookup")},
    {.name = "range-time",
     .title = "Speed against a parameter",
     .caption = MEDIANS "Each point is the filter with that value, sized for the same target. "
                        "Lower is faster.",
     AGAINST_RANGE,
     LINES("ns per key")},
    {.name = "range-bits",
     .title = "Memory against a parameter",
     .caption = "Each point is the filter with that value. At a target FPR, the lowest point is "
                "the most compact; a missing one cannot meet the target.",
     AGAINST_RANGE,
     BITS_PER_KEY},
    {.name = "range-fpr",
     .title = "False positives against a parameter",
     .caption = "Markers are measured FPRs with 95% intervals. At a fixed size, the lowest point "
                "is the best value.",
     AGAINST_RANGE,
     MEASURED_FPR},
    {},
};
