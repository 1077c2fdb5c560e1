/* The calls that are made on a filter. Needs only libc. */
#pragma once

#include <stdint.h>

typedef enum operation : int {
    OP_ACCURACY, /* not timed: FPR, false negatives and memory */
    OP_ADD,      /* from empty to full; for a static filter, its build */
    OP_LOOKUP,
    OP_REMOVE, /* from full to empty */
    OP_CONCURRENT_ADD,
    OP_CONCURRENT_LOOKUP,
    OP_INLINE_LOOKUP,    /* single lookups of integers through <bloomlab/inline.h> */
    OP_DEPENDENT_LOOKUP, /* single lookups, each of which waits for the previous answer */
    OP_TIMED_ADD,        /* single calls with the clock read around each, as are the next two */
    OP_TIMED_LOOKUP,
    OP_TIMED_REMOVE,
    OP_MIXED,  /* single adds, lookups and removes in random order */
    OP_REPLAY, /* the lookups of a query file, in its order */
    OP_CREATE, /* an empty filter from a plan; this and the next two count filters, not keys */
    OP_BUILD,  /* a filter with all of its keys */
    OP_MULTI_LOOKUP, /* one absent key in many filters */
    OP_COUNT,
} operation;

/* The operation whose calls a timed or replayed one makes; any other is its own. */
static inline operation get_base_operation(operation kind) {
    if (kind == OP_TIMED_ADD) {
        return OP_ADD;
    }
    if (kind == OP_TIMED_REMOVE) {
        return OP_REMOVE;
    }
    return kind == OP_TIMED_LOOKUP || kind == OP_REPLAY ? OP_LOOKUP : kind;
}

/* Whether it only looks keys up in one filter. */
static inline bool is_lookup(operation kind) {
    return get_base_operation(kind) == OP_LOOKUP || kind == OP_CONCURRENT_LOOKUP ||
           kind == OP_INLINE_LOOKUP || kind == OP_DEPENDENT_LOOKUP;
}

/* Whether it draws lookups at random, by `hit_rate` and `zipf`. */
static inline bool draws_lookups(operation kind) {
    return (is_lookup(kind) && kind != OP_REPLAY) || kind == OP_MIXED;
}

static inline bool times_each_call(operation kind) {
    return kind == OP_TIMED_ADD || kind == OP_TIMED_LOOKUP || kind == OP_TIMED_REMOVE;
}

static inline bool uses_filter_set(operation kind) {
    return kind == OP_CREATE || kind == OP_BUILD || kind == OP_MULTI_LOOKUP;
}

constexpr uint64_t SINGLE_CALLS = 0; /* the one-key functions, as opposed to a batch of one */
constexpr uint64_t FULL_BATCH = 4096;
constexpr uint64_t MIN_BULK_BATCH = 1'000'000; /* from this size, adds go through bl_add_bulk */

/* All zero for OP_ACCURACY. */
typedef struct workload {
    operation operation;
    double hit_rate;  /* lookups: the fraction of keys that were added */
    uint64_t batch;   /* keys per call, or SINGLE_CALLS */
    uint64_t threads; /* 0: the calling thread; from 1: that many workers, timed by wall clock */
    double zipf;      /* lookups: the exponent of the keys' popularity; 0 for uniform */
    double add_fraction, remove_fraction; /* of the calls of OP_MIXED; the rest are lookups */
} workload;
