/* Estimates with their uncertainty. `samples` are arrays of sample. */
#pragma once

#include "harness/measure/sample.h"

#include <math.h>

constexpr double DEFAULT_CONFIDENCE = 0.95;
/* The placement of code and tables in memory moves a time by this fraction from run to run. */
constexpr double PLACEMENT_NOISE = 0.03;

typedef struct estimate {
    double value, low, high;
} estimate;

constexpr estimate UNKNOWN_ESTIMATE = {NAN, NAN, NAN};

static inline estimate make_exact_estimate(double value) {
    return (estimate){value, value, value};
}

/* The median, between the quartiles. */
estimate estimate_median(const double *values, size_t count);

static inline double get_ns_per_key(const sample *timed) {
    return 1e9 * timed->seconds / (double)timed->operations;
}

/* A new array without the descheduled samples. It is empty unless three remain, or all. */
GArray *select_valid_samples(const GArray *samples);

/* The median ns per key of the valid samples, between their quartiles. */
estimate estimate_time(const GArray *samples);

/* a's time per key over b's, from their valid samples. If `same_rounds`, sample i of each ran in
 * the same round, and the ratio is taken round by round so that drift cancels. Too few samples give
 * an interval from 0 to infinity. */
estimate estimate_time_ratio(const GArray *a, const GArray *b, bool same_rounds, double confidence);

/* False means "no difference": the interval reaches to within PLACEMENT_NOISE of 1. */
bool is_ratio_significant(estimate ratio);

/* With its Clopper-Pearson interval. With no hits, `high` is the one-sided bound: 3 / trials at
 * 95%.
 */
estimate estimate_proportion(double hits, double trials, double confidence);

/* The pooled FPR of filters with `key_count` keys. The interval covers the sampling of probes and
 * the variation between seeds. A value of 0 is only an upper bound: print and draw `high`. */
estimate estimate_fpr(const GArray *samples, uint64_t key_count, double confidence);

/* 1 if the FPR is above the expected one by more than chance explains, -1 if below, otherwise 0.
 * The tolerance is capped, so that erratic filters cannot pass by widening their own interval. */
int compare_fpr(const GArray *samples, uint64_t key_count, double expected_fpr, double confidence);
