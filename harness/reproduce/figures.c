#include "harness/reproduce/findings.h"
#include "harness/reproduce/measurement.h"

#include <math.h>

static bool is_equality_of(const finding *found, const char *metric) {
    relation kind = found->published.relation;
    return g_str_equal(found->claim->metric->name, metric) && !*found->claim->versus &&
           (kind == RELATION_EQUAL || kind == RELATION_WHOLE);
}

static void add_published(chart_panel *panel, double x, double y) {
    series_style ring = {COLOUR_GREY, MARKER_CIRCLE, .hollow = true};
    series_add_point(panel_get_series(panel, "published", SERIES_POINTS, ring),
                     (chart_point){x, y});
}

static void add_measured(chart_panel *panel, const finding *found, chart_point point) {
    static const series_style styles[VERDICT_END] = {
        [VERDICT_REPRODUCED] = {.colour = 0x0072b2, .marker = MARKER_PLUS},
        [VERDICT_SAME_ORDER] = {.colour = 0x009e73, .marker = MARKER_STAR},
        [VERDICT_DIFFERS] = {.colour = 0xd55e00, .marker = MARKER_CROSS},
        [VERDICT_INCONCLUSIVE] = {.colour = COLOUR_BLACK,
                                  .marker = MARKER_TRIANGLE,
                                  .hollow = true},
    };
    const char *label = intern_printf("measured: %s", verdict_names[found->verdict]);
    series_add_point(panel_get_series(panel, label, SERIES_POINTS, styles[found->verdict]), point);
}

static chart_panel *get_variant_panel(chart *figure, const char *spec) {
    FOR_EACH_POINTER(chart_panel, panel, figure->panels) {
        if (spec_has_name(spec, panel->title)) {
            return panel;
        }
    }
    return chart_add_panel(figure, spec_get_name(spec).text, (chart_axis){"bits per key"},
                           (chart_axis){"false-positive rate", UNIT_RATE, .log = true});
}

static void add_rates(html_page *page, const GPtrArray *findings, const char *conditions) {
    g_autoptr(chart) figure =
        chart_new("rates", "Measured FPRs over the published ones", conditions);
    FOR_EACH_POINTER(const finding, found, findings) {
        if (is_equality_of(found, "fpr") && found->probes > 0 && found->bits_per_key > 0) {
            chart_panel *panel = get_variant_panel(figure, found->claim->setup.variant);
            bool none = found->false_positives == 0;
            add_published(panel, found->bits_per_key, found->published.value);
            add_measured(panel, found,
                         (chart_point){found->bits_per_key,
                                       none ? found->measured.high : found->measured.value,
                                       .upper_bound = none});
        }
    }
    write_figure(page, figure,
                 "Each ring is a published FPR, and each mark is a measurement of the same "
                 "configuration. Points at one size differ in k or in their layout.");
}

static void add_deviations(html_page *page, const GPtrArray *findings, const char *conditions) {
    constexpr double max_ratio = 1.12;
    g_autoptr(chart) figure =
        chart_new("deviations", "How far each FPR is from the published one", conditions);
    chart_panel *panel = chart_add_panel(
        figure, nullptr, (chart_axis){"published FPR", UNIT_RATE, .log = true},
        (chart_axis){"measured / published", .min = 1 / max_ratio, .max = max_ratio});
    panel_add_rule(panel, (chart_rule){.value = 1});
    g_autoptr(GString) caption = g_string_new(
        "A reproduced FPR misses 1 by no more than its interval, the source's rounding and the "
        "source's own sampling error allow. The bars are the intervals of the measurements.");
    const char *lead_in = " Off the scale: ";
    FOR_EACH_POINTER(const finding, found, findings) {
        double published = found->published.value;
        double ratio = found->measured.value / published;
        if (!is_equality_of(found, "fpr") || found->false_positives == 0) {
            continue;
        }
        if (ratio > max_ratio || ratio < 1 / max_ratio) {
            g_string_append_printf(caption, "%s%s at %s", lead_in, found->claim->id,
                                   format_number(ratio).text);
            lead_in = ", ";
            continue;
        }
        add_measured(panel, found,
                     (chart_point){published, ratio, .y_low = found->measured.low / published,
                                   .y_high = found->measured.high / published});
    }
    write_figure(page, figure, caption->str);
}

static void add_differences(html_page *page, const GPtrArray *findings, const char *conditions) {
    g_autoptr(chart) figure = chart_new("differences", "The figures that differ", conditions);
    chart_panel *panel = chart_add_panel(
        figure, nullptr,
        (chart_axis){"value / published value", UNIT_RATIO, .log = true, .min_span = 1.2},
        (chart_axis){});
    panel_add_rule(panel, (chart_rule){.vertical = true, .value = 1, .extends_range = true});
    series_style box = {0x000000, MARKER_SQUARE, .hollow = true};
    FOR_EACH_POINTER(const finding, found, findings) {
        double published = found->published.value;
        if (found->verdict != VERDICT_DIFFERS || found->published.relation != RELATION_EQUAL ||
            !(found->measured.value > 0)) {
            continue;
        }
        const char *label = intern_printf("%s (%+.2f%%)", found->claim->id,
                                          100 * ((found->measured.value / published) - 1));
        double row = panel_get_row(panel, label);
        add_measured(panel, found,
                     (chart_point){found->measured.value / published, row,
                                   found->measured.low / published,
                                   found->measured.high / published});
        if (found->model > 0) {
            series_add_point(panel_get_series(panel, "exact model", SERIES_POINTS, box),
                             (chart_point){found->model / published, row});
        }
    }
    write_figure(page, figure,
                 "The published value is at 1. Where the cross sits in the square, the measurement "
                 "and the exact model agree with each other. The tables below give each reason.");
}

static void add_matching_sizes(html_page *page, const GPtrArray *findings, const char *conditions) {
    g_autoptr(chart) figure =
        chart_new("matching-sizes", "The size at which blocks match a classic filter", conditions);
    chart_panel *panel =
        chart_add_panel(figure, nullptr, (chart_axis){"bits per key of the classic filter"},
                        (chart_axis){"bits per key, in blocks, for the same FPR"});
    FOR_EACH_POINTER(const finding, found, findings) {
        double bits = found->claim->setup.bits_per_key;
        if (is_equality_of(found, "matching_bits")) {
            series_add_point(
                panel_get_series(panel, "exact model", SERIES_CURVE, REFERENCE_LINE_STYLE),
                (chart_point){bits, found->model});
            add_published(panel, bits, found->published.value);
            if (found->measured.low == found->measured.high) {
                add_measured(panel, found, (chart_point){bits, found->measured.value});
            }
        }
    }
    write_figure(page, figure,
                 "Where a ring has no mark, neighbouring sizes have FPRs too close to tell apart. "
                 "The table gives the bounds that the filters do show.");
}

static const char *format_ratio_label(const finding *found) {
    return intern_printf("%s: %s / %s at %s", found->claim->id,
                         spec_get_name(found->claim->setup.variant).text,
                         spec_get_name(found->claim->reference.variant).text,
                         format_count((double)found->keys).text);
}

static void add_time_ratios(html_page *page, const GPtrArray *findings, const char *conditions) {
    g_autoptr(chart) figure =
        chart_new("time-ratios", "Ratios of speed, there and here", conditions);
    chart_panel *panel = chart_add_panel(
        figure, nullptr,
        (chart_axis){"the first filter's speed over the second's", UNIT_RATIO, .log = true},
        (chart_axis){});
    panel_add_rule(panel, (chart_rule){.vertical = true, .value = 1, .extends_range = true});
    FOR_EACH_POINTER(const finding, found, findings) {
        if (found->published.relation != RELATION_ORDER || isnan(found->measured.value)) {
            continue;
        }
        double power = found->claim->metric->is_speed ? 1 : -1;
        double ends[] = {pow(found->measured.low, power), pow(found->measured.high, power)};
        const char *label = format_ratio_label(found);
        double row = panel_get_row(panel, label);
        add_published(panel, pow(found->published.value, power), row);
        add_measured(panel, found,
                     (chart_point){pow(found->measured.value, power), row, fmin(ends[0], ends[1]),
                                   fmax(ends[0], ends[1])});
    }
    write_figure(page, figure,
                 "The sources timed other code on other CPUs, so only the side of 1 is judged. The "
                 "bars are 95% intervals, from single calls, at the number of keys shown.");
}

void write_claim_figures(html_page *page, const GPtrArray *findings, const char *conditions) {
    add_rates(page, findings, conditions);
    add_deviations(page, findings, conditions);
    add_differences(page, findings, conditions);
    add_matching_sizes(page, findings, conditions);
    add_time_ratios(page, findings, conditions);
}
