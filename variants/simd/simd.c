/* The split block Bloom filter: one bit in each word of a block, probed as a vector. This file has
 * the aligned layouts of 8 and 16 words. */
#include "variants/kernel/block_filter.h"
#include "variants/simd/layout.h"

/* Defines name_set and name_find_missing for a block of `bytes`, covered by vectors of `type`. */
#define DEFINE_SPLIT_BLOCK(name, type, bytes)                                                      \
    BL_INLINE void name##_set(const bl_table *, uint8_t *block, uint64_t pattern) {                \
        BL_UNROLL                                                                                  \
        for (size_t offset = 0; offset < (bytes); offset += sizeof(type)) {                        \
            BL_STORE(type, block + offset,                                                         \
                     BL_LOAD(type, block + offset) | name##_get_mask(pattern, offset));            \
        }                                                                                          \
    }                                                                                              \
    BL_INLINE type name##_find_missing(const uint8_t *block, uint64_t pattern) {                   \
        type missing = {};                                                                         \
        BL_UNROLL                                                                                  \
        for (size_t offset = 0; offset < (bytes); offset += sizeof(type)) {                        \
            missing |=                                                                             \
                BL_AND_NOT(name##_get_mask(pattern, offset), BL_LOAD(type, block + offset));       \
        }                                                                                          \
        return missing;                                                                            \
    }

/* The rest of a layout whose block is a whole cache line. */
#define DEFINE_LINE_LAYOUT(name, layout)                                                           \
    BL_INLINE bl_lanes name##_get_missing(const bl_table *, const uint8_t *block,                  \
                                          uint64_t pattern) {                                      \
        return (bl_lanes)name##_find_missing(block, pattern);                                      \
    }                                                                                              \
    BL_DEFINE_VECTOR_TESTS(name)                                                                   \
    static const bl_block_layout layout = {.bytes = BL_LINE_BYTES,                                 \
                                           .locate_one = bl_line_locate_one,                       \
                                           .locate_lanes = bl_line_locate_lanes,                   \
                                           .set = name##_set,                                      \
                                           .test = name##_test,                                    \
                                           .test_group = name##_test_group}

/* ---- 8 x 32 bits, addressed as in Apache Parquet's BloomFilter.md ---- */

constexpr size_t PARQUET_BYTES = 32;

#define PARQUET_OFFSET(table, hash)                                                                \
    ((BL_MUL32((hash) >> 32, (table)->range.factor) >> 32) * PARQUET_BYTES)
#define PARQUET_PATTERN(table, hash) (hash)
BL_DEFINE_LOCATE(parquet, PARQUET_OFFSET, PARQUET_PATTERN)

BL_INLINE bl_half split8x32_get_mask(uint64_t pattern, size_t offset) {
    return WORD_BITS(1U, (uint32_t)pattern, BL_LOAD(bl_half, bl_inline_salts + (offset / 4)));
}
DEFINE_SPLIT_BLOCK(split8x32, bl_half, PARQUET_BYTES)

BL_INLINE bool split8x32_test(const bl_table *, const uint8_t *block, uint64_t pattern) {
    return bl_half_is_zero(split8x32_find_missing(block, pattern));
}

#if BL_VECTOR_BITS == 512
/* The masks of keys i and i + 1, in one vector. */
BL_INLINE bl_words split8x32_get_two_masks(const bl_group *group, size_t i) {
    const bl_half salts = BL_LOAD(bl_half, bl_inline_salts);
    const bl_lanes patterns = BL_LOAD(bl_lanes, group->patterns + (i - (i % BL_LANES)));
    return WORD_BITS(1U, bl_words_broadcast_pair(patterns, i % BL_LANES),
                     bl_words_join(salts, salts));
}

BL_INLINE void split8x32_test_group(const bl_table *table, const bl_group *group, uint8_t *found) {
    const uint64_t *offsets = group->accesses[0].offsets;
    bl_lanes missing[BL_GROUP_KEYS / 2];
    BL_UNROLL
    for (size_t i = 0; i < BL_GROUP_KEYS; i += 2) {
        bl_words blocks = bl_words_join(BL_LOAD(bl_half, table->data + offsets[i]),
                                        BL_LOAD(bl_half, table->data + offsets[i + 1]));
        missing[i / 2] = (bl_lanes)(split8x32_get_two_masks(group, i) & ~blocks);
    }
    bl_flag_zero_halves(found, missing);
}

BL_INLINE void split8x32_set_group(const bl_table *table, const bl_group *group) {
    bl_words masks[BL_GROUP_KEYS / 2];
    BL_UNROLL
    for (size_t i = 0; i < BL_GROUP_KEYS; i += 2) {
        masks[i / 2] = split8x32_get_two_masks(group, i);
    }
    BL_UNROLL
    for (size_t i = 0; i < BL_GROUP_KEYS; i++) {
        uint8_t *block = table->data + group->accesses[0].offsets[i];
        BL_STORE(bl_half, block,
                 BL_LOAD(bl_half, block) | bl_words_extract_half(masks[i / 2], i % 2));
    }
}
#else
BL_INLINE bl_lanes split8x32_get_missing(const bl_table *, const uint8_t *block, uint64_t pattern) {
    return (bl_lanes)split8x32_find_missing(block, pattern);
}

BL_INLINE void split8x32_test_group(const bl_table *table, const bl_group *group, uint8_t *found) {
    bl_test_each_block(table, group, found, split8x32_get_missing);
}

#define split8x32_set_group nullptr
#endif

/* The code that users inline. */
BL_INLINE bool split8x32_contains_inline(const bl_table *table, uint64_t hash) {
    return bl_simd_contains_hash(
        &(bl_simd_view){.table = table->data, .block_count = table->range.factor}, hash);
}

static const bl_block_layout SPLIT_8X32 = {.bytes = PARQUET_BYTES,
                                           .locate_one = parquet_locate_one,
                                           .locate_lanes = parquet_locate_lanes,
                                           .set = split8x32_set,
                                           .test = split8x32_test,
                                           .test_group = split8x32_test_group,
                                           .set_group = split8x32_set_group,
                                           .contains = split8x32_contains_inline};
BL_DEFINE_BLOCK_FILTER(split8x32, SPLIT_8X32);

/* ---- 16 x 32 bits: as above, with the two halves of the pattern in turn ---- */

BL_INLINE bl_words split16x32_get_mask(uint64_t pattern, size_t offset) {
    return WORD_BITS(1U, bl_words_alternate(pattern, offset / 4),
                     BL_LOAD(bl_words, bl_salts32 + (offset / 4)));
}
DEFINE_SPLIT_BLOCK(split16x32, bl_words, BL_LINE_BYTES)
DEFINE_LINE_LAYOUT(split16x32, SPLIT_16X32);
BL_DEFINE_BLOCK_FILTER(split16x32, SPLIT_16X32);

/* ---- 8 x 64 bits: six bits of the pattern for each word, from the top down ---- */

BL_INLINE bl_lanes split8x64_get_mask(uint64_t pattern, size_t offset) {
    return bl_lanes_make_one_hot(pattern >> BL_LOAD(bl_lanes, PATTERN_SHIFTS + (offset / 8)));
}
DEFINE_SPLIT_BLOCK(split8x64, bl_lanes, BL_LINE_BYTES)
DEFINE_LINE_LAYOUT(split8x64, SPLIT_8X64);
BL_DEFINE_BLOCK_FILTER(split8x64, SPLIT_8X64);

static const bl_ops *get_fixed_ops(const bl_shape *shape) {
    if (is_parquet_layout(shape)) {
        return &split8x32_ops;
    }
    return get_word_count(shape) == 8 ? &split8x64_ops : &split16x32_ops;
}

BL_DECLARE_ATTACH(bl_simd_attach);
const bl_ops *BL_ISA_SYMBOL(bl_simd_attach)(bl_table *table) {
    const bl_shape *shape = &table->shape;
    layout *constants = (layout *)table->constants;
    table->probes = get_word_count(shape);
    table->range = bl_make_range(get_start_count(shape));
    constants->one_block =
        is_fixed_layout(shape) ? get_fixed_ops(shape) : bl_simd_attach_general(table);
    constants->block_count = (size_t)shape->params[PARAM_BLOCKS];
    return constants->block_count == 1 ? constants->one_block : &bl_simd_multi_block_ops;
}

#if BL_IS_SCALAR
size_t bl_simd_get_fixed_positions(const bl_table *table, uint64_t hash, uint64_t *positions) {
    if (is_parquet_layout(&table->shape)) {
        return bl_block_get_positions(table, hash, positions, SPLIT_8X32);
    }
    return table->probes == 8 ? bl_block_get_positions(table, hash, positions, SPLIT_8X64)
                              : bl_block_get_positions(table, hash, positions, SPLIT_16X32);
}
#endif
