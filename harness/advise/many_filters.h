/* Lookups of each key in many filters. */
#pragma once

#include "harness/measure/timing.h"

/* Looks every key up in every filter, and returns the count of positives. With SINGLE_CALLS, one
 * call takes a key through all filters; otherwise each batch goes through one filter at a time. */
uint64_t count_positives_in_filters(bl_filter *const *filters, size_t filter_count, uint64_t batch,
                                    bl_keys keys);

/* As time_interleaved, for an array of lookup timings. Each fixture is joined by others like it,
 * with other keys. An operation is one key in one filter, and so is a hit. */
void time_lookups_in_filters(GArray *timings, size_t filter_count, uint64_t repetitions);
