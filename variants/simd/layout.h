/* The split block filter's layouts. A key has `blocks` blocks of k words, and sets one bit in each
 * word. */
#pragma once

#include "variants/kernel/hash.h"

enum { PARAM_K, PARAM_WORD_BITS, PARAM_STRIDE, PARAM_BLOCKS };

/* A bit in each 32-bit word, chosen by the top five bits of a product. */
#define WORD_BITS(ones, patterns, salts) ((ones) << (((patterns) * (salts)) >> 27))
/* In 64-bit words, six bits of the pattern choose each bit, from the top down. */
alignas(BL_LINE_BYTES) static const uint64_t PATTERN_SHIFTS[] = {58, 52, 46, 40, 34, 28, 22, 16};

typedef struct __attribute__((may_alias)) layout {
    uint64_t step_bytes;     /* from one block's start to the next */
    const uint8_t *ones;     /* a 1 in each of the k words, and then zeros */
    const bl_ops *one_block; /* the kernels for one of a key's blocks */
    size_t block_count;
} layout;

BL_INLINE const layout *get_layout(const bl_table *table) {
    return (const layout *)table->constants;
}

static inline size_t get_word_count(const bl_shape *shape) {
    return (size_t)shape->params[PARAM_K];
}

static inline size_t get_word_bytes(const bl_shape *shape) {
    return (size_t)shape->params[PARAM_WORD_BITS] / 8;
}

static inline size_t get_block_bytes(const bl_shape *shape) {
    return get_word_count(shape) * get_word_bytes(shape);
}

static inline size_t get_step_bytes(const bl_shape *shape) {
    return shape->params[PARAM_STRIDE] != 0 ? 1 : get_block_bytes(shape);
}

/* The kernels access whole vectors, so this much from a block's start is within the table. */
static inline size_t get_access_bytes(const bl_shape *shape) {
    return get_block_bytes(shape) <= 32 ? 32 : BL_LINE_BYTES;
}

static inline uint64_t get_start_count(const bl_shape *shape) {
    const uint64_t bytes = shape->bits / 8;
    return bytes < get_access_bytes(shape)
               ? 0
               : ((bytes - get_access_bytes(shape)) / get_step_bytes(shape)) + 1;
}

/* 8x32, 8x64 and 16x32 on aligned blocks, which have kernels of their own. */
static inline bool is_fixed_layout(const bl_shape *shape) {
    return get_word_count(shape) >= 8 && shape->params[PARAM_STRIDE] == 0;
}

static inline bool is_parquet_layout(const bl_shape *shape) {
    return is_fixed_layout(shape) && get_block_bytes(shape) == 32;
}

/* The hash that addresses block `index` of a key. */
#define BLOCK_HASH(hash, index) ((index) == 0 ? (hash) : BL_MUL(hash, bl_salts64[index]))

/* Each gives the bits that one block's hash sets. */
size_t bl_simd_get_fixed_positions(const bl_table *table, uint64_t hash, uint64_t *positions);
size_t bl_simd_get_general_positions(const bl_table *table, uint64_t hash, uint64_t *positions);

#define bl_simd_attach_general BL_ISA_SYMBOL(bl_simd_attach_general)
const bl_ops *bl_simd_attach_general(bl_table *table);
#define bl_simd_multi_block_ops BL_ISA_SYMBOL(bl_simd_multi_block_ops)
extern const bl_ops bl_simd_multi_block_ops;
