/* Passes over many filters with one fixture's plan, each with other keys. One filter is one
 * operation. */
#pragma once

#include "harness/measure/pass.h"

constexpr size_t FILTER_SET_SIZE = 100;

/* Set the first field. */
typedef struct filter_set {
    const fixture *target;
    GPtrArray *filters;    /* of OP_MULTI_LOOKUP, kept from pass to pass */
    double overhead_bytes; /* the heap memory of each of those beyond its bl_bytes(), or NaN */
    uint64_t pass_count;
} filter_set;

void filter_set_clear(filter_set *self);

/* Takes OP_CREATE, OP_BUILD or OP_MULTI_LOOKUP. */
[[nodiscard]] bl_status run_filter_set_pass(filter_set *self, workload work, pass_totals *totals);
