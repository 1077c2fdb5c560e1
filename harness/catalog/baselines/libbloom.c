/* Jyri Virkki's libbloom: a classic filter with MurmurHash2 and double hashing. */
#include "harness/catalog/baselines/variants.h"

#include <bloom.h>
#include <math.h>
#include <stdlib.h>

static bl_status create_filter(const bl_shape *shape, bl_isa, void **self) {
    /* It takes an FPR, from which it gets the bits by the textbook formula. */
    double keys = (double)shape->capacity;
    double bits = shape->bits ? (double)shape->bits : -keys * log(shape->fpr) / (M_LN2 * M_LN2);
    if (!libbloom_can_make(shape->capacity, (uint64_t)bits)) {
        return BL_IMPOSSIBLE;
    }
    struct bloom *filter = calloc(1, sizeof *filter);
    if (!filter || bloom_init(filter, (int)keys, exp(-bits / keys * M_LN2 * M_LN2)) != 0) {
        free(filter);
        return BL_NO_MEMORY;
    }
    *self = filter;
    return BL_OK;
}

static void free_filter(void *self) {
    bloom_free(self);
    free(self);
}

static size_t get_bytes(const void *self) {
    return (size_t)((const struct bloom *)self)->bytes;
}

static void clear_filter(void *self) {
    bloom_reset(self);
}

static bl_status add_key(void *self, const void *key, size_t length) {
    bloom_add(self, key, (int)length);
    return BL_OK;
}

static bool contains_key(const void *self, const void *key, size_t length) {
    return bloom_check((struct bloom *)self, key, (int)length) == 1;
}

/* With these, a key costs one call into libbloom, as in a user's own loop. */
static bl_status add_many(void *self, const void *keys, size_t count, size_t *done,
                          bl_key_type type) {
    for (size_t i = 0; i < count; i++) {
        bl_key key = bl_key_at((bl_keys){type, keys, count}, i);
        add_key(self, key.data, key.length);
    }
    if (done) {
        *done = count;
    }
    return BL_OK;
}

static void contains_many(const void *self, const void *keys, size_t count, uint8_t *found,
                          bl_key_type type) {
    for (size_t i = 0; i < count; i++) {
        bl_key key = bl_key_at((bl_keys){type, keys, count}, i);
        found[i] = contains_key(self, key.data, key.length);
    }
}

const bl_variant libbloom_variant = {
    .abi_version = BL_ABI_VERSION,
    .name = "libbloom",
    .summary = "libbloom's classic filter, from 1,000 keys to 2^31 bits",
    .create = create_filter,
    .free = free_filter,
    .bytes = get_bytes,
    .clear = clear_filter,
    .ops = {.add = add_key,
            .contains = contains_key,
            .add_many = add_many,
            .contains_many = contains_many},
};
