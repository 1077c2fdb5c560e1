/* Sends a stream of lookups through a filter in front of a database. */
#include "web/module/lab.h"

#include <math.h>

static constexpr uint64_t STORED_KEYS = 100'000;
static constexpr uint64_t LOOKUPS = 100'000;
static_assert(LOOKUPS <= STORED_KEYS, "each hit must look up a distinct key");

typedef struct lab_workload {
    double lookups, hits, false_positives, saved;
    double false_fraction; /* of the lookups that the filter reports as present */
    double expected_false_fraction;
    double stored_keys, bytes;
} lab_workload;

static double compute_fraction(double part, double remainder) {
    return part > 0 ? part / (part + remainder) : 0;
}

LAB_EXPORT(const lab_workload *, lab_run_workload, const char *spec, double fpr, double hit_rate) {
    static lab_workload result;
    bl_filter *filter =
        lab_build_filter((bl_config){.variant = spec, .fpr = fpr, .capacity = STORED_KEYS});
    if (filter == nullptr) {
        return nullptr;
    }
    bl_info info;
    bl_describe(filter, &info);
    uint64_t present = (uint64_t)llround(hit_rate * (double)LOOKUPS);
    result = (lab_workload){
        .lookups = (double)LOOKUPS,
        .hits = (double)lab_count_found(filter, 0, present),
        .false_positives = (double)lab_count_found(filter, LAB_FIRST_ABSENT_KEY, LOOKUPS - present),
        .expected_false_fraction = compute_fraction((1 - hit_rate) * info.model_fpr, hit_rate),
        .stored_keys = (double)STORED_KEYS,
        .bytes = (double)bl_bytes(filter),
    };
    result.saved = result.lookups - result.hits - result.false_positives;
    result.false_fraction = compute_fraction(result.false_positives, result.hits);
    bl_free(filter);
    return &result;
}
