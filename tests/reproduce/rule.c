#include "harness/reproduce/claim.h"
#include "tests/support/unit.h"

#include <gsl/gsl_cdf.h>

static estimate make_interval(double value, double fraction) {
    return (estimate){value, value * (1 - fraction), value * (1 + fraction)};
}

static void constants_agree(void **) {
    assert_near(gsl_cdf_ugaussian_Qinv((1 - CLAIM_CONFIDENCE) / 2), CLAIM_SIGMAS, 0.001);
}

static void allows_rounding_and_both_errors(void **) {
    published_figure figure = {RELATION_EQUAL, 100, .rounding = 0.5, .sampling_error = 4};
    assert_int_equal(judge_measurement(figure, (estimate){105.4, 102.4, 108.4}),
                     VERDICT_REPRODUCED);
    assert_int_equal(judge_measurement(figure, (estimate){105.6, 102.6, 108.6}), VERDICT_DIFFERS);
    assert_int_equal(judge_measurement(figure, (estimate){94.4, 91.4, 97.4}), VERDICT_DIFFERS);
}

static void never_passes_a_figure_a_tenth_off(void **) {
    for (int step = 0; step < 100; step++) {
        estimate measured = make_interval(1, step * 0.005);
        assert_int_not_equal(judge_measurement((published_figure){.value = 1.1}, measured),
                             VERDICT_REPRODUCED);
        assert_int_not_equal(judge_measurement((published_figure){.value = 0.9}, measured),
                             VERDICT_REPRODUCED);
    }
}

static void imprecise_measurement_is_inconclusive(void **) {
    assert_int_equal(judge_measurement((published_figure){.value = 1}, make_interval(1, 0.05)),
                     VERDICT_INCONCLUSIVE);
    assert_int_equal(judge_measurement((published_figure){.value = 1e-9}, (estimate){0, 0, 1e-8}),
                     VERDICT_INCONCLUSIVE);
    assert_int_equal(
        judge_measurement((published_figure){RELATION_WHOLE, 40}, (estimate){40, 39, 40}),
        VERDICT_INCONCLUSIVE);
    for (relation kind = RELATION_EQUAL; kind <= RELATION_ORDER; kind++) {
        assert_int_equal(judge_measurement((published_figure){kind, 2}, make_interval(NAN, 0)),
                         VERDICT_INCONCLUSIVE);
    }
}

static void needs_the_whole_interval_within_a_bound(void **) {
    published_figure at_most = {RELATION_AT_MOST, 1};
    assert_int_equal(judge_measurement(at_most, make_interval(0.5, 0.9)), VERDICT_REPRODUCED);
    assert_int_equal(judge_measurement(at_most, make_interval(0.99, 0.02)), VERDICT_INCONCLUSIVE);
    assert_int_equal(judge_measurement(at_most, make_interval(1.1, 0.02)), VERDICT_DIFFERS);
    assert_int_equal(
        judge_measurement((published_figure){RELATION_AT_LEAST, 1}, make_interval(1.1, 0.02)),
        VERDICT_REPRODUCED);
}

static void judges_times_by_order(void **) {
    published_figure faster = {RELATION_ORDER, 6};
    assert_int_equal(judge_measurement(faster, make_interval(1.5, 0.1)), VERDICT_SAME_ORDER);
    assert_int_equal(judge_measurement(faster, make_interval(1.05, 0.1)), VERDICT_INCONCLUSIVE);
    assert_int_equal(judge_measurement(faster, make_interval(0.7, 0.1)), VERDICT_DIFFERS);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(constants_agree),
        cmocka_unit_test(allows_rounding_and_both_errors),
        cmocka_unit_test(never_passes_a_figure_a_tenth_off),
        cmocka_unit_test(imprecise_measurement_is_inconclusive),
        cmocka_unit_test(needs_the_whole_interval_within_a_bound),
        cmocka_unit_test(judges_times_by_order),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
