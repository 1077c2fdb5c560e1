/* A filter under test, with the keys that belong in it. Static filters have the same interface. */
#pragma once

#include "harness/measure/sample.h"
#include "harness/util/system.h"
#include "harness/workload/keys.h"
#include "harness/workload/workload.h"

typedef struct fixture {
    bl_config config; /* its strings outlive the fixture */
    key_source source;
    key_range members;
    bl_info info;             /* a growing filter is described as it is with all members */
    bl_filter *filter;        /* null until it is first needed */
    uint64_t added_count;     /* the filter holds this many of the first members */
    interval_cost build_cost; /* of a static filter's last build, without generating its keys */

    bool measures_memory;    /* set it to have the first fill set the next three */
    uint64_t resident_bytes; /* as in sample */
    double allocator_bytes, peak_bytes;
    double accepted_keys, refusal_fill; /* as in sample, of the last untimed fill that failed */
} fixture;

/* Plans a filter for the source's first `key_count` keys, and allocates nothing. On failure,
 * bl_last_error() has the cause. */
[[nodiscard]] bl_status fixture_init(fixture *self, bl_config config, key_source source,
                                     uint64_t key_count);

/* Frees the filter. The fixture can be filled again. */
void fixture_release(fixture *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(fixture, fixture_release)

/* Leaves `filter` holding every member, whatever it held before. */
[[nodiscard]] bl_status fixture_fill(fixture *self);

/* Adds members, in order, until `added_count` is `key_count`. Not for a static filter. */
[[nodiscard]] bl_status fixture_add_members(fixture *self, uint64_t key_count);

/* The added keys that the filter must report: all of them, unless it is one that forgets. */
key_range fixture_get_present_keys(const fixture *self);
key_range fixture_get_absent_keys(const fixture *self);

/* Leaves `filter` empty, with its pages already touched. A static filter is released. */
[[nodiscard]] bl_status fixture_clear(fixture *self);

/* A sample with the fields that need no measurement. */
sample fixture_make_sample(const fixture *self);

/* How many keys of the range the filter reports as present. */
uint64_t fixture_count_positives(const fixture *self, key_range range);

/* Looks up every present key or, if they exceed `max_count`, about that many at even strides. Adds
 * to the sample's `checked` and `false_negatives`. */
void fixture_check_members(const fixture *self, uint64_t max_count, sample *counts);
