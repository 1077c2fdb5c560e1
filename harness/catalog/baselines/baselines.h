/* What filters are compared with: a hash set, other libraries' filters, and the memory baseline. */
#pragma once

#include <bloomlab/variant.h>
#include <glib.h>

/* A hash set that stores its keys, and so has no false positives. */
extern const bl_variant exact_variant;

/* The other baselines in this build, then null. */
const bl_variant *get_baseline_variant(size_t index);

/* Fatal, with how to get them, unless the build has Boost.Bloom and libbloom. */
void require_all_baselines(void);

/* The memory baseline ("floor") only hashes a key and touches cache lines, so it has no FPR and no
 * false negatives. */
bool is_memory_baseline(const bl_variant *variant);

/* The strings are interned. */
typedef struct baseline_config {
    const char *label; /* the spec without the parameters that depend on size or target FPR */
    bl_config config;  /* with the subject's capacity, bits and seed */
    bool takes_strings;
    bool measures_fpr; /* false where another baseline has the same table */
} baseline_config;

/* An array of baseline_config: those that this build can create at the subject's size.
 *   classic, blocked, simd        Boost's matching layout, with calls=bulk and calls=loop
 *   classic                       libbloom
 *   counting                      classic, with the same bytes and k, and four times the capacity
 *   a fixed count of cache lines  the memory baseline with that count */
GArray *list_baselines(const bl_info *subject);
