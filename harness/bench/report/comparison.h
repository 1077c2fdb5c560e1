/* Ratios between timed cases of one run and machine. */
#pragma once

#include "harness/bench/report/view.h"

typedef enum comparison_id : int {
    VERSUS_NONE,
    VERSUS_BOOST_FRONT,
    VERSUS_BOOST,
    VERSUS_BOOST_SINGLE,
    VERSUS_LIBBLOOM,
    VERSUS_ONE_THREAD,
    VERSUS_MEMORY_BASELINE,
    VERSUS_CLASSIC,
    VERSUS_OWN_LOOKUP,
    VERSUS_SINGLE_CALLS,
    VERSUS_COUNT,
} comparison_id;

typedef struct comparison {
    const char *name;             /* in JSON and in the summary */
    const char *title;            /* of its table */
    const char *baseline_pattern; /* a glob of labels; null for another workload of the subject */
    bool is_speedup; /* the reference's time over the subject's; otherwise a cost, the inverse */
} comparison;

extern const comparison comparisons[VERSUS_COUNT];

typedef struct case_ratio {
    const benchmark_case *subject;
    const benchmark_case *reference; /* null if the run has none; then the ratio is NaN */
    estimate ratio;                  /* with its 95% interval */
} case_ratio;

/* For VERSUS_BOOST_FRONT, `subject` is a case of Boost's, and becomes the ratio's reference. */
case_ratio compare_case(const run_view *view, const benchmark_case *subject, comparison_id id);

/* Why the case's threads do not each have a core, or "". */
const char *get_thread_caveat(const run_view *view, const benchmark_case *item);

/* The ratios of one comparison for one filter, or for all, under one machine, ISA and key type. */
typedef struct ratio_summary {
    comparison_id id;
    const char *title;
    bool is_total;  /* it covers the summaries that follow it */
    GArray *ratios; /* of case_ratio; not empty */
    estimate mean;  /* geometric */
    case_ratio worst;
} ratio_summary;

GArray *summarize_ratios(const run_view *view);
