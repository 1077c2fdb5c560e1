/* A sweep is the groups of benchmark cases that answer a request. */
#pragma once

#include "harness/bench/presets.h"
#include "harness/workload/key_file.h"

/* A filter and its cases: any accuracy case first, then the timed ones. */
typedef struct sweep_member {
    fixture fixture;
    GPtrArray *cases;
    bool is_sized_by_trial; /* when its group is measured */
} sweep_member;

typedef struct sweep {
    const char *preset_name;
    timing_budget timing;
    accuracy_budget accuracy;
    key_file *file; /* or null */
    /* Each is an array of sweep_member: filters that are measured together and saved together. */
    GPtrArray *groups;
    GPtrArray *curves; /* as in run.curves */
    GHashTable
        *trial_sizes; /* caches the bits per key that trials found, by interned description */
} sweep;

/* Reads the key file and plans every filter, so that a request which cannot be met is fatal before
 * any long work. */
sweep *sweep_plan(const request *requested);
void sweep_free(sweep *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sweep, sweep_free)

/* Fills the cases with samples and frees the filters. Progress runs from the first fraction of the
 * sweep to the second. */
void measure_group(const sweep *plan, GArray *group, double start_fraction, double end_fraction);

/* Rough estimates from sizes alone. They are the same on every machine, so every shard of a sweep
 * forms the same groups. A filter's bytes include the scratch memory of its build. */
double estimate_filter_bytes(const fixture *filter);
double estimate_group_bytes(const GArray *group);
double estimate_group_seconds(const sweep *plan, const GArray *group);

/* Fatal if a group needs more memory than is available. */
void sweep_require_memory(const sweep *plan);

/* Prints each case from that group on, with its estimated time and memory. */
void sweep_print(const sweep *plan, size_t first_group, bool json);
