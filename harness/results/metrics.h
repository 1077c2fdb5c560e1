/* The figures that tables, plots and JSON derive from a benchmark case. */
#pragma once

#include "harness/results/case.h"
#include "harness/results/statistics.h"

typedef enum metric_id : int {
    METRIC_NONE,
    METRIC_NS_PER_KEY,
    METRIC_KEYS_PER_SECOND,
    METRIC_FPR,
    METRIC_MODEL_FPR,
    METRIC_TEXTBOOK_FPR,
    METRIC_BYTES,
    METRIC_RESIDENT_BYTES,
    METRIC_BITS_PER_KEY,
    METRIC_RESIDENT_BITS_PER_KEY,
    METRIC_LOAD, /* keys / capacity */
    METRIC_P50_NS,
    METRIC_P99_NS,
    METRIC_P999_NS,
    METRIC_TIMER_NS,
    METRIC_PEAK_BITS_PER_KEY,
    METRIC_OVERHEAD_BYTES,
    METRIC_CYCLES, /* per key, as are the next three; in the order of counter_id */
    METRIC_INSTRUCTIONS,
    METRIC_CACHE_MISSES,
    METRIC_BRANCH_MISSES,
    METRIC_COUNT,
} metric_id;

/* The JSON field of each. */
extern const char *const metric_names[METRIC_COUNT];

/* Times and events are medians between their quartiles, and the FPR has its 95% interval. NaN if
 * the case is null or does not measure the metric. */
estimate case_get_metric(const benchmark_case *self, metric_id id);

/* compare_fpr() for an accuracy case, at a confidence at which a run of hundreds of correct cases
 * seldom raises an alarm. */
int case_compare_fpr(const benchmark_case *self, double expected_fpr);
