/* Keys to 64-bit hashes: XXH3 with a seed. */
#pragma once

#include "variants/kernel/vector.h"

#include <bloomlab/inline.h>

/* XXH3's case for 8-byte input, spelt out so that it runs across lanes and reads the seed once.
 * The tests hold it equal to the xxHash library's. */
static inline uint64_t bl_make_word_secret(uint64_t seed) {
    return UINT64_C(0xC73A'B174'C5EC'D5A2) -
           (seed ^ ((uint64_t)__builtin_bswap32((uint32_t)seed) << 32));
}

#define BL_DEFINE_HASH_WORD(type, name)                                                            \
    BL_INLINE type name(type key, uint64_t secret) {                                               \
        return BL_INLINE_HASH_WORD(key, secret, BL_ROTATE, BL_MUL);                                \
    }
BL_DEFINE_HASH_WORD(uint64_t, bl_scalar_hash_word)
BL_DEFINE_HASH_WORD(bl_lanes, bl_lanes_hash_word)
#define BL_HASH_WORD(key, secret) BL_OVERLOAD(hash_word, key)(key, secret)

/* Fresh bits for use within a block, once the hash's leading bits have chosen the block. The
 * multiplier has 32 bits because AVX2 has no wider multiplication. */
constexpr uint64_t BL_REMIX_MULTIPLIER = 0xE9C5'AAA5;
#define BL_REMIX(hash) BL_MUL_SMALL(hash, BL_REMIX_MULTIPLIER)

/* Constants without structure, for multiplicative probes: the SplitMix64 sequence, made odd. */
#define BL_XORSHIFT(x, count) ((x) ^ ((x) >> (count)))
#define BL_SALT(i)                                                                                 \
    (BL_XORSHIFT(                                                                                  \
         BL_XORSHIFT(BL_XORSHIFT(((i) + 1) * 0x9E37'79B9'7F4A'7C15U, 30) * 0xBF58'476D'1CE4'E5B9U, \
                     27) *                                                                         \
             0x94D0'49BB'1331'11EBU,                                                               \
         31) |                                                                                     \
     1)
#define BL_LIST_4(f, i) f(i), f((i) + 1), f((i) + 2), f((i) + 3)
#define BL_LIST_16(f, i)                                                                           \
    BL_LIST_4(f, i), BL_LIST_4(f, (i) + 4), BL_LIST_4(f, (i) + 8), BL_LIST_4(f, (i) + 12)
#define BL_LIST_64_FROM(f, i)                                                                      \
    BL_LIST_16(f, i), BL_LIST_16(f, (i) + 16), BL_LIST_16(f, (i) + 32), BL_LIST_16(f, (i) + 48)
#define BL_LIST_64(f) BL_LIST_64_FROM(f, 0)

/* One for each probe: BL_SALT(i), and its low half. */
extern const uint64_t bl_salts64[BL_MAX_POSITIONS];
extern const uint32_t bl_salts32[BL_MAX_POSITIONS];

#define bl_hash_bytes BL_ISA_SYMBOL(bl_hash_bytes)
uint64_t bl_hash_bytes(const void *key, size_t length, uint64_t seed);

/* Strings are best hashed this many at a time. */
constexpr size_t BL_STRING_CHUNK = 256;

typedef void bl_batch_hasher(const bl_table *table, const void *items, size_t count,
                             uint64_t *hashes, bl_key_type type);
bl_batch_hasher bl_hash_items_scalar, bl_hash_items_neon, bl_hash_items_avx2, bl_hash_items_avx512;

/* The hashes of a batch of any type. Here and in the vtable, a batch crosses a call in registers:
 * GCC copies a bl_keys argument with a load that has to wait for every earlier instruction. */
BL_INLINE void bl_hash_batch(const bl_table *table, bl_keys keys, uint64_t *hashes) {
    BL_ISA_SYMBOL(bl_hash_items)(table, keys.items, keys.count, hashes, keys.type);
}

BL_INLINE uint64_t bl_hash_key_at(const bl_table *table, bl_keys keys, size_t i) {
    if (keys.type == BL_KEY_BYTES) {
        bl_key key = ((const bl_key *)keys.items)[i];
        return bl_hash_bytes(key.data, key.length, table->shape.seed);
    }
    uint64_t word = bl_load64((const uint8_t *)keys.items + (i * sizeof word));
    return keys.type == BL_KEY_U64 ? BL_HASH_WORD(word, table->word_secret) : word;
}
