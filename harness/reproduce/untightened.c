#include "harness/reproduce/measurement.h"

#include <glib.h>

typedef struct chain {
    bl_config next;
    GPtrArray *stages;       /* of bl_filter */
    uint64_t remaining_keys; /* in the last stage */
} chain;

static void free_stage(void *stage) {
    bl_free(stage);
}

static bl_status create_chain(const bl_shape *shape, bl_isa isa, void **out) {
    chain *self = g_new0(chain, 1);
    self->next = (bl_config){.variant = "classic",
                             .capacity = shape->capacity,
                             .fpr = shape->fpr,
                             .seed = shape->seed,
                             .isa = isa};
    self->stages = g_ptr_array_new_with_free_func(free_stage);
    *out = self;
    return BL_OK;
}

static void free_chain(void *self) {
    g_ptr_array_unref(((chain *)self)->stages);
    g_free(self);
}

static size_t get_bytes(const void *self) {
    const GPtrArray *stages = ((const chain *)self)->stages;
    size_t total = 0;
    for (guint i = 0; i < stages->len; i++) {
        total += bl_bytes(stages->pdata[i]);
    }
    return total;
}

static bl_status add_key(void *untyped, const void *key, size_t length) {
    chain *self = untyped;
    if (self->remaining_keys == 0) {
        bl_filter *stage = nullptr;
        bl_status status = bl_create(&self->next, &stage);
        if (status != BL_OK) {
            return status;
        }
        g_ptr_array_add(self->stages, stage);
        self->remaining_keys = self->next.capacity;
        self->next.capacity *= 2;
        self->next.seed++;
    }
    self->remaining_keys--;
    return bl_add(self->stages->pdata[self->stages->len - 1], key, length);
}

static bool contains_key(const void *self, const void *key, size_t length) {
    const GPtrArray *stages = ((const chain *)self)->stages;
    for (guint i = stages->len; i-- > 0;) {
        if (bl_contains(stages->pdata[i], key, length)) {
            return true;
        }
    }
    return false;
}

const bl_variant untightened_variant = {
    .abi_version = BL_ABI_VERSION,
    .name = "untightened",
    .create = create_chain,
    .free = free_chain,
    .bytes = get_bytes,
    .ops = {.add = add_key, .contains = contains_key},
};
