/* The kernel of every filter that keeps a key's bits in one block. A layout says how a hash picks
 * its block and its pattern, and how a pattern is set in a block and tested against one. */
#pragma once

#include "variants/kernel/concurrent.h"
#include "variants/kernel/methods.h"
#include "variants/kernel/partition.h"
#include "variants/kernel/pipeline.h"

typedef struct bl_location {
    uint64_t offset; /* of the block, in bytes */
    uint64_t pattern;
} bl_location;

typedef struct bl_locations {
    bl_lanes offset;
    bl_lanes pattern;
} bl_locations;

/* Defines name_locate_one and name_locate_lanes, for one hash and for lanes, from two macros of the
 * table and the hash. */
#define BL_DEFINE_LOCATE(name, offset_of, pattern_of)                                              \
    BL_INLINE bl_location name##_locate_one([[maybe_unused]] const bl_table *table,                \
                                            uint64_t hash) {                                       \
        return (bl_location){offset_of(table, hash), pattern_of(table, hash)};                     \
    }                                                                                              \
    BL_INLINE bl_locations name##_locate_lanes([[maybe_unused]] const bl_table *table,             \
                                               bl_lanes hash) {                                    \
        return (bl_locations){offset_of(table, hash), pattern_of(table, hash)};                    \
    }

/* Addressing for blocks of a whole cache line. */
#define BL_LINE_OFFSET(table, hash) (BL_REDUCE(hash, (table)->range) * BL_LINE_BYTES)
#define BL_LINE_PATTERN(table, hash) BL_REMIX(hash)
BL_DEFINE_LOCATE(bl_line, BL_LINE_OFFSET, BL_LINE_PATTERN)

typedef struct bl_block_layout {
    size_t bytes;
    bl_location (*locate_one)(const bl_table *table, uint64_t hash);
    bl_locations (*locate_lanes)(const bl_table *table, bl_lanes hashes);
    void (*set)(const bl_table *table, uint8_t *block, uint64_t pattern);
    bool (*test)(const bl_table *table, const uint8_t *block, uint64_t pattern);
    void (*test_group)(const bl_table *table, const bl_group *group, uint8_t *found);
    void (*set_group)(const bl_table *table, const bl_group *group); /* NULL: key by key */
    bool (*contains)(const bl_table *table, uint64_t hash);          /* NULL: locate_one and test */
    bool may_straddle;                                               /* by table->straddle_bytes */
} bl_block_layout;

/* A test_group for layouts that probe a block as a vector. `missing` gives the pattern's bits that
 * the block lacks, in any arrangement. */
BL_INLINE void bl_test_each_block(const bl_table *table, const bl_group *group, uint8_t *found,
                                  bl_lanes (*missing)(const bl_table *, const uint8_t *,
                                                      uint64_t)) {
    bl_lanes vectors[BL_GROUP_KEYS];
    BL_UNROLL
    for (size_t i = 0; i < BL_GROUP_KEYS; i++) {
        vectors[i] =
            missing(table, table->data + group->accesses[0].offsets[i], group->patterns[i]);
    }
    bl_flag_zero_vectors(found, vectors);
}

/* Defines name_test and name_test_group from name_get_missing. */
#define BL_DEFINE_VECTOR_TESTS(name)                                                               \
    BL_INLINE bool name##_test(const bl_table *table, const uint8_t *block, uint64_t pattern) {    \
        return bl_is_zero(name##_get_missing(table, block, pattern));                              \
    }                                                                                              \
    BL_INLINE void name##_test_group(const bl_table *table, const bl_group *group,                 \
                                     uint8_t *found) {                                             \
        bl_test_each_block(table, group, found, name##_get_missing);                               \
    }

BL_INLINE size_t bl_block_get_extent(const bl_table *table, bl_block_layout layout) {
    return layout.may_straddle ? table->straddle_bytes : 0;
}

BL_INLINE bl_status bl_block_add(const bl_table *table, uint64_t hash, bl_block_layout layout) {
    bl_location location = layout.locate_one(table, hash);
    layout.set(table, table->data + location.offset, location.pattern);
    return BL_OK;
}

BL_INLINE bool bl_block_contains(const bl_table *table, uint64_t hash, bl_block_layout layout) {
    if (layout.contains != nullptr) {
        return layout.contains(table, hash);
    }
    bl_location location = layout.locate_one(table, hash);
    return layout.test(table, table->data + location.offset, location.pattern);
}

BL_INLINE void bl_block_locate(const bl_table *table, bl_lanes hashes, bl_group *group, size_t lane,
                               bl_block_layout layout) {
    bl_locations locations = layout.locate_lanes(table, hashes);
    BL_STORE(bl_lanes, group->accesses[0].offsets + lane, locations.offset);
    BL_STORE(bl_lanes, group->patterns + lane, locations.pattern);
}

BL_INLINE size_t bl_block_set_group(const bl_table *table, const bl_group *group,
                                    bl_block_layout layout) {
    if (layout.set_group != nullptr) {
        layout.set_group(table, group);
        return BL_GROUP_KEYS;
    }
    BL_UNROLL
    for (size_t i = 0; i < BL_GROUP_KEYS; i++) {
        layout.set(table, table->data + group->accesses[0].offsets[i], group->patterns[i]);
    }
    return BL_GROUP_KEYS;
}

/* Setting bits that are all set changes nothing, so a lookup and an add need no branch between
 * them. */
BL_INLINE bool bl_block_test_and_set(const bl_table *table, uint8_t *block, uint64_t pattern,
                                     bl_block_layout layout) {
    const bool found = layout.test(table, block, pattern);
    layout.set(table, block, pattern);
    return found;
}

BL_INLINE size_t bl_block_add_unseen_group(const bl_table *restrict table, const bl_group *group,
                                           uint8_t *seen, bl_block_layout layout) {
    BL_UNROLL_BY(4)
    for (size_t i = 0; i < BL_GROUP_KEYS; i++) {
        seen[i] = bl_block_test_and_set(table, table->data + group->accesses[0].offsets[i],
                                        group->patterns[i], layout);
    }
    return BL_GROUP_KEYS;
}

/* The concurrent calls run the same set and test on a private copy of the aligned words that the
 * block lies in. */
BL_INLINE bool bl_block_add_atomically(const bl_table *table, uint64_t hash,
                                       bl_block_layout layout) {
    const bl_location location = layout.locate_one(table, hash);
    const size_t skew = layout.may_straddle ? location.offset % sizeof(uint64_t) : 0;
    alignas(BL_LINE_BYTES) uint8_t bits[BL_LINE_BYTES + sizeof(uint64_t)] = {};
    layout.set(table, bits + skew, location.pattern);
    for (size_t i = 0; i < skew + layout.bytes; i += sizeof(uint64_t)) {
        bl_atomic_or(table->data + location.offset - skew + i, bl_load64(bits + i));
    }
    return true;
}

BL_INLINE bool bl_block_contains_atomically(const bl_table *table, uint64_t hash,
                                            bl_block_layout layout) {
    const bl_location location = layout.locate_one(table, hash);
    const size_t skew = layout.may_straddle ? location.offset % sizeof(uint64_t) : 0;
    alignas(BL_LINE_BYTES) uint8_t copy[BL_LINE_BYTES + sizeof(uint64_t)];
    BL_UNROLL
    for (size_t i = 0; i < skew + layout.bytes; i += sizeof(uint64_t)) {
        bl_store64(copy + i, bl_atomic_load(table->data + location.offset - skew + i));
    }
    return layout.test(table, copy + skew, location.pattern);
}

/* The bits that a key sets, found by setting them in an empty block. */
BL_INLINE size_t bl_block_get_positions(const bl_table *table, uint64_t hash, uint64_t *positions,
                                        bl_block_layout layout) {
    bl_location location = layout.locate_one(table, hash);
    alignas(BL_LINE_BYTES) uint8_t bits[BL_LINE_BYTES] = {};
    layout.set(table, bits, location.pattern);
    size_t count = 0;
    for (size_t bit = 0; bit < layout.bytes * 8; bit++) {
        if (((bits[bit / 8] >> (bit % 8)) & 1) != 0) {
            positions[count++] = (location.offset * 8) + bit;
        }
    }
    return count;
}

/* Defines name_ops from a constant layout. */
#define BL_DEFINE_BLOCK_FILTER(name, layout)                                                       \
    BL_INLINE bl_status name##_add_one(const bl_table *table, uint64_t hash) {                     \
        return bl_block_add(table, hash, layout);                                                  \
    }                                                                                              \
    BL_INLINE bool name##_contains_one(const bl_table *table, uint64_t hash) {                     \
        return bl_block_contains(table, hash, layout);                                             \
    }                                                                                              \
    BL_INLINE void name##_locate(const bl_table *table, bl_lanes hashes, bl_group *group,          \
                                 size_t lane) {                                                    \
        bl_block_locate(table, hashes, group, lane, layout);                                       \
    }                                                                                              \
    BL_INLINE size_t name##_add_group(const bl_table *table, const bl_group *group, void *,        \
                                      size_t) {                                                    \
        return bl_block_set_group(table, group, layout);                                           \
    }                                                                                              \
    BL_INLINE size_t name##_contains_group(const bl_table *table, const bl_group *group,           \
                                           void *found, size_t first) {                            \
        (layout).test_group(table, group, (uint8_t *)found + first);                               \
        return BL_GROUP_KEYS;                                                                      \
    }                                                                                              \
    BL_INLINE size_t name##_add_groups(const bl_table *table, bl_keys keys) {                      \
        bl_stages stages = {name##_locate, name##_add_group, .accesses = 1,                        \
                            .extent = bl_block_get_extent(table, layout), .writes = true};         \
        return bl_run_pipeline(table, keys, stages, nullptr);                                      \
    }                                                                                              \
    BL_INLINE size_t name##_contains_groups(const bl_table *table, bl_keys keys, uint8_t *found) { \
        bl_stages stages = {name##_locate, name##_contains_group, .accesses = 1,                   \
                            .extent = bl_block_get_extent(table, layout)};                         \
        return bl_run_pipeline(table, keys, stages, found);                                        \
    }                                                                                              \
    BL_INLINE size_t name##_add_unseen_group(const bl_table *table, const bl_group *group,         \
                                             void *seen, size_t first) {                           \
        return bl_block_add_unseen_group(table, group, (uint8_t *)seen + first, layout);           \
    }                                                                                              \
    static bl_status name##_add_unseen(void *self, bl_keys keys, uint8_t *seen, size_t *done) {    \
        const bl_table *restrict table = self;                                                     \
        bl_stages stages = {name##_locate, name##_add_unseen_group, .accesses = 1,                 \
                            .extent = bl_block_get_extent(table, layout), .writes = true};         \
        for (size_t i = bl_run_pipeline(table, keys, stages, seen); i < keys.count; i++) {         \
            const bl_location key = (layout).locate_one(table, bl_hash_key_at(table, keys, i));    \
            seen[i] = bl_block_test_and_set(table, table->data + key.offset, key.pattern, layout); \
        }                                                                                          \
        return bl_report_done(BL_OK, done, keys.count);                                            \
    }                                                                                              \
    static inline void name##_prefetch(const void *self, uint64_t hash) {                          \
        const bl_table *table = self;                                                              \
        const uint8_t *block = table->data + (layout).locate_one(table, hash).offset;              \
        __builtin_prefetch(block);                                                                 \
        if ((layout).may_straddle) {                                                               \
            __builtin_prefetch(block + table->straddle_bytes);                                     \
        }                                                                                          \
    }                                                                                              \
    BL_INLINE bool name##_add_atomically(const bl_table *table, uint64_t hash) {                   \
        return bl_block_add_atomically(table, hash, layout);                                       \
    }                                                                                              \
    BL_INLINE bool name##_contains_atomically(const bl_table *table, uint64_t hash) {              \
        return bl_block_contains_atomically(table, hash, layout);                                  \
    }                                                                                              \
    BL_DEFINE_CONCURRENT(name, name##_prefetch, name##_add_atomically, name##_contains_atomically) \
    BL_DEFINE_UPDATE(name##_add, name##_add_one, name##_add_groups)                                \
    BL_DEFINE_LOOKUP(name##_contains, name##_contains_one, name##_contains_groups)                 \
    BL_DEFINE_BULK_ADD(name, .add_many = name##_add_many, .add_blocks = name##_add_many,           \
                       .key_entries = 1)                                                           \
    static const bl_ops name##_ops = {.add_bulk = name##_add_bulk,                                 \
                                      .add_unseen = name##_add_unseen,                             \
                                      BL_METHODS(add, name##_add),                                 \
                                      BL_METHODS(contains, name##_contains),                       \
                                      .prefetch_hash = name##_prefetch,                            \
                                      .concurrent_add = name##_concurrent_add,                     \
                                      .concurrent_contains = name##_concurrent_contains}
