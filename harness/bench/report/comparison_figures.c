/* The filters beside their baselines. */
#include "harness/bench/report/figure.h"

#define RATIOS "Each marker is a ratio of times, with its 95% interval. "
#define KEYS_AXIS {"keys", UNIT_COUNT, .log = true}

static void add_ratio_panel(chart *figure, const run_view *view, const GArray *summaries,
                            bool speedups) {
    chart_panel *panel = chart_add_panel(
        figure, speedups ? "Speed-ups: further right is better" : "Costs: further left is better",
        (chart_axis){speedups ? "the reference's time / the filter's"
                              : "the filter's time / the reference's",
                     UNIT_RATIO, .log = true},
        (chart_axis){});
    panel_add_rule(panel, (chart_rule){.vertical = true, .value = 1, .extends_range = true});
    FOR_EACH(const ratio_summary, summary, summaries) {
        if (comparisons[summary->id].is_speedup != speedups) {
            continue;
        }
        double row = panel_get_row(panel, summary->title);
        FOR_EACH(const case_ratio, item, summary->ratios) {
            const char *label = item->subject->config.label;
            series_add_point(
                panel_get_series(panel, label, SERIES_POINTS, style_map_get(view->styles, label)),
                (chart_point){.x = item->ratio.value, .y = row - 0.15});
        }
        series_style cross = {.colour = COLOUR_BLACK, .marker = MARKER_CROSS};
        series_add_point(panel_get_series(panel, "geometric mean", SERIES_POINTS, cross),
                         (chart_point){.x = summary->mean.value,
                                       .y = row + 0.25,
                                       .x_low = summary->mean.low,
                                       .x_high = summary->mean.high});
    }
}

void write_ratio_figure(html_page *page, const run_view *view) {
    g_autoptr(GArray) summaries = summarize_ratios(view);
    g_autoptr(chart) figure = chart_new("ratios", "Every ratio", nullptr);
    figure->columns = 1;
    add_ratio_panel(figure, view, summaries, true);
    add_ratio_panel(figure, view, summaries, false);
    write_figure(page, figure,
                 "Each coloured marker is one case: an operation at one size and target FPR. Below "
                 "them is their geometric mean, with its 95% interval.");
}

static bool has_string_keys(const benchmark_case *item) {
    return key_kinds[item->config.key_kind].type == BL_KEY_BYTES;
}

static bool has_integer_keys(const benchmark_case *item) {
    return !has_string_keys(item);
}

static bool is_integer_batch_subject(const benchmark_case *item) {
    return has_integer_keys(item) && !case_is_baseline(item) &&
           item->config.work.batch != SINGLE_CALLS;
}

static void plot_with_baselines(const panel_context *context, const benchmark_case *item) {
    series_add_point(get_case_series(context, item, SERIES_JOINED), get_case_point(context, item));
    for (comparison_id id = VERSUS_NONE + 1; id < VERSUS_COUNT; id++) {
        const benchmark_case *baseline = comparisons[id].baseline_pattern
                                             ? compare_case(context->view, item, id).reference
                                             : nullptr;
        if (baseline) {
            series_style boost = {.colour = COLOUR_BLACK, .hollow = true, .dash = DASH_DASHED};
            series_style style =
                id == VERSUS_BOOST ? boost : get_variant_style(baseline->config.label);
            series_add_point(
                panel_get_series(context->panel, comparisons[id].name, SERIES_JOINED, style),
                get_case_point(context, baseline));
        }
    }
}

#define AGAINST_KEYS                                                                               \
    .experiment = EXPERIMENT_PEERS, .varies = FACET_CAPACITY, .x_axis = KEYS_AXIS,                 \
    .kind = SERIES_JOINED
#define BOOST_RATIO                                                                                \
    .value_axis = {"Boost's time / bloomlab's", UNIT_RATIO, .log = true},                          \
    .footnote =                                                                                    \
        "Interleaved timings, with 95% intervals. Boost has bloomlab's allocator and page size."

const figure_plan comparison_figures[] = {
    {.name = "versus-boost",
     .title = "Batch calls against Boost.Bloom",
     .caption = RATIOS "Above the dotted line, bloomlab is faster. Boost has the same bits and "
                       "layout, and the faster of its bulk and single calls.",
     .selects = has_integer_keys,
     .comparison = VERSUS_BOOST,
     BOOST_RATIO,
     AGAINST_KEYS},
    {.name = "beside-peers",
     .title = "Times beside the baselines",
     .caption = "The times behind those ratios; lower is faster. Each variant is beside the "
                "baselines that were given its bits. Boost has the faster of its two calls.",
     .selects = is_integer_batch_subject,
     .panel_per_family = true,
     .metric = METRIC_NS_PER_KEY,
     .value_axis = {"ns per key", .log = true},
     .labels_fpr = true,
     .plot_case = plot_with_baselines,
     AGAINST_KEYS},
    {.name = "versus-boost-strings",
     .title = "Batches of strings against Boost.Bloom",
     .caption = RATIOS "Above the dotted line, bloomlab is faster. Each side uses its own hash, "
                       "and neither copies the keys.",
     .selects = has_string_keys,
     .comparison = VERSUS_BOOST,
     BOOST_RATIO,
     AGAINST_KEYS},
    {.name = "versus-boost-single",
     .title = "Single calls against Boost.Bloom's",
     .caption = RATIOS "Above the dotted line, bloomlab is faster. Boost's call is inlined in the "
                       "loop; bloomlab's goes into the library.",
     .selects = has_integer_keys,
     .comparison = VERSUS_BOOST_SINGLE,
     BOOST_RATIO,
     AGAINST_KEYS},
    {.name = "versus-floor",
     .title = "Batch calls against the floor",
     .caption = RATIOS "The floor (dotted) only hashes each key and touches as many random cache "
                       "lines as the variant reads, so closer to it is better.",
     .selects = has_integer_keys,
     .comparison = VERSUS_MEMORY_BASELINE,
     .value_axis = {"the filter's time / the floor's", UNIT_RATIO, .log = true},
     AGAINST_KEYS},
    {},
};
