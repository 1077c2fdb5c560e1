/* Times workloads on several filters in interleaved repetitions. */
#pragma once

#include "harness/measure/fixture.h"

typedef struct timing_budget {
    uint64_t repetitions;
    double min_seconds; /* of timed work in one repetition */
    uint64_t
        max_fill_keys; /* adds or removes get fewer repetitions to stay near this; 0: no limit */
} timing_budget;

/* One workload on one fixture. Several timings may share a fixture. */
typedef struct timing {
    fixture *fixture;
    workload work;
    GArray *samples; /* empty; receives one for each repetition */
    /* If not 0, the key count that decides the repetitions, so that a baseline with more keys than
     * its subject still gets as many. */
    uint64_t nominal_key_count;
    /* If not 0, only this many adds or removes are timed in a repetition: the adds that complete
     * the fill, or the first removes from the full filter. */
    uint64_t step_keys;
    bl_status status; /* result: why the filter could not be created or filled */
} timing;

/* Runs adds, then lookups, then removes. Within each, the timings alternate, so that drift in the
 * machine's speed affects all equally; all filters are in memory together. Only the library's calls
 * are timed. Passes that lost the CPU are discarded, and a repetition with too many is run again.
 * `on_repetition`, which may be null, is called before each. */
void time_interleaved(timing *timings, size_t count, timing_budget budget,
                      void (*on_repetition)(const timing *next));

/* From this many keys a fill takes seconds, so the filter is filled once, in chunks that are spread
 * over the repetitions. A static filter is built once. */
constexpr uint64_t CHUNKED_FILL_KEYS = 100'000'000;

/* Also true for fewer keys in a table that is as large. */
bool uses_chunked_fill(const fixture *target);

/* The part of a chunked fill that a workload gets, relative to the others. Single calls are slow.
 */
static inline uint64_t get_fill_weight(workload work) {
    return work.batch == SINGLE_CALLS ? 1 : 7;
}

/* Repetitions of adds or removes that each cost a whole fill. */
uint64_t count_fill_repetitions(timing_budget budget, uint64_t key_count);
