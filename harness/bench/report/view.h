/* A run, sorted and indexed for tables and plots. */
#pragma once

#include "harness/plot/page.h"
#include "harness/results/metrics.h"
#include "harness/results/run.h"

typedef struct run_view {
    const run *results;
    GPtrArray *cases;   /* by label; without failed filters, and cases that are full or declined */
    GHashTable *index;  /* a multimap from a config to its cases and their baselines' */
    GHashTable *styles; /* a style map */
} run_view;

run_view *view_new(const run *results);
void view_free(run_view *view);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(run_view, view_free)

typedef bool case_predicate(const benchmark_case *item);

/* A new array. EXPERIMENT_COUNT stands for all experiments, and a null predicate for all cases. */
GPtrArray *view_select_cases(const run_view *view, experiment id, case_predicate *predicate);

/* The config's case on each machine, and its baselines' cases. The array may be empty. */
const GPtrArray *view_get_family(const run_view *view, case_config config);

/* The case with that config, from the machine of `item` if it is timed; or null. */
const benchmark_case *view_find_case(const run_view *view, const benchmark_case *item,
                                     case_config config);
/* The same for the config of `item` with another workload; (workload){} gives its accuracy case. */
const benchmark_case *view_find_workload(const run_view *view, const benchmark_case *item,
                                         workload work);

/* The same for the workload of `column`; null if only one of the two cases is a construction. */
const benchmark_case *view_find_column_case(const run_view *view, const benchmark_case *item,
                                            const benchmark_case *column);

const machine *view_get_machine(const run_view *view, const benchmark_case *item);

/* The measured FPR of the case's filter or, if there is none or it is 0, its model's. May be NaN.
 */
double view_get_fpr(const run_view *view, const benchmark_case *item);

static inline bool case_is_accuracy(const benchmark_case *item) {
    return !case_is_timed(item);
}

/* Whether too few repetitions of a timed case kept the CPU for it to have a time. */
bool case_is_descheduled(const benchmark_case *item);
/* Whether the measured FPR is above the target by more than chance explains. */
bool case_misses_target(const benchmark_case *accuracy);

/* The fraction by which the calibration time varied among these cases of one machine; 0 if that is
 * under 10%. Only interleaved cases share the machine's state, so drift bends a curve over sizes.
 */
double measure_speed_drift(const GPtrArray *timed);

/* A facet is one condition of a measurement. Cases are drawn or listed together only by naming the
 * facets in which they may differ, so a figure cannot mix sizes, ISAs or machines by accident. The
 * order is from the outermost grouping to the innermost. */
typedef enum facet_set : unsigned {
    FACET_MACHINE = 1U << 0U, /* of a timed case */
    FACET_ISA = 1U << 1U,
    FACET_KEY_KIND = 1U << 2U,
    FACET_CAPACITY = 1U << 3U,
    FACET_TARGET = 1U << 4U,
    FACET_LOAD = 1U << 5U, /* keys / capacity */
    FACET_K = 1U << 6U,    /* where k is swept */
    FACET_ZIPF = 1U << 7U,
    FACET_RANGE = 1U << 8U,  /* the value that a label's range takes */
    FACET_FAMILY = 1U << 9U, /* the label or, for a baseline, its subject's */
    FACET_THREADS = 1U << 10U,
    FACET_BATCH = 1U << 11U,
    FACET_OPERATION = 1U << 12U, /* a static filter's construction counts as one of its own */
    FACET_MIX = 1U << 13U,
    FACET_HIT_RATE = 1U << 14U,

    FACETS_WORKLOAD = FACET_THREADS | FACET_BATCH | FACET_OPERATION | FACET_MIX | FACET_HIT_RATE,
    FACETS_ALL = (FACET_HIT_RATE << 1U) - 1,
    FACETS_CONDITIONS = FACETS_ALL & ~FACETS_WORKLOAD & ~FACET_FAMILY,
} facet_set;

const char *get_family_label(const benchmark_case *item);
/* For one facet other than FACET_ISA and FACET_FAMILY. */
double get_facet_value(const benchmark_case *item, facet_set facet);

bool have_same_facets(const benchmark_case *a, const benchmark_case *b, facet_set facets);
facet_set find_differing_facets(const GPtrArray *cases);

/* Splits the cases into arrays that agree in these facets. The arrays are ordered by the facets'
 * values, and each keeps the order of its cases. */
GPtrArray *group_cases(const GPtrArray *cases, facet_set facets);

/* The overview's timed cases, which have a machine, or else its accuracy cases; by conditions. */
GPtrArray *group_overview_cases(const run_view *view);

/* Such as "lookup, 50% hits, 1M keys". It is interned, and may be empty. */
const char *describe_facets(const run_view *view, const benchmark_case *item, facet_set facets);
