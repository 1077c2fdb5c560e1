#include "harness/results/statistics.h"
#include "tests/support/unit.h"

#include <gsl/gsl_randist.h>

static void median_lies_between_quartiles(void **) {
    estimate middle = estimate_median((double[]){9, 1, 100, 3, 5}, 5);
    assert_near(middle.value, 5, 0);
    assert_near(middle.low, 3, 0);
    assert_near(middle.high, 9, 0);
}

/* The defining property: at each limit, a count this extreme has a chance of 2.5%. */
static double compute_binomial_cdf(unsigned hits, double trials, double rate) {
    double term = exp(trials * log1p(-rate));
    double sum = term;
    for (unsigned i = 0; i < hits; i++) {
        term *= (trials - i) / (i + 1) * rate / (1 - rate);
        sum += term;
    }
    return sum;
}

static void proportion_is_clopper_pearson(void **) {
    const double trials[] = {60, 1e4, 1e7, 1e11};
    for (size_t i = 0; i < G_N_ELEMENTS(trials); i++) {
        for (unsigned hits = 1; hits < 50; hits *= 7) {
            estimate rate = estimate_proportion(hits, trials[i], 0.95);
            assert_near(compute_binomial_cdf(hits, trials[i], rate.high), 0.025, 1e-5);
            assert_near(compute_binomial_cdf(hits - 1, trials[i], rate.low), 0.975, 1e-5);
        }
    }
    estimate half = estimate_proportion(5e8, 1e9, 0.95);
    assert_near(half.high - 0.5, 1.96 * 0.5 / sqrt(1e9), 1e-8);
    estimate nearly_all = estimate_proportion(1e7 - 3, 1e7, 0.95);
    assert_near(1 - nearly_all.low, estimate_proportion(3, 1e7, 0.95).high, 2e-9);
}

static void no_hits_is_an_upper_bound(void **) {
    estimate rate = estimate_proportion(0, 1e6, 0.95);
    assert_near(rate.value, 0, 0);
    assert_near(rate.high, 3e-6, 1e-8);
}

/* Filters whose own FPRs vary by 10% around `mean`, far more than their probes' 1% error. */
static GArray *draw_varying_filters(gsl_rng *random, double mean, bool has_table_fpr) {
    constexpr unsigned probes = 1'000'000;
    GArray *samples = NEW_ARRAY(sample);
    for (int seed = 0; seed < 16; seed++) {
        double fpr = mean * (1 + gsl_ran_gaussian(random, 0.1));
        sample counts = {.probes = probes,
                         .false_positives = gsl_ran_binomial(random, fpr, probes),
                         .table_fpr = has_table_fpr ? fpr : NAN};
        g_array_append_val(samples, counts);
    }
    return samples;
}

static void interval_covers_seed_variation(void **) {
    gsl_rng *random = gsl_rng_alloc(gsl_rng_mt19937);
    for (int has_table_fpr = 0; has_table_fpr < 2; has_table_fpr++) {
        constexpr int trials = 400;
        int covered = 0;
        int alarms = 0;
        int detected = 0;
        for (int i = 0; i < trials; i++) {
            g_autoptr(GArray) correct = draw_varying_filters(random, 0.01, has_table_fpr);
            g_autoptr(GArray) wrong = draw_varying_filters(random, 0.013, has_table_fpr);
            estimate fpr = estimate_fpr(correct, 100, 0.95);
            covered += fpr.low <= 0.01 && 0.01 <= fpr.high;
            alarms += compare_fpr(correct, 100, 0.01, 0.9999) != 0;
            detected += compare_fpr(wrong, 100, 0.01, 0.9999) > 0;
        }
        /* 95% of 400 is 380, give or take 4.4. The probes' interval alone would cover about 60. */
        assert_in_range(covered, 366, 394);
        assert_in_range(alarms, 0, 1);
        assert_in_range(detected, 380, trials);
    }
    gsl_rng_free(random);
}

/* A negative time is a descheduled repetition. */
static GArray *make_timings(const double *times, size_t count) {
    GArray *samples = NEW_ARRAY(sample);
    for (size_t i = 0; i < count; i++) {
        sample timed = {.status = times[i] < 0 ? SAMPLE_DESCHEDULED : SAMPLE_OK,
                        .operations = 1,
                        .seconds = 1e-9 * fabs(times[i])};
        g_array_append_val(samples, timed);
    }
    return samples;
}

static estimate compute_ratio(const double *a, const double *b, size_t count, bool same_rounds) {
    g_autoptr(GArray) a_samples = make_timings(a, count);
    g_autoptr(GArray) b_samples = make_timings(b, count);
    return estimate_time_ratio(a_samples, b_samples, same_rounds, 0.95);
}

static int count_differences(double slowdown) {
    constexpr size_t repetitions = 7;
    gsl_rng *random = gsl_rng_alloc(gsl_rng_mt19937);
    int differences = 0;
    for (int trial = 0; trial < 1000; trial++) {
        double a[repetitions];
        double b[repetitions];
        for (size_t i = 0; i < repetitions; i++) {
            a[i] = slowdown * gsl_ran_lognormal(random, 0, 0.05);
            b[i] = gsl_ran_lognormal(random, 0, 0.05);
        }
        differences += is_ratio_significant(compute_ratio(a, b, repetitions, false));
    }
    gsl_rng_free(random);
    return differences;
}

static void noise_is_no_difference(void **) {
    assert_in_range(count_differences(1), 0, 50);
    assert_in_range(count_differences(1.2), 950, 1000);
    assert_false(is_ratio_significant(compute_ratio((double[]){9}, (double[]){1}, 1, false)));
}

/* The machine's speed varies between rounds far more than the filters differ. */
static void pairing_cancels_drift(void **) {
    gsl_rng *random = gsl_rng_alloc(gsl_rng_mt19937);
    for (size_t rounds = 5; rounds <= 11; rounds += 2) {
        int covered = 0;
        int detected = 0;
        for (int trial = 0; trial < 1000; trial++) {
            double slow[11];
            double fast[11];
            for (size_t i = 0; i < rounds; i++) {
                double drift = gsl_ran_lognormal(random, 0, 0.3);
                slow[i] = drift * 1.2 * gsl_ran_lognormal(random, 0, 0.02);
                fast[i] = drift * gsl_ran_lognormal(random, 0, 0.02);
            }
            estimate ratio = compute_ratio(slow, fast, rounds, true);
            covered += ratio.low <= 1.2 && 1.2 <= ratio.high;
            detected += is_ratio_significant(ratio);
        }
        /* 950, give or take 7. */
        assert_in_range(covered, 925, 975);
        assert_in_range(detected, 950, 1000);
    }
    gsl_rng_free(random);
}

static void outliers_and_descheduled_rounds_move_no_ratio(void **) {
    const double steady[] = {1, 1, 1, 1, 1};
    estimate ratio = compute_ratio((double[]){2, 2, 50, 2, 2}, steady, 5, true);
    assert_near(ratio.low, 2, 1e-9);
    assert_near(ratio.high, 2, 1e-9);
    assert_near(compute_ratio((double[]){2, -50, 2, -50, 2}, steady, 5, true).high, 2, 1e-9);
    assert_true(isnan(compute_ratio((double[]){2, -50, -2, -50, 2}, steady, 5, true).value));
    assert_false(is_ratio_significant(compute_ratio((double[]){9}, steady, 1, true)));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(median_lies_between_quartiles),
        cmocka_unit_test(proportion_is_clopper_pearson),
        cmocka_unit_test(no_hits_is_an_upper_bound),
        cmocka_unit_test(interval_covers_seed_variation),
        cmocka_unit_test(noise_is_no_difference),
        cmocka_unit_test(pairing_cancels_drift),
        cmocka_unit_test(outliers_and_descheduled_rounds_move_no_ratio),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
