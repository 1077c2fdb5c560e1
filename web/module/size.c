/* The size of a variant at a target FPR, beside the information bound. */
#include "web/module/lab.h"

#include <bloomlab/variant.h>
#include <math.h>

static constexpr uint64_t KEY_COUNT = 100'000;
static constexpr uint64_t ROUND_COUNT = 20;
static constexpr double MIN_PROBES = 500'000;
static constexpr double MIN_EXPECTED_FALSE_POSITIVES = 100;

typedef struct lab_size_plan {
    double keys, bits_per_key, bound_bits_per_key;
    double probes, relative_error; /* of lab_measure_size: the 95% margin at the target FPR */
    double can_add, can_remove, can_merge, can_grow, forgets;
} lab_size_plan;

typedef struct lab_size_result {
    double probes, false_positives;
} lab_size_result;

static bl_config make_config(const char *spec, double fpr) {
    return (bl_config){.variant = spec, .fpr = fpr, .capacity = KEY_COUNT};
}

static double get_probe_count(double fpr) {
    return fmax(MIN_PROBES, MIN_EXPECTED_FALSE_POSITIVES / fpr);
}

/* NULL past the last built-in variant. */
LAB_EXPORT(const char *, lab_get_variant_name, size_t index) {
    const bl_variant *variant = bl_builtin_variant(index);
    return variant != nullptr ? variant->name : nullptr;
}

/* bits_per_key is NaN if the variant cannot meet `fpr`. */
LAB_EXPORT(const lab_size_plan *, lab_plan_size, const char *spec, double fpr) {
    static lab_size_plan result;
    bl_config config = make_config(spec, fpr);
    bl_info plan = {};
    bl_status status = bl_plan(&config, &plan);
    result = (lab_size_plan){
        .keys = KEY_COUNT,
        .bits_per_key = status == BL_OK ? 8.0 * (double)plan.bytes / KEY_COUNT : (double)NAN,
        .bound_bits_per_key = -log2(fpr),
        .probes = get_probe_count(fpr),
        .relative_error = LAB_Z_95 * sqrt((1 - fpr) / (fpr * get_probe_count(fpr))),
        .can_add = plan.can_add,
        .can_remove = plan.can_remove,
        .can_merge = plan.can_merge,
        .can_grow = plan.can_grow,
        .forgets = plan.forgets,
    };
    return status == BL_OK || status == BL_IMPOSSIBLE ? &result : nullptr;
}

/* Builds the filter of lab_plan_size, and counts its false positives. */
LAB_EXPORT(const lab_size_result *, lab_measure_size, const char *spec, double fpr) {
    static lab_size_result result;
    static uint64_t keys[KEY_COUNT];
    for (uint64_t i = 0; i < KEY_COUNT; i++) {
        keys[i] = i;
    }
    bl_config config = make_config(spec, fpr);
    bl_filter *filter = nullptr;
    if (bl_build_u64(&config, keys, KEY_COUNT, &filter) != BL_OK) {
        return nullptr;
    }
    bl_info info;
    bl_describe(filter, &info);
    const uint64_t round_probes = (uint64_t)llround(get_probe_count(fpr) / ROUND_COUNT);
    result = (lab_size_result){.probes = (double)(round_probes * ROUND_COUNT)};
    uint64_t next_key = KEY_COUNT;
    for (uint64_t round = 0; round < ROUND_COUNT; round++) {
        /* A sliding window's FPR cycles as keys arrive, so it is averaged over further adds. */
        for (uint64_t i = 0; info.forgets && i < KEY_COUNT / ROUND_COUNT; i++) {
            bl_add_u64(filter, next_key++);
        }
        result.false_positives += (double)lab_count_found(
            filter, LAB_FIRST_ABSENT_KEY + (round * round_probes), round_probes);
    }
    bl_free(filter);
    return &result;
}
