/* Passes of OP_MIXED: single adds, lookups and removes in random order.
 *
 * The filter holds 90% to 100% of the fixture's members, as a queue: a remove takes the oldest key,
 * and an add takes the member that has been absent longest. If adds and removes are unequal, the
 * filter is filled again, untimed, whenever it would leave that range. */
#pragma once

#include "harness/measure/pass.h"

/* Set the first four fields. Release the fixture afterwards, as its keys are no longer a prefix. */
typedef struct mixed_state {
    fixture *target;
    workload work;
    uint64_t seed;
    pass_totals *totals;
    bool is_filled;
    uint64_t oldest, key_count; /* the filter's keys, as offsets into the members, which wrap */
    double add_credit;          /* spreads the adds evenly among the updates */
    uint64_t pass_count;
} mixed_state;

[[nodiscard]] bl_status run_mixed_pass(mixed_state *self);
