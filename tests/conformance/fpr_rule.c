/* The statistical rule, on counts that GSL draws from known distributions. */
#include "harness/results/statistics.h"
#include "tests/support/unit.h"

#include <gsl/gsl_randist.h>

static constexpr unsigned probe_count = 40'000;
static constexpr unsigned seed_count = 32;

static int compare_counts(const unsigned false_positives[seed_count], double model_fpr) {
    g_autoptr(GArray) samples = NEW_ARRAY(sample);
    for (size_t i = 0; i < seed_count; i++) {
        sample counts = {
            .probes = probe_count, .false_positives = false_positives[i], .table_fpr = NAN};
        g_array_append_val(samples, counts);
    }
    return compare_fpr(samples, 10'000, model_fpr, 1 - 1e-8);
}

/* Each filter's own FPR varies around `true_fpr` by the fraction `variation`. */
static unsigned count_alarms(unsigned trials, double model_fpr, double true_fpr, double variation) {
    gsl_rng *random = gsl_rng_alloc(gsl_rng_mt19937);
    unsigned alarms = 0;
    for (unsigned trial = 0; trial < trials; trial++) {
        unsigned counts[seed_count];
        for (size_t i = 0; i < seed_count; i++) {
            counts[i] = gsl_ran_binomial(
                random, true_fpr * (1 + gsl_ran_gaussian(random, variation)), probe_count);
        }
        alarms += compare_counts(counts, model_fpr) != 0;
    }
    gsl_rng_free(random);
    return alarms;
}

static void raises_no_false_alarm(void **) {
    static const double fprs[] = {0, 1e-9, 1e-6, 1e-5, 1e-3, 0.01, 0.5};
    for (size_t i = 0; i < G_N_ELEMENTS(fprs); i++) {
        assert_int_equal(count_alarms(500, fprs[i], fprs[i], 0.01), 0);
        assert_int_equal(count_alarms(500, fprs[i], fprs[i], 0.1), 0);
    }
}

static void detects_an_error_of_an_eighth(void **) {
    assert_in_range(count_alarms(1000, 0.01, 0.01125, 0.02), 990, 1000);
    assert_in_range(count_alarms(1000, 0.01, 0.00875, 0.02), 990, 1000);
}

/* A tolerance from the sample's own spread would accept each of these. */
static void detects_a_few_erratic_filters(void **) {
    const struct {
        unsigned filter_count, false_positives;
        int expected;
    } cases[] = {{1, probe_count, 1}, {1, 10'000, 1}, {4, 2000, 1}, {10, 0, -1}};
    for (size_t c = 0; c < G_N_ELEMENTS(cases); c++) {
        unsigned counts[seed_count];
        for (size_t i = 0; i < seed_count; i++) {
            counts[i] = i < cases[c].filter_count ? cases[c].false_positives : 400;
        }
        assert_int_equal(compare_counts(counts, 0.01), cases[c].expected);
    }
}

static void detects_one_false_positive_in_an_exact_set(void **) {
    assert_int_equal(compare_counts((unsigned[seed_count]){1}, 0), 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(raises_no_false_alarm),
        cmocka_unit_test(detects_an_error_of_an_eighth),
        cmocka_unit_test(detects_a_few_erratic_filters),
        cmocka_unit_test(detects_one_false_positive_in_an_exact_set),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
