/* A Bloom filter with only the required methods, and no model. Macros give it faults and limits. */
#include <bloomlab/variant.h>

#include <math.h>
#include <stdlib.h>
#include <threads.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#ifndef ABI
#define ABI BL_ABI_VERSION
#endif
#ifndef NAME
#define NAME "minimal"
#endif
#ifndef CONTAINS
#define CONTAINS contains_key
#endif
#ifndef LOSES_ONE_IN
#define LOSES_ONE_IN UINT64_MAX
#endif
#ifndef SIZE_FACTOR
#define SIZE_FACTOR 1.0
#endif

/* Lookups of one key in this many sleep, as if another process had taken the CPU. */
#ifndef SLEEPS_ONE_IN
#define SLEEPS_ONE_IN 0
#endif
#ifndef MAX_CAPACITY
#define MAX_CAPACITY UINT64_MAX
#endif
#ifndef MAX_KEYS
#define MAX_KEYS UINT64_MAX
#endif
#ifndef PROBES
#define PROBES 2
#endif

static constexpr uint64_t probes = PROBES;

typedef struct table {
    uint64_t bits, key_count;
    uint8_t bytes[];
} table;

static bl_status create_filter(const bl_shape *shape, bl_isa, void **out) {
    if (shape->capacity > MAX_CAPACITY) {
        return BL_UNSUPPORTED;
    }
    double needed = -(double)(probes * shape->capacity) / log1p(-pow(shape->fpr, 1.0 / probes));
    uint64_t bits = shape->bits ? shape->bits : (uint64_t)(needed * SIZE_FACTOR) + 64;
    table *self = calloc(1, sizeof *self + (bits / 8) + 1);
    if (!self) {
        return BL_NO_MEMORY;
    }
    self->bits = bits;
    *out = self;
    return BL_OK;
}

static size_t get_bytes(const void *self) {
    return (((const table *)self)->bits / 8) + 1;
}

static bl_status add_key(void *untyped, const void *key, size_t length) {
    table *self = untyped;
    if (self->key_count++ >= MAX_KEYS) {
        return BL_FULL;
    }
    for (uint64_t i = 0;
         i < probes && XXH3_64bits_withSeed(key, length, probes) % LOSES_ONE_IN != 0; i++) {
        uint64_t bit = XXH3_64bits_withSeed(key, length, i) % self->bits;
        self->bytes[bit / 8] |= (uint8_t)(1 << (bit % 8));
    }
    return BL_OK;
}

[[maybe_unused]] static bool contains_key(const void *untyped, const void *key, size_t length) {
    const table *self = untyped;
#if SLEEPS_ONE_IN
    if (XXH3_64bits(key, length) % SLEEPS_ONE_IN == 0) {
        thrd_sleep(&(struct timespec){.tv_nsec = 1000}, nullptr);
    }
#endif
    for (uint64_t i = 0; i < probes; i++) {
        uint64_t bit = XXH3_64bits_withSeed(key, length, i) % self->bits;
        if (!((self->bytes[bit / 8] >> (bit % 8)) & 1)) {
            return false;
        }
    }
    return true;
}

const bl_variant bloomlab_plugin = {
    .abi_version = ABI,
    .name = NAME,
    .create = create_filter,
    .free = free,
    .bytes = get_bytes,
    .ops = {.add = add_key, .contains = CONTAINS},
};
