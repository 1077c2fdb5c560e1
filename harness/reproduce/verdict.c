#include "harness/reproduce/claim.h"

const char *const verdict_names[] = {
    [VERDICT_REPRODUCED] = "reproduced", [VERDICT_DIFFERS] = "differs",
    [VERDICT_SAME_ORDER] = "same-order", [VERDICT_INCONCLUSIVE] = "inconclusive",
    [VERDICT_INPUT] = "input",           [VERDICT_NOT_RUN] = "not-run",
};

double get_tolerance(published_figure published, estimate measured) {
    double half_width = published.value > measured.value ? measured.high - measured.value
                                                         : measured.value - measured.low;
    /* The last term keeps a value exactly on the edge of its rounding inside it. */
    return published.rounding + hypot(half_width, published.sampling_error) +
           (published.value * 1e-12);
}

static verdict choose_verdict(bool passed, bool fails) {
    if (passed) {
        return VERDICT_REPRODUCED;
    }
    return fails ? VERDICT_DIFFERS : VERDICT_INCONCLUSIVE;
}

static verdict judge_equal(published_figure published, estimate measured) {
    double distance = fabs(measured.value - published.value);
    double max_half_width =
        published.relation == RELATION_WHOLE ? 0 : MAX_HALF_WIDTH * published.value;
    bool is_precise = measured.high - measured.value <= max_half_width &&
                      measured.value - measured.low <= max_half_width;
    double allowed = get_tolerance(published, measured);
    return choose_verdict(is_precise && distance <= allowed, distance > allowed);
}

/* Each comparison with NaN is false, so a measurement without a value is inconclusive. */
verdict judge_measurement(published_figure published, estimate measured) {
    double max = published.value + published.rounding;
    double min = published.value - published.rounding;
    switch (published.relation) {
    case RELATION_AT_MOST:
        return choose_verdict(measured.high <= max, measured.low > max);
    case RELATION_AT_LEAST:
        return choose_verdict(measured.low >= min, measured.high < min);
    case RELATION_ORDER:
        if (isnan(measured.value) || !is_ratio_significant(measured)) {
            return VERDICT_INCONCLUSIVE;
        }
        return (measured.value > 1) == (published.value > 1) ? VERDICT_SAME_ORDER : VERDICT_DIFFERS;
    default:
        return judge_equal(published, measured);
    }
}
