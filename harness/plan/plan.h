/* Sizing from the models alone: any two of keys, FPR and memory give the third. */
#pragma once

#include "harness/util/containers.h"

#include <bloomlab.h>
#include <jansson.h>

typedef struct plan {
    const char *requested_spec;
    const char *rejection; /* interned: why there is no such filter, or null */
    bl_info info;
    /* For a growing filter: with the same keys and target, after growing from a small capacity.
     * Otherwise its `variant` is null. */
    bl_info grown;
    /* The layout that does best on the open quantity, if that is over 1% better than `info`.
     * Otherwise its `variant` is null. */
    bl_info smallest;
} plan;

/* An array of plan. With no specs, each built-in variant and plug-in is planned, except
 * for those that forget keys, unless `may_forget` is set. An invalid spec is fatal, and so is a
 * request that no variant can meet. */
GArray *plan_variants(bl_config size, GPtrArray *specs, bool may_forget);

void print_plans(const GArray *plans, bl_config size);
void explain_plans(const GArray *plans, bl_config size);
json_t *plans_to_json(const GArray *plans);

/* The fraction by which the bits per key exceed the least that the FPR needs; NaN if unknown. */
double compute_overhead(const bl_info *info, uint64_t keys);
