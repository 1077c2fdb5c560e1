/* A one-probe Bloom filter with no model. OPTIMISTIC_MODEL gives it a model that is far too good,
 * and LOSES_KEYS makes it forget one key in a thousand. */
#include <bloomlab/variant.h>
#include <stdlib.h>

typedef struct bitmap {
    uint64_t bits;
    uint64_t adds;
    uint8_t bytes[];
} bitmap;

static uint64_t get_position(const bitmap *self, const uint8_t *key, size_t length) {
    uint64_t hash = 0;
    for (size_t i = 0; i < length; i++) {
        hash = (hash ^ (hash >> 29) ^ key[i]) * 0x9e3779b97f4a7c15;
    }
    return (uint64_t)(((__uint128_t)hash * self->bits) >> 64);
}

static bl_status create_filter(const bl_shape *shape, bl_isa, void **out) {
    uint64_t bits = shape->bits ? shape->bits : (uint64_t)((double)shape->capacity / shape->fpr);
    if (bits > 2000 * shape->capacity) {
        return BL_IMPOSSIBLE;
    }
    bitmap *self = calloc(1, sizeof *self + bits / 8 + 1);
    if (!self) {
        return BL_NO_MEMORY;
    }
    self->bits = bits;
    *out = self;
    return BL_OK;
}

static bl_status add_key(void *filter, const void *key, size_t length) {
    bitmap *self = filter;
#ifdef LOSES_KEYS
    if (++self->adds % 1000 == 0) {
        return BL_OK;
    }
#endif
    uint64_t bit = get_position(self, key, length);
    self->bytes[bit / 8] |= (uint8_t)(1U << (bit % 8));
    return BL_OK;
}

static bool contains_key(const void *filter, const void *key, size_t length) {
    const bitmap *self = filter;
    uint64_t bit = get_position(self, key, length);
    return self->bytes[bit / 8] >> (bit % 8) & 1;
}

static size_t get_bytes(const void *filter) {
    return ((const bitmap *)filter)->bits / 8 + 1;
}

#ifdef OPTIMISTIC_MODEL
static double model_fpr(const bl_shape *shape, uint64_t keys) {
    return (double)keys / (double)shape->bits / 10;
}
#endif

const bl_variant bloomlab_plugin = {
    .abi_version = BL_ABI_VERSION,
    .name = "bitmap",
    .summary = "One bit for each key",
#ifdef OPTIMISTIC_MODEL
    .model = model_fpr,
#endif
    .create = create_filter,
    .free = free,
    .bytes = get_bytes,
    .ops = {.add = add_key, .contains = contains_key},
};
