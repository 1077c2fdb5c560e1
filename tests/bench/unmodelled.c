/* A plug-in without a model, which sizes itself badly: one bit per key in a table of 4 bits per
 * key, whatever the target. With b bits per key its FPR is 1 - e^(-1/b). */
#include "harness/util/random.h"

#include <bloomlab/variant.h>
#include <stdlib.h>

typedef struct bit_table {
    uint64_t bits, seed;
    uint8_t bytes[];
} bit_table;

static bl_status create_filter(const bl_shape *shape, bl_isa, void **self) {
    uint64_t bits = shape->bits ? shape->bits : 4 * shape->capacity;
    bit_table *table = calloc(1, sizeof *table + ((bits + 7) / 8));
    if (!table) {
        return BL_NO_MEMORY;
    }
    table->bits = bits;
    table->seed = shape->seed;
    *self = table;
    return BL_OK;
}

static size_t get_bytes(const void *self) {
    return (((const bit_table *)self)->bits + 7) / 8;
}

static uint64_t locate_key(const bit_table *table, const uint8_t *key, size_t length) {
    uint64_t hash = table->seed;
    for (size_t i = 0; i < length; i++) {
        hash = get_random_word(hash, key[i]);
    }
    return scale_random_word(hash, table->bits);
}

static bl_status add_key(void *self, const void *key, size_t length) {
    uint64_t bit = locate_key(self, key, length);
    ((bit_table *)self)->bytes[bit / 8] |= (uint8_t)(1U << (bit % 8));
    return BL_OK;
}

static bool contains_key(const void *self, const void *key, size_t length) {
    uint64_t bit = locate_key(self, key, length);
    return ((const bit_table *)self)->bytes[bit / 8] & (1U << (bit % 8));
}

const bl_variant bloomlab_plugin = {
    .abi_version = BL_ABI_VERSION,
    .name = "unmodelled",
    .summary = "Ignores its target FPR",
    .create = create_filter,
    .free = free,
    .bytes = get_bytes,
    .ops = {.add = add_key, .contains = contains_key},
};
