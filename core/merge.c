#include "core/filter.h"
#include "core/spec.h"
#include "variants/kernel/error.h"

#include <inttypes.h>

static bl_status compare_settings(const bl_info *a, const bl_info *b) {
    if (a->variant != b->variant) {
        return bl_fail(BL_MISMATCH, "the variant differs: %s and %s", a->variant->name,
                       b->variant->name);
    }
    if (a->format != b->format) {
        return bl_fail(BL_MISMATCH, "the format differs: %s and %s", bl_get_format(a->format)->name,
                       bl_get_format(b->format)->name);
    }
    if (a->shape.seed != b->shape.seed) {
        return bl_fail(BL_MISMATCH, "the seed differs: %" PRIu64 " and %" PRIu64, a->shape.seed,
                       b->shape.seed);
    }
    for (size_t i = 0; i < bl_count_params(a->variant); i++) {
        if (a->shape.params[i] != b->shape.params[i]) {
            return bl_fail(BL_MISMATCH, "%s differs: %s and %s", a->variant->params[i].name,
                           a->spec, b->spec);
        }
    }
    if (a->shape.bits != b->shape.bits) {
        return bl_fail(BL_MISMATCH,
                       "the size differs: %" PRIu64 " and %" PRIu64
                       " bits, for a capacity of %" PRIu64 " and %" PRIu64 " keys",
                       a->shape.bits, b->shape.bits, a->shape.capacity, b->shape.capacity);
    }
    return BL_OK;
}

bl_status bl_merge(bl_filter *into, const bl_filter *from) {
    if (!into->info.can_merge || !from->info.can_merge) {
        return bl_fail(BL_UNSUPPORTED, "%s filters cannot merge",
                       (into->info.can_merge ? from : into)->info.variant->name);
    }
    if (into->read_only) {
        return bl_fail(BL_READ_ONLY, "cannot merge into a read-only filter");
    }
    BL_TRY(compare_settings(&into->info, &from->info));
    BL_TRY(bl_set_key_encoding(into, from->info.key_encoding));
    into->info.variant->merge(into->self, from->self);
    return BL_OK;
}
