/* Every filter that the program can run: built-in variants, the exact set, baselines and plug-ins.
 */
#pragma once

#include "harness/util/containers.h"
#include "harness/util/spec.h"

/* Flags, so that a set of origins is their sum. */
typedef enum variant_origin : unsigned {
    ORIGIN_BUILTIN = 1,
    ORIGIN_EXACT = 2,
    ORIGIN_BASELINE = 4,
    ORIGIN_PLUGIN = 8,
} variant_origin;

typedef struct catalog_entry {
    const bl_variant *variant;
    variant_origin origin;
    const char *path, *sha256; /* of a plug-in's file */
} catalog_entry;

/* Of catalog_entry, in the order of their origins. */
const GPtrArray *catalog_get_entries(void);

/* The entry that a spec or label such as "classic:k=7" names, or null. */
const catalog_entry *catalog_find(const char *spec);

/* `config` with `variant` and `custom` set for the spec. An unknown name is fatal. */
bl_config catalog_make_config(const char *spec, bl_config config);

/* An unknown name or an invalid parameter is fatal. */
void catalog_validate_spec(const char *spec);

/* Validates `specs` or, if there are none, appends the name of each variant of these origins. */
void catalog_complete_specs(GPtrArray *specs, variant_origin origins);

/* The interned layouts of a spec that `plan` and `advise` search: every value of each open
 * parameter that has choices, or a short range that the planner would leave at its default. */
GPtrArray *list_layouts(const char *spec);

/* Adds the filter that a shared object exports. It replaces a built-in variant of the same name
 * that is newer than release 0.1. An invalid plug-in is fatal. */
void catalog_load_plugin(const char *path);

/* The FPR at capacity or, for a filter that forgets, at its fullest, which comes later. */
static inline double get_planned_fpr(const bl_info *info) {
    return info->forgets && info->variant->model ? info->shape.fpr : info->model_fpr;
}

/* Whether the variant is a filter that grows. Such a filter is slower and larger once it has grown,
 * so it is always shown in that state. */
bool is_growing_filter(const bl_variant *variant);

/* Changes the config of a growing filter so that it reaches its capacity by growing from at most
 * 1,000 keys, with the same target FPR. Other configs are returned as they are. */
bl_config apply_initial_capacity(bl_config config);

/* The names of this CPU's ISAs, or of `only` unless that is BL_ISA_AUTO; for g_strfreev. */
GStrv list_available_isas(bl_isa only);

/* An unknown name, or an ISA that this CPU lacks, is fatal. */
bl_isa parse_isa(const char *option, const char *text);
