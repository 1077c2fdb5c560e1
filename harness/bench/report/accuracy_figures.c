/* False-positive rates, measured and modelled, and memory. */
#include "harness/bench/report/figure.h"
#include "harness/util/spec.h"

#define FPR_AXIS {"false-positive rate", UNIT_RATE, .log = true}

static const char models_footnote[] = "Markers: measured, with 95% intervals. Lines: the models.";

static bool has_false_positives(const benchmark_case *item) {
    return !spec_has_name(item->config.spec, "exact");
}

static void add_curve_point(chart_series *curve, double x, double y) {
    curve->is_background = true;
    series_add_point(curve, (chart_point){.x = x, .y = y});
}

/* The line of each filter's model and, against k, the textbook formula for classic. */
static void add_model_curves(const panel_context *context) {
    facet_set fixed = (FACET_CAPACITY | FACET_TARGET | FACET_LOAD) & ~context->plan->varies;
    g_autoptr(GPtrArray) labels = g_ptr_array_new();
    const char *textbook_label = nullptr;
    FOR_EACH_POINTER(const benchmark_case, item, context->cases) {
        add_unique_pointer(labels, item->config.label);
        if (!textbook_label && item->config.experiment == EXPERIMENT_K &&
            spec_has_name(item->config.spec, "classic")) {
            textbook_label = item->config.label;
        }
        /* Overview cases have no curves, so their own model values are joined. */
        if (item->config.experiment == EXPERIMENT_OVERVIEW) {
            chart_series *curve = get_case_series(context, item, SERIES_CURVE);
            add_curve_point(curve, get_case_point(context, item).x,
                            case_get_sample(item, 0)->model_fpr);
        }
    }
    FOR_EACH_POINTER(const benchmark_case, point, context->view->results->curves) {
        if (point->config.experiment != context->plan->experiment ||
            !g_ptr_array_find(labels, point->config.label, nullptr) ||
            !have_same_facets(point, context->cases->pdata[0], fixed)) {
            continue;
        }
        double x = get_case_point(context, point).x;
        add_curve_point(get_case_series(context, point, SERIES_CURVE), x,
                        case_get_sample(point, 0)->model_fpr);
        if (point->config.label == textbook_label) {
            series_style dotted = {.colour = COLOUR_BLACK, .dash = DASH_DOTTED};
            add_curve_point(
                panel_get_series(context->panel, "textbook formula", SERIES_CURVE, dotted), x,
                case_get_sample(point, 0)->textbook_fpr);
        }
    }
}

static void add_models_and_bound(const panel_context *context) {
    add_model_curves(context);
    /* A straight line on this scale. */
    chart_series *bound =
        panel_get_series(context->panel, "information bound", SERIES_CURVE, REFERENCE_LINE_STYLE);
    add_curve_point(bound, 0, 1);
    add_curve_point(bound, 64, 0x1p-64);
}

static void mark_target(const panel_context *context) {
    const benchmark_case *first = context->cases->pdata[0];
    if (first->config.target_fpr > 0) {
        mark_value(context, first->config.target_fpr, "target");
    }
}

static void add_models_and_capacity(const panel_context *context) {
    add_model_curves(context);
    mark_target(context);
    panel_add_rule(
        context->panel,
        (chart_rule){.vertical = true, .value = 1, .label = "capacity", .extends_range = true});
}

/* Selected by what the model expects, never by what was measured. */
static bool expects_many_false_positives(const benchmark_case *item) {
    sample total = sum_samples(item->samples);
    return !case_is_baseline(item) && total.model_fpr * (double)total.probes >= 100;
}

static void plot_ratio_to_model(const panel_context *context, const benchmark_case *item) {
    chart_point point = get_case_point(context, item);
    point.y /= point.x;
    point.y_low /= point.x;
    point.y_high /= point.x;
    series_add_point(get_case_series(context, item, SERIES_POINTS), point);
}

static void mark_ratio_of_one(const panel_context *context) {
    mark_value(context, 1, nullptr);
}

/* Baselines are offset from their row, so that equal FPRs do not hide each other. */
static void plot_with_baseline_offset(const panel_context *context, const benchmark_case *item) {
    chart_point point = get_case_point(context, item);
    if (case_is_baseline(item)) {
        context->panel->row_height = 1.5;
        point.y += spec_has_name(item->config.spec, "libbloom") ? -0.28 : 0.28;
    }
    series_add_point(get_case_series(context, item, SERIES_POINTS), point);
}

static void plot_memory(const panel_context *context, const benchmark_case *item) {
    double bytes = case_get_metric(item, METRIC_BYTES).value;
    const char *text = g_intern_string(format_bytes(bytes).text);
    FOR_EACH_POINTER(const benchmark_case, other, context->cases) {
        if (has_false_positives(item) && !has_false_positives(other)) {
            text =
                intern_printf("%s, %s of the hash set", format_bytes(bytes).text,
                              format_rate(bytes / case_get_metric(other, METRIC_BYTES).value).text);
        }
    }
    chart_point bar = get_case_point(context, item);
    chart_point resident = {.x = case_get_metric(item, METRIC_RESIDENT_BITS_PER_KEY).value,
                            .y = bar.y};
    (resident.x > bar.x ? &resident : &bar)->text = text;
    series_add_point(get_case_series(context, item, SERIES_BARS), bar);
    series_style diamond = {.colour = 0x1A1A1A, .marker = MARKER_DIAMOND, .hollow = true};
    series_add_point(panel_get_series(context->panel, "resident memory that the filter added",
                                      SERIES_POINTS, diamond),
                     resident);
}

/* With no false positive, the FPR's upper bound gives an upper bound on the ratio too. */
static void plot_overhead(const panel_context *context, const benchmark_case *item) {
    chart_point fpr = get_case_point(context, item);
    double bits = case_get_metric(item, METRIC_BITS_PER_KEY).value;
    series_add_point(get_case_series(context, item, SERIES_JOINED),
                     (chart_point){.x = fpr.y,
                                   .y = bits / -log2(fpr.y),
                                   .y_low = bits / -log2(fpr.y_low),
                                   .y_high = bits / -log2(fpr.y_high),
                                   .upper_bound = fpr.upper_bound});
}

const figure_plan accuracy_figures[] = {
    {.name = "space-overhead",
     .title = "Space overhead over the information bound",
     .caption = "No filter can take fewer than log2(1 / FPR) bits per key. Each marker is a filter "
                "that was sized for a target: its bits over that bound at its measured FPR, with "
                "the 95% interval. Lower is better; an ideal Bloom filter is at 1.44.",
     .experiment = EXPERIMENT_TRADEOFF,
     .selects = has_false_positives,
     .substitutes = has_false_positives,
     .varies = FACET_TARGET,
     .metric = METRIC_FPR,
     .value_axis = {"bits per key / log2(1 / FPR)", UNIT_RATIO, .log = true, .min_span = 1.5},
     .x_metric = METRIC_BITS_PER_KEY,
     .x_axis = FPR_AXIS,
     .plot_case = plot_overhead,
     .finish_panel = mark_ratio_of_one},
    {.name = "fpr-vs-bits",
     .title = "False positives against memory",
     .caption =
         "Markers are measured FPRs with 95% intervals, often smaller than the marker; lines are "
         "each variant's own model. Lower and further left is better, and no filter can lie below "
         "the information bound. A line with steps belongs to fingerprints, which have whole bits.",
     .experiment = EXPERIMENT_BITS,
     .selects = has_false_positives,
     .substitutes = has_false_positives,
     .varies = FACET_TARGET,
     .metric = METRIC_FPR,
     .value_axis = FPR_AXIS,
     .x_metric = METRIC_BITS_PER_KEY,
     .x_axis = {"bits per key"},
     .footnote = models_footnote,
     .finish_panel = add_models_and_bound},
    {.name = "fpr-vs-k",
     .title = "False positives against k",
     .caption = "Markers are measured and lines are models. At a fixed size, too few probes check "
                "too little and too many fill the table, so the best k is at the bottom of each "
                "line. The textbook formula fits classic, and underestimates the blocked variants.",
     .experiment = EXPERIMENT_K,
     .varies = FACET_K,
     .metric = METRIC_FPR,
     .value_axis = FPR_AXIS,
     .x_axis = {"k, probes per key", UNIT_COUNT},
     .footnote = models_footnote,
     .finish_panel = add_model_curves},
    {.name = "overfill",
     .title = "False positives as a filter overfills",
     .caption = "Markers are measured and lines are models. A Bloom filter takes keys past its "
                "capacity, and its FPR rises. A series that ends early is a filter that refuses "
                "more keys, and one that stays below the target grows.",
     .experiment = EXPERIMENT_OVERFILL,
     .varies = FACET_LOAD,
     .metric = METRIC_FPR,
     .value_axis = FPR_AXIS,
     .x_axis = {"keys / capacity", UNIT_RATIO},
     .footnote = models_footnote,
     .finish_panel = add_models_and_capacity},
    {.name = "fpr-vs-model",
     .title = "Measured FPRs against their models",
     .caption =
         "Each marker is a measurement for which the model expects at least 100 false positives. "
         "If the models are right, about 19 in 20 of the 95% intervals cross the dotted line.",
     .experiment = EXPERIMENT_COUNT,
     .selects = expects_many_false_positives,
     .varies = FACETS_ALL,
     .metric = METRIC_FPR,
     .value_axis = {"measured / model", UNIT_RATIO, .log = true, .min_span = 1.25},
     .x_metric = METRIC_MODEL_FPR,
     .x_axis = {"the model's FPR", UNIT_RATE, .log = true},
     .plot_case = plot_ratio_to_model,
     .finish_panel = mark_ratio_of_one},
    {.name = "structured-keys",
     .title = "False positives on structured keys",
     .caption = "Each panel is one variant, with any baselines that were given its bits. With a "
                "good hash, the FPR is the same in every row. An outlier, to either side, is a "
                "hash that lets the pattern of the keys through: its FPR cannot be planned for.",
     .experiment = EXPERIMENT_STRUCTURED,
     .varies = FACET_KEY_KIND,
     .panel_per_family = true,
     .metric = METRIC_FPR,
     .value_axis = FPR_AXIS,
     .row_facet = FACET_KEY_KIND,
     .plot_case = plot_with_baseline_offset,
     .finish_panel = mark_target},
    {.name = "memory",
     .title = "Memory against a hash set",
     .caption = "Bars are the sizes of the tables. \"exact\" is a hash set that stores its keys "
                "and has no false positives. Resident memory is counted in whole pages, so it "
                "stands out for small tables.",
     .experiment = EXPERIMENT_OVERVIEW,
     .selects = case_is_accuracy,
     .metric = METRIC_BITS_PER_KEY,
     .value_axis = {"bits per key"},
     .row_facet = FACET_FAMILY,
     .footnote = "Bars: the size of the table. \"exact\" is a hash set that stores its keys.",
     .labels_fpr = true,
     .separate_ranges = true,
     .plot_case = plot_memory},
    {},
};
