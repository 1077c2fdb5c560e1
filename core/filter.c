/* The life cycle of a handle: creating, cloning, clearing and freeing. */
#include "core/filter.h"

#include "variants/kernel/error.h"
#include "variants/kernel/memory.h"

#include <inttypes.h>
#include <string.h>

static bl_status fail_no_memory(uint64_t bytes) {
    bl_fail(BL_NO_MEMORY, "not enough memory for %" PRIu64 " bytes", bytes);
    return BL_NO_MEMORY;
}

/* `table` is NULL unless the variant is flat, and `self` is NULL if it is. */
static bl_status create_handle(const bl_info *info, uint8_t *table, void *self, bl_filter **out) {
    bl_filter *filter = *out = bl_malloc(sizeof *filter);
    if (filter == nullptr) {
        return fail_no_memory(sizeof *filter);
    }
    filter->self = table != nullptr ? &filter->table : self;
    filter->format = bl_get_format(info->format);
    filter->builtin = bl_find_builtin(info->variant);
    filter->info = *info;
    filter->read_only = false;
    filter->memory = (bl_memory){};
    bl_table_init(&filter->table, &info->shape, table);

    const bl_ops *ops =
        table != nullptr ? filter->builtin->attach[info->isa](&filter->table) : &info->variant->ops;
    filter->view = (bl_simd_view){};
    if (table != nullptr && strcmp(info->spec, "simd:k=8,word_bits=32") == 0) {
        filter->view =
            (bl_simd_view){.table = table,
                           .block_count = filter->table.range.size,
                           .hash_secret = filter->table.word_secret,
                           .has_avx2 = info->isa >= BL_ISA_AVX2 && bl_isa_available(BL_ISA_AVX2)};
    }
    if (ops->contains != nullptr && filter->format->hash_keys == nullptr) {
        filter->hash_ops = nullptr;
        filter->ops = *ops;
    } else {
        filter->hash_ops = ops;
        filter->ops = (bl_ops){.add_hash = ops->add_hash,
                               .contains_hash = ops->contains_hash,
                               .prefetch_hash = ops->prefetch_hash};
    }
    return BL_OK;
}

bl_status bl_filter_from_table(const bl_info *info, uint8_t *table, bl_filter **out) {
    return create_handle(info, table, nullptr, out);
}

/* Takes over `self`, also if it fails. */
static bl_status create_from_state(const bl_info *info, void *self, bl_filter **out) {
    const bl_status status = create_handle(info, nullptr, self, out);
    if (status != BL_OK) {
        info->variant->free(self);
    }
    return status;
}

static bl_status create_state(const bl_info *info, void **self) {
    const bl_status status = info->variant->create(&info->shape, info->isa, self);
    if (status != BL_OK) {
        bl_fail(status, "%s with capacity=%" PRIu64 ": %s", info->spec, info->shape.capacity,
                bl_strerror(status));
    }
    return status;
}

void bl_transfer_memory(bl_memory memory, bl_filter *filter) {
    if (filter != nullptr) {
        filter->memory = memory;
    } else if (memory.start != nullptr) {
        memory.release(memory.start, memory.bytes);
    }
}

bl_status bl_filter_new(const bl_info *info, bl_filter **out) {
    *out = nullptr;
    if (!bl_is_flat(info->variant)) {
        void *self = nullptr;
        BL_TRY(create_state(info, &self));
        return create_from_state(info, self, out);
    }
    const uint64_t bytes = bl_get_table_allocation(info->shape.bits);
    const bl_memory memory = {.start = (size_t)bytes == bytes ? bl_allocate_table((size_t)bytes)
                                                              : nullptr,
                              .bytes = (size_t)bytes,
                              .release = bl_release_table};
    if (memory.start == nullptr) {
        return fail_no_memory(info->bytes);
    }
    const bl_status status = bl_filter_from_table(info, memory.start, out);
    bl_transfer_memory(memory, *out);
    return status;
}

void bl_list_parts(const bl_filter *filter, bl_parts *parts) {
    parts->count = 0;
    parts->state = 0;
    if (filter->builtin != nullptr && filter->builtin->list_parts != nullptr) {
        filter->builtin->list_parts(filter->self, parts);
    }
}

void bl_free_parts(bl_parts *parts) {
    while (parts->count > 0) {
        bl_free(parts->filters[--parts->count]);
    }
}

bl_status bl_filter_from_parts(const bl_info *info, bl_parts *parts, bl_filter **out) {
    void *self = nullptr;
    *out = nullptr;
    const bl_status status =
        bl_find_builtin(info->variant)->assemble(&info->shape, info->isa, parts, &self);
    if (status != BL_OK) {
        bl_free_parts(parts);
        return status;
    }
    return create_from_state(info, self, out);
}

void bl_filter_set_read_only(bl_filter *filter) {
    const bl_ops ops = filter->ops;
    filter->read_only = true;
    filter->ops = (bl_ops){.contains = ops.contains,
                           .contains_u64 = ops.contains_u64,
                           .contains_hash = ops.contains_hash,
                           .contains_many = ops.contains_many,
                           .concurrent_contains = ops.concurrent_contains,
                           .prefetch_hash = ops.prefetch_hash};
}

static bl_status clone_flat(const bl_filter *filter, bl_filter **out) {
    BL_TRY(bl_filter_new(&filter->info, out));
    memcpy((*out)->table.data, filter->table.data, filter->table.bytes);
    return BL_OK;
}

bl_status bl_clone(const bl_filter *filter, bl_filter **out) {
    *out = nullptr;
    if (filter->builtin == nullptr) {
        return bl_fail(BL_UNSUPPORTED, "%s is not a built-in variant, so it cannot be cloned",
                       filter->info.variant->name);
    }
    if (filter->table.data != nullptr) {
        return clone_flat(filter, out);
    }
    bl_parts parts;
    bl_list_parts(filter, &parts);
    for (size_t i = 0; i < parts.count; i++) {
        const bl_status status = clone_flat(parts.filters[i], &parts.filters[i]);
        if (status != BL_OK) {
            parts.count = i;
            bl_free_parts(&parts);
            return status;
        }
    }
    return bl_filter_from_parts(&filter->info, &parts, out);
}

bl_status bl_clear(bl_filter *filter) {
    const bl_variant *variant = filter->info.variant;
    if (filter->read_only || !filter->info.can_add) {
        return filter->read_only ? BL_READ_ONLY : BL_UNSUPPORTED;
    }
    if (filter->table.data != nullptr) {
        memset(filter->table.data, 0, filter->table.bytes);
    } else if (variant->clear != nullptr) {
        variant->clear(filter->self);
    } else {
        void *empty_state = nullptr;
        BL_TRY(create_state(&filter->info, &empty_state));
        variant->free(filter->self);
        filter->self = empty_state;
    }
    return BL_OK;
}

void bl_free(bl_filter *filter) {
    if (filter == nullptr) {
        return;
    }
    if (filter->table.data == nullptr) {
        filter->info.variant->free(filter->self);
    }
    bl_transfer_memory(filter->memory, nullptr);
    bl_free_memory(filter);
}
