/* From a config or a plan to a filter: an empty one, or one that is filled in the same call. */
#include "core/filter.h"
#include "variants/kernel/error.h"

#include <inttypes.h>

/* A target is met by construction, but a size that was given can be far too small. */
static bl_status plan_usable_filter(const bl_config *config, bl_info *plan) {
    constexpr double max_fpr = 0.99;
    BL_TRY(bl_plan(config, plan));
    if (config->fpr == 0 && plan->shape.capacity > 1 && plan->model_fpr > max_fpr) {
        return bl_fail(BL_IMPOSSIBLE,
                       "%s: capacity=%" PRIu64 " in %" PRIu64
                       " bits gives an FPR of %.1f%%; give more bits, or a target FPR",
                       plan->spec, plan->shape.capacity, plan->shape.bits, 100 * plan->model_fpr);
    }
    return BL_OK;
}

bl_status bl_create_from_plan(const bl_info *plan, bl_filter **out) {
    *out = nullptr;
    if (!plan->can_add) {
        return bl_fail(BL_UNSUPPORTED, "%s is static: build it from all of its keys at once",
                       plan->variant->name);
    }
    return bl_filter_new(plan, out);
}

bl_status bl_create(const bl_config *config, bl_filter **out) {
    const bl_config requested = config != nullptr ? *config : (bl_config){};
    bl_info plan;
    *out = nullptr;
    BL_TRY(plan_usable_filter(&requested, &plan));
    if (requested.capacity == 0 && requested.bits == 0 && plan.can_add && !plan.can_grow) {
        return bl_fail(BL_INVALID,
                       "capacity is 0: give the number of keys that %s is to hold, or its bits, "
                       "or use the variant scalable",
                       plan.variant->name);
    }
    return bl_create_from_plan(&plan, out);
}

bl_status bl_open_table(const bl_info *plan, void *table, size_t bytes, bl_filter **out) {
    *out = nullptr;
    if (!bl_is_flat(plan->variant)) {
        return bl_fail(BL_UNSUPPORTED, "%s is not one flat table", plan->variant->name);
    }
    const uint64_t required_bytes = bl_get_table_allocation(plan->shape.bits);
    if (table == nullptr || (uintptr_t)table % sizeof(uint64_t) != 0 || bytes < required_bytes) {
        return bl_fail(BL_INVALID,
                       "%s needs %" PRIu64
                       " bytes that are aligned to 8, not bytes=%zu at table=%p",
                       plan->spec, required_bytes, bytes, table);
    }
    return bl_filter_from_table(plan, table, out);
}

bl_status bl_view_table(const bl_info *plan, const void *table, size_t bytes, bl_filter **out) {
    BL_TRY(bl_open_table(plan, (void *)table, bytes, out));
    bl_filter_set_read_only(*out);
    return BL_OK;
}

static bl_status build_as_planned(const bl_config *config, bl_keys keys, bl_filter **out) {
    bl_info plan;
    BL_TRY(plan_usable_filter(config, &plan));
    BL_TRY(bl_filter_new(&plan, out));
    bl_filter *filter = *out;
    size_t added = 0;
    filter->table.build_threads = config->threads;
    bl_status status;
    if (filter->ops.build != nullptr) {
        status = filter->ops.build(filter->self, keys);
    } else if (filter->ops.add_bulk != nullptr) {
        status = bl_add_bulk(filter, keys, &(bl_bulk_options){.threads = config->threads});
    } else {
        status = bl_add_keys(filter, keys, &added);
    }
    if (status == BL_OK) {
        return BL_OK;
    }
    bl_free(filter);
    *out = nullptr;
    const bl_builtin *builtin = bl_find_builtin(plan.variant);
    if (builtin != nullptr && builtin->copy_limit != nullptr && added < plan.shape.capacity) {
        return bl_fail(status,
                       "%s refused key %zu of %zu within capacity=%" PRIu64
                       ", because keys repeat: %s. Remove the repeats, or use counting",
                       plan.spec, added + 1, keys.count, plan.shape.capacity, builtin->copy_limit);
    }
    return bl_fail(status, "%s with capacity=%" PRIu64 " was given %zu keys: %s", plan.spec,
                   plan.shape.capacity, keys.count, bl_strerror(status));
}

bl_status bl_build_keys(const bl_config *config, bl_keys keys, bl_filter **out) {
    bl_config sized = config != nullptr ? *config : (bl_config){};
    const bool may_enlarge = sized.capacity == 0 && sized.bits == 0 && sized.bits_per_key == 0;
    *out = nullptr;
    if (sized.capacity == 0 && !(sized.fpr > 0 && sized.bits > 0)) {
        sized.capacity = keys.count > 0 ? keys.count : 1;
    }
    if (keys.type == BL_KEY_U64 && sized.key_encoding == BL_ENCODING_UNRECORDED) {
        sized.key_encoding = BL_ENCODING_U64;
    }
    bl_status status = build_as_planned(&sized, keys, out);
    /* Copies of a key compete for the same two buckets, and need more room than distinct keys. */
    constexpr int max_enlargements = 8;
    for (int i = 0; i < max_enlargements && may_enlarge && status == BL_FULL; i++) {
        sized.capacity += (sized.capacity / 4) + 1;
        status = build_as_planned(&sized, keys, out);
    }
    return status;
}

bl_status bl_build(const bl_config *config, const bl_key *keys, size_t count, bl_filter **out) {
    return bl_build_keys(config, (bl_keys){BL_KEY_BYTES, keys, count}, out);
}

bl_status bl_build_u64(const bl_config *config, const uint64_t *keys, size_t count,
                       bl_filter **out) {
    return bl_build_keys(config, (bl_keys){BL_KEY_U64, keys, count}, out);
}

bl_status bl_build_hash(const bl_config *config, const uint64_t *hashes, size_t count,
                        bl_filter **out) {
    return bl_build_keys(config, (bl_keys){BL_KEY_HASH, hashes, count}, out);
}
