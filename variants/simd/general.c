/* Split blocks of up to 8 words, which may start at any byte. Blocks that overlap share their load,
 * so they need less memory for an FPR. A block is accessed as whole vectors, with no bits past its
 * words. */
#include "variants/kernel/block_filter.h"
#include "variants/kernel/quad.h"
#include "variants/simd/layout.h"

#define BLOCK_OFFSET(table, hash)                                                                  \
    BL_MUL_SMALL(BL_REDUCE(hash, (table)->range), get_layout(table)->step_bytes)
#define LOW_HALF_PATTERN(table, hash) (hash)
BL_DEFINE_LOCATE(narrow, BLOCK_OFFSET, LOW_HALF_PATTERN)
BL_DEFINE_LOCATE(wide, BLOCK_OFFSET, BL_LINE_PATTERN)

#if BL_IS_SCALAR
typedef uint64_t block_part;

BL_INLINE block_part get_narrow_mask(const bl_table *table, uint64_t pattern, size_t offset) {
    const uint64_t low = WORD_BITS(1U, (uint32_t)pattern, bl_inline_salts[offset / 4]);
    const uint64_t high = WORD_BITS(1U, (uint32_t)pattern, bl_inline_salts[(offset / 4) + 1]);
    return (low | (high << 32)) & (bl_load64(get_layout(table)->ones + offset) * UINT32_MAX);
}

#define bl_quad_and_not BL_AND_NOT
#define bl_quad_to_lanes(part) (part)
#else
typedef bl_quad block_part;

BL_INLINE block_part get_narrow_mask(const bl_table *table, uint64_t pattern, size_t) {
    return (bl_quad)WORD_BITS(BL_LOAD(bl_half, get_layout(table)->ones), (uint32_t)pattern,
                              BL_LOAD(bl_half, bl_inline_salts));
}
#endif

BL_INLINE block_part get_wide_mask(const bl_table *table, uint64_t pattern, size_t offset) {
    return BL_LOAD(block_part, get_layout(table)->ones + offset)
           << ((pattern >> BL_LOAD(block_part, PATTERN_SHIFTS + (offset / 8))) & 63);
}

/* `kind` is narrow for 32-bit words, or wide for 64-bit ones. */
#define DEFINE_LAYOUT(name, kind, access_bytes)                                                    \
    BL_INLINE void name##_set(const bl_table *table, uint8_t *block, uint64_t pattern) {           \
        BL_UNROLL                                                                                  \
        for (size_t i = 0; i < (access_bytes); i += sizeof(block_part)) {                          \
            BL_STORE(block_part, block + i,                                                        \
                     BL_LOAD(block_part, block + i) | get_##kind##_mask(table, pattern, i));       \
        }                                                                                          \
    }                                                                                              \
    BL_INLINE void name##_set_group(const bl_table *table, const bl_group *group) {                \
        alignas(BL_LINE_BYTES) uint8_t ones[access_bytes]; /* a copy that no store can alias */    \
        bl_table copy = {.data = table->data};                                                     \
        ((layout *)copy.constants)->ones = memcpy(ones, get_layout(table)->ones, sizeof ones);     \
        BL_UNROLL                                                                                  \
        for (size_t i = 0; i < BL_GROUP_KEYS; i++) {                                               \
            name##_set(&copy, copy.data + group->accesses[0].offsets[i], group->patterns[i]);      \
        }                                                                                          \
    }                                                                                              \
    BL_INLINE bl_lanes name##_get_missing(const bl_table *table, const uint8_t *block,             \
                                          uint64_t pattern) {                                      \
        block_part missing = {};                                                                   \
        BL_UNROLL                                                                                  \
        for (size_t i = 0; i < (access_bytes); i += sizeof(block_part)) {                          \
            missing |= bl_quad_and_not(get_##kind##_mask(table, pattern, i),                       \
                                       BL_LOAD(block_part, block + i));                            \
        }                                                                                          \
        return bl_quad_to_lanes(missing);                                                          \
    }                                                                                              \
    BL_DEFINE_VECTOR_TESTS(name)                                                                   \
    static const bl_block_layout name##_layout = {.bytes = (access_bytes),                         \
                                                  .locate_one = kind##_locate_one,                 \
                                                  .locate_lanes = kind##_locate_lanes,             \
                                                  .set = name##_set,                               \
                                                  .test = name##_test,                             \
                                                  .test_group = name##_test_group,                 \
                                                  .set_group = name##_set_group,                   \
                                                  .may_straddle = true};                           \
    BL_DEFINE_BLOCK_FILTER(name, name##_layout)

DEFINE_LAYOUT(words32, narrow, 32);
DEFINE_LAYOUT(four_words64, wide, 32);
DEFINE_LAYOUT(eight_words64, wide, 64);

const bl_ops *bl_simd_attach_general(bl_table *table) {
    static const uint32_t NARROW_ONES[16] = {1, 1, 1, 1, 1, 1, 1, 1};
    static const uint64_t WIDE_ONES[16] = {1, 1, 1, 1, 1, 1, 1, 1};
    const bl_shape *shape = &table->shape;
    layout *constants = (layout *)table->constants;
    constants->step_bytes = get_step_bytes(shape);
    table->straddle_bytes =
        constants->step_bytes == get_access_bytes(shape) ? 0 : get_access_bytes(shape) - 1;
    if (get_word_bytes(shape) == 4) {
        constants->ones = (const uint8_t *)(NARROW_ONES + 8 - table->probes);
        return &words32_ops;
    }
    constants->ones = (const uint8_t *)(WIDE_ONES + 8 - table->probes);
    return table->probes <= 4 ? &four_words64_ops : &eight_words64_ops;
}

#if BL_IS_SCALAR
size_t bl_simd_get_general_positions(const bl_table *table, uint64_t hash, uint64_t *positions) {
    return get_word_bytes(&table->shape) == 4
               ? bl_block_get_positions(table, hash, positions, words32_layout)
               : bl_block_get_positions(table, hash, positions, eight_words64_layout);
}
#endif
