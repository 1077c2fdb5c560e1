/* The ISA's vectors. Kernels use C's operators on them, and these primitives for the rest.
 *
 *   bl_lanes   BL_LANES 64-bit values; usually one for each of several keys
 *   bl_words   BL_WORDS 32-bit words of one block
 *   bl_half    the same for a block of only 256 bits
 *
 * In the scalar ISA they are plain integers. Each of vector_*.h gives:
 *
 *   bl_lanes_mul32(a, b)            the low halves' full products
 *   bl_lanes_mul(a, c)              a * c; bl_lanes_mul_small is faster where c is below 2^32
 *   bl_lanes_rotate(v, n)           v rotated left by a constant
 *   bl_lanes_make_one_hot(n)             1 << (n % 64)
 *   bl_lanes_gather(base, offsets)  eight bytes from each byte offset
 *   bl_lanes_test_nonzero(v)             a bit for each lane that is not zero
 *   bl_lanes_compress(out, v, bits)     stores the chosen lanes together; may write a whole vector
 *   bl_lanes_flag_zero(flags, v)    a byte for each lane: 1 if it is zero
 *   bl_words_alternate(x, first)    x's low and high half in turn, as seen from word `first`
 *   bl_words_rotate(v, n)           v << (n % 32), where v is 0 or 1
 *   bl_words_make_one_hot(n)             1 << n, or 0 where n is 32 or more; not in the scalar ISA
 *   bl_line_permute(line, indexes)     the indexed words of a cache line; indexes are below 16
 *   BL_AND_NOT(a, b)                a & ~b
 *   bl_is_zero(v)                   whether a whole vector is zero
 *   bl_flag_zero_vectors(flags, v)  a byte for each of BL_GROUP_KEYS vectors: 1 if all of it is
 * zero
 */
#pragma once

#include "variants/kernel/builtin.h"

#include <string.h>

/* Batches move through the kernels in groups of this many keys, on every ISA. */
constexpr size_t BL_GROUP_KEYS = 16;

BL_INLINE bl_keys bl_get_whole_groups(bl_keys keys) {
    return bl_keys_slice(keys, 0, keys.count - (keys.count % BL_GROUP_KEYS));
}

/* The size of the chunk that starts at `first`. */
BL_INLINE size_t bl_get_chunk_size(size_t first, size_t end, size_t most) {
    return end - first < most ? end - first : most;
}

/* Unaligned loads and stores of any of the types. */
#define BL_LOAD(type, from) (*(type *)memcpy(&(type){}, (from), sizeof(type)))
#define BL_STORE(type, to, value) ((void)memcpy((to), &(struct { type v; }){(value)}, sizeof(type)))
#define BL_SPLAT(type, value) ((type){} + (value))

BL_INLINE uint64_t bl_load64(const void *from) {
    uint64_t value;
    memcpy(&value, from, sizeof value);
    return value;
}

BL_INLINE void bl_store64(void *to, uint64_t value) {
    memcpy(to, &value, sizeof value);
}

/* At least 57 bits, from any bit of an array on. */
BL_INLINE uint64_t bl_read_bits(const uint8_t *data, uint64_t bit) {
    return bl_load64(data + (bit / 8)) >> (bit % 8);
}

BL_INLINE void bl_flip_bits(uint8_t *data, uint64_t bit, uint64_t flips) {
    bl_store64(data + (bit / 8), bl_load64(data + (bit / 8)) ^ (flips << (bit % 8)));
}

#if BL_VECTOR_BITS == 512
#include "variants/kernel/vector_512.h"
#elif BL_VECTOR_BITS == 256
#include "variants/kernel/vector_256.h"
#else
#include "variants/kernel/vector_scalar.h"
#endif

constexpr size_t BL_LANES = sizeof(bl_lanes) / 8;
constexpr size_t BL_WORDS = sizeof(bl_words) / 4;

#if BL_VECTOR_BITS != 256
/* These ISAs have an instruction for each. */
BL_INLINE bl_lanes bl_lanes_mul(bl_lanes a, uint64_t c) {
    return a * c;
}

#define bl_lanes_mul_small bl_lanes_mul
#define BL_AND_NOT(a, b) ((a) & ~(b))

BL_INLINE bl_lanes bl_lanes_rotate(bl_lanes v, int count) {
    return (v << count) | (v >> (64 - count));
}
#endif

/* For the results of bl_lanes_test_nonzero: the first `count` lanes, and how many lanes are chosen.
 */
BL_INLINE unsigned bl_get_leading_lanes(size_t count) {
    return (1U << (count < BL_LANES ? count : BL_LANES)) - 1;
}

BL_INLINE size_t bl_count_lanes(unsigned bits) {
    return BL_LANES == 1 ? bits : (size_t)__builtin_popcount(bits);
}

/* All ones in each lane where a < b, unsigned. */
#define BL_LESS(a, b) (BL_IS_SCALAR ? -(bl_lanes)((a) < (b)) : (bl_lanes)((a) < (b)))

/* ---- Forms that take one value or lanes, so that addressing is written once for both ---- */

BL_INLINE uint64_t bl_scalar_mul32(uint64_t a, uint64_t b) {
    return (uint64_t)(uint32_t)a * (uint32_t)b;
}

BL_INLINE uint64_t bl_scalar_mul(uint64_t a, uint64_t c) {
    return a * c;
}

#define bl_scalar_mul_small bl_scalar_mul

BL_INLINE uint64_t bl_scalar_rotate(uint64_t x, int count) {
    return (x << count) | (x >> (64 - count));
}

BL_INLINE uint64_t bl_scalar_make_one_hot(uint64_t n) {
    return UINT64_C(1) << (n % 64);
}

BL_INLINE uint64_t bl_scalar_reduce(uint64_t hash, bl_range range) {
    return (uint64_t)(((unsigned __int128)hash * range.size) >> 64);
}

BL_INLINE bl_lanes bl_lanes_reduce(bl_lanes hash, bl_range range) {
    bl_lanes carry = bl_lanes_mul32(hash, range.factor) >> 32;
    return (bl_lanes_mul32(hash >> 32, range.factor) + carry) >> BL_SPLAT(bl_lanes, range.shift);
}

#define BL_OVERLOAD(name, x) _Generic((x), uint64_t: bl_scalar_##name, default: bl_lanes_##name)
#define BL_MUL(x, c) BL_OVERLOAD(mul, x)(x, c)
#define BL_MUL32(x, c) BL_OVERLOAD(mul32, x)(x, c)
#define BL_MUL_SMALL(x, c) BL_OVERLOAD(mul_small, x)(x, c)
#define BL_ONE_HOT(x) BL_OVERLOAD(make_one_hot, x)(x)
/* hash * range.size / 2^64. Using only 32 bits of the hash would load a large table unevenly. */
#define BL_REDUCE(hash, range) BL_OVERLOAD(reduce, hash)(hash, range)
/* Shifts by a run-time count. A vector of counts is the cheaper instruction. */
#define BL_SHIFT_RIGHT(x, count) ((x) >> BL_SPLAT(typeof_unqual(x), count))
#define BL_ROTATE(x, count) BL_OVERLOAD(rotate, x)(x, count)
