/* The least that a filter can cost: hash each key with XXH3 and access one byte in each of a few
 * random cache lines. It has the library's allocator and its vector form of XXH3, which is the
 * fastest that we know. */
#include "harness/catalog/baselines/floor/floor.h"
#include "harness/catalog/baselines/variants.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

static bl_status add(void *self, const void *key, size_t length) {
    const floor_table *table = self;
    uint64_t hash = XXH3_64bits_withSeed(key, length, table->seed);
    for (unsigned line = 0; line < table->lines; line++) {
        table->data[FLOOR_OFFSET(*table, hash, line)] = 1;
    }
    return BL_OK;
}

static bool contains(const void *self, const void *key, size_t length) {
    const floor_table *table = self;
    uint64_t hash = XXH3_64bits_withSeed(key, length, table->seed);
    uint8_t all = 1;
    for (unsigned line = 0; line < table->lines; line++) {
        all &= table->data[FLOOR_OFFSET(*table, hash, line)];
    }
    return all;
}

/* Returns how many keys took the fast path. Strings never do: this is a floor for integers. */
static size_t run_groups(const floor_table *table, bl_keys keys, uint8_t *found) {
    size_t count = keys.type == BL_KEY_BYTES ? 0 : keys.count / BL_GROUP_KEYS * BL_GROUP_KEYS;
    table->run(table, keys.items, count, found);
    return count;
}

static bl_status add_many(void *self, const void *items, size_t count, size_t *done,
                          bl_key_type type) {
    bl_keys keys = {type, items, count};
    for (size_t i = run_groups(self, keys, nullptr); i < count; i++) {
        add(self, bl_key_at(keys, i).data, bl_key_at(keys, i).length);
    }
    if (done) {
        *done = count;
    }
    return BL_OK;
}

static void contains_many(const void *self, const void *items, size_t count, uint8_t *found,
                          bl_key_type type) {
    bl_keys keys = {type, items, count};
    for (size_t i = run_groups(self, keys, found); i < count; i++) {
        found[i] = contains(self, bl_key_at(keys, i).data, bl_key_at(keys, i).length);
    }
}

static void clear(void *self) {
    const floor_table *table = self;
    memset(table->data, 0, table->bytes);
}

static bl_status create(const bl_shape *shape, bl_isa isa, void **self) {
    static floor_batch *const BATCHES[] = BL_PER_ISA(floor_batch);
    /* Given a rate in place of a size, it takes the size of a classic filter. */
    double bits =
        shape->bits ? (double)shape->bits : (double)shape->capacity * -log2(shape->fpr) / M_LN2;
    double cache_lines = ceil(bits / 512);
    if (cache_lines > UINT32_MAX) {
        return BL_IMPOSSIBLE;
    }
    size_t bytes = (size_t)cache_lines * 64;
    floor_table *table = malloc(sizeof *table);
    uint8_t *data = bl_allocate_table(bytes);
    if (!table || !data) {
        free(table);
        bl_release_table(data, bytes);
        return BL_NO_MEMORY;
    }
    *table = (floor_table){.run = BATCHES[isa],
                           .data = data,
                           .bytes = bytes,
                           .seed = shape->seed,
                           .cache_lines = (uint32_t)cache_lines,
                           .lines = (unsigned)shape->params[0],
                           .prefetch = (long)bytes > sysconf(_SC_LEVEL2_CACHE_SIZE)};
    clear(table);
    *self = table;
    return BL_OK;
}

static void release(void *self) {
    floor_table *table = self;
    bl_release_table(table->data, table->bytes);
    free(table);
}

static size_t bytes(const void *self) {
    return ((const floor_table *)self)->bytes;
}

const bl_variant floor_variant = {
    .abi_version = BL_ABI_VERSION,
    .name = "floor",
    .summary = "No filter: the time to hash a key and access random cache lines",
    .params = {{.name = "lines",
                .summary = "cache lines touched for each key",
                .min = 1,
                .max = FLOOR_MAX_LINES,
                .fallback = 1}},
    .create = create,
    .free = release,
    .bytes = bytes,
    .clear = clear,
    .ops = {.add = add, .contains = contains, .add_many = add_many, .contains_many = contains_many},
};
