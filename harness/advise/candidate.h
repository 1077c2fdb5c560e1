/* One filter of one size, and what a lookup through it costs. Lists are GArrays of candidate. */
#pragma once

#include "harness/advise/scenario.h"
#include "harness/catalog/catalog.h"

/* Costs within this fraction of the lowest count as equal, and the smallest filter among them wins.
 */
constexpr double COST_TOLERANCE = 0.01;

/* Nanoseconds per key. */
typedef struct key_time {
    double lookup;
    double add; /* with the key's part of the allocation and, if the set needs it, its removal */
} key_time;

typedef struct candidate {
    const catalog_entry *entry; /* null for no filter */
    const char *spec;           /* interned, with every parameter */
    const char *layout;         /* interned: the spec that it was searched under, if by a model */
    const char *tuning; /* interned: `spec` without the parameters that follow from the size */
    double target;      /* the bl_config.fpr that creates it; 0 until it is needed */
    uint64_t keys;
    double bytes; /* with `keys` keys, as is the FPR; a growing filter has grown to them */
    double fpr;
    double target_bound; /* the FPR that it guarantees, which a growing filter approaches later */
    bool modelled;       /* otherwise bytes and FPR are measured */
    bool can_add, can_remove, can_grow, forgets;
    double lines_absent, lines_present;

    key_time time;
    key_time noise;       /* how far another timing may differ */
    key_time descheduled; /* the part of `time` that a busy machine left approximate */
    uint64_t timed_keys;  /* 0 if `time` is only an estimate */
} candidate;

#define CANDIDATE(list, i) (&g_array_index(list, candidate, i))

candidate make_no_filter_candidate(uint64_t keys);
/* `size` has the capacity and a target or a size. False if the spec cannot be planned so. */
bool candidate_plan(const char *spec, bl_config size, candidate *out);
/* Sets `target`, to three digits, and plans again, so that what is timed is what users paste. */
bool candidate_round_target(candidate *self, const scenario *needs);
/* The config of a candidate that has a target, for this many keys. */
bl_config candidate_get_config(const candidate *self, uint64_t keys);

const char *candidate_get_name(const candidate *self); /* the variant's, or "none" */
double candidate_get_bits_per_key(const candidate *self);
/* To three significant digits. */
double round_up(double value);

typedef enum constraint : int {
    CONSTRAINT_NONE,
    CONSTRAINT_RETENTION,
    CONSTRAINT_REMOVES,
    CONSTRAINT_GROWTH,
    CONSTRAINT_ADDS,
    CONSTRAINT_FPR,
    CONSTRAINT_MEMORY,
} constraint;

/* The first violated one, in the order above. */
constraint candidate_find_violation(const candidate *self, const scenario *needs);

/* Nanoseconds per lookup. */
typedef struct cost {
    double filter, build, sending, hits, false_positives;
    double total;
    double noise;
} cost;

cost candidate_get_cost(const candidate *self, const scenario *needs);
/* The fraction of all lookups that the filter answers by itself. */
double candidate_get_saved_fraction(const candidate *self, const scenario *needs);
/* The fraction of its positives that are false; NaN if it has none. */
double candidate_get_false_fraction(const candidate *self, const scenario *needs);

/* Best first: by size within `tolerance` of the lowest cost, and by cost after that. */
void candidates_sort(GArray *list, const scenario *needs, double tolerance);
/* The one that would be first. The list is not empty. */
const candidate *candidates_find_best(const GArray *list, const scenario *needs, double tolerance);
