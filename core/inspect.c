/* Looking inside a filter. */
#include "core/filter.h"
#include "core/shaping.h"
#include "variants/kernel/error.h"

#include <math.h>

size_t bl_bytes(const bl_filter *filter) {
    return filter->table.data != nullptr ? filter->table.bytes
                                         : filter->info.variant->bytes(filter->self);
}

void bl_describe(const bl_filter *filter, bl_info *out) {
    *out = filter->info;
    out->bytes = bl_bytes(filter);
}

const uint8_t *bl_table_bytes(const bl_filter *filter) {
    return filter->table.data;
}

bl_status bl_get_simd_view(const bl_filter *filter, bl_simd_view *out) {
    if (filter->view.table == nullptr || filter->format->hash_keys != nullptr) {
        return bl_fail(BL_UNSUPPORTED, "a view needs a native simd:k=8,word_bits=32, not a %s %s",
                       filter->format->name, filter->info.spec);
    }
    *out = filter->view;
    return BL_OK;
}

size_t bl_positions(const bl_filter *filter, const void *key, size_t length,
                    uint64_t positions[BL_MAX_POSITIONS]) {
    const bl_variant *variant = filter->info.variant;
    return variant->positions != nullptr
               ? variant->positions(filter->self, bl_hash(filter, key, length), positions)
               : 0;
}

/* One table's FPR varies by chance, widely in a small one. So below BL_MAX_FPR_RATIO, the model
 * must also miss the target at the fewest keys that could have left the table this full. */
static bool is_overfull(const bl_info *info, const bl_health_report *report) {
    constexpr double min_ratio = 1.1;
    constexpr double deviations = 2.5;
    if (info->variant->model == nullptr || !(report->fpr > info->shape.fpr * min_ratio)) {
        return false;
    }
    if (report->fpr > info->shape.fpr * BL_MAX_FPR_RATIO) {
        return true;
    }
    const double bits = (double)info->shape.bits;
    const double keys = fmin(report->estimated_keys, bits * fmax(1, log(bits) / 2));
    const double min_keys = fmax(0, keys - (deviations * sqrt(keys)));
    return min_keys > (double)info->shape.capacity &&
           !(bl_model_fpr(info, (uint64_t)min_keys) <= info->shape.fpr);
}

bl_status bl_health(const bl_filter *filter, bl_health_report *out) {
    const bl_variant *variant = filter->info.variant;
    *out = (bl_health_report){};
    if (variant->health == nullptr) {
        return bl_fail(BL_UNSUPPORTED, "%s does not report its health", variant->name);
    }
    variant->health(filter->self, out);
    /* A composite filter's parts have counted their hash collisions already. */
    if (bl_is_flat(variant)) {
        const double keys = fmin(fmax(0, round(out->estimated_keys)), (double)BL_MAX_CAPACITY);
        out->fpr += (1 - out->fpr) * bl_get_collision_fpr(variant, (uint64_t)keys);
    }
    out->overfull = is_overfull(&filter->info, out);
    return BL_OK;
}
