/* A pass is one timed interval: keys are generated, the calls are timed, and the answers are
 * checked. Its keys fit in the cache, and its duration is far above the cost of the clock. */
#pragma once

#include "harness/measure/fixture.h"

typedef struct pass_totals {
    sample checks; /* `checked` and `false_negatives` */
    bool refused;  /* an add failed */
    /* Passes that kept the CPU, with their wall time, and the others, with their CPU time. */
    struct {
        uint64_t operations;
        double seconds;
        event_counts events;
    } valid, descheduled;
    latency_histogram latencies; /* of all passes that time each call */
} pass_totals;

/* Adds a pass to one of the two totals. */
void record_pass(pass_totals *totals, uint64_t operations, interval_cost cost);

typedef struct pass_runner pass_runner;

/* Runners with different seeds draw different lookups. Results accumulate in `totals`. */
pass_runner *pass_runner_new(fixture *target, workload work, uint64_t seed, pass_totals *totals);
void pass_runner_free(pass_runner *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(pass_runner, pass_runner_free)

/* Looks up new random keys, and returns their count over all threads. */
uint64_t run_lookup_pass(pass_runner *self);
/* Looks up all queries of the fixture's source in order; a short list several times. */
void run_replay_passes(pass_runner *self);
/* Adds or removes the keys, in as many passes as needed. A refused remove is a false negative. */
void run_update_passes(pass_runner *self, key_range keys);
