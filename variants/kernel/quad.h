/* Primitives on 256 bits, for the layouts that are tied to that width. The vector ISAs share them,
 * and the scalar ISA has none. */
#pragma once

#include "variants/kernel/vector.h"

#if !BL_IS_SCALAR
#include <simde/x86/avx2.h>

typedef uint64_t bl_quad __attribute__((vector_size(32)));
typedef int8_t bl_quad_bytes __attribute__((vector_size(32)));
typedef uint16_t bl_quad_halfwords __attribute__((vector_size(32)));

BL_INLINE bl_quad bl_quad_and_not(bl_quad a, bl_quad b) {
    return (bl_quad)simde_mm256_andnot_si256((simde__m256i)b, (simde__m256i)a);
}

/* With zeros in any further lanes. */
BL_INLINE bl_lanes bl_quad_to_lanes(bl_quad v) {
#if BL_VECTOR_BITS == 512
    return (bl_lanes)bl_words_join((bl_half)v, (bl_half){});
#else
    return v;
#endif
}

/* A bit for each lane that is zero. */
BL_INLINE unsigned bl_quad_test_zero(bl_quad v) {
    return (unsigned)simde_mm256_movemask_pd((simde__m256d)(v == 0));
}

BL_INLINE bl_quad_bytes bl_quad_select_bytes(bl_quad_bytes mask, bl_quad_bytes if_set,
                                             bl_quad_bytes if_clear) {
    return (bl_quad_bytes)simde_mm256_blendv_epi8((simde__m256i)if_clear, (simde__m256i)if_set,
                                                  (simde__m256i)mask);
}

BL_INLINE uint32_t bl_quad_get_signs(bl_quad_bytes v) {
    return (uint32_t)simde_mm256_movemask_epi8((simde__m256i)v);
}

/* A bit for each of a cache line's elements that equals `value`. They have 1 or 2 bytes. */
BL_INLINE uint64_t bl_match_line(const uint8_t *line, uint64_t value, size_t element_bytes) {
    if (element_bytes == 1) {
        return bl_quad_get_signs(BL_LOAD(bl_quad_bytes, line) == (int8_t)value) |
               ((uint64_t)bl_quad_get_signs(BL_LOAD(bl_quad_bytes, line + 32) == (int8_t)value)
                << 32);
    }
    const simde__m256i packed = simde_mm256_packs_epi16(
        (simde__m256i)(BL_LOAD(bl_quad_halfwords, line) == (uint16_t)value),
        (simde__m256i)(BL_LOAD(bl_quad_halfwords, line + 32) == (uint16_t)value));
    return bl_quad_get_signs((bl_quad_bytes)simde_mm256_permute4x64_epi64(packed, 0xD8));
}

/* The parities of eight words for each of four keys: bit j of byte i is that of words[i][j / 4][j %
 * 4]. Each step halves the elements and merges two vectors, so that no lane idles. */
BL_INLINE uint32_t bl_get_parities(const bl_quad words[4][2]) {
    bl_half dwords[4];
    BL_UNROLL
    for (size_t i = 0; i < 4; i++) {
        const bl_half low = (bl_half)words[i][0];
        const bl_half high = (bl_half)words[i][1];
        dwords[i] = __builtin_shufflevector(low, high, 0, 2, 8, 10, 4, 6, 12, 14) ^
                    __builtin_shufflevector(low, high, 1, 3, 9, 11, 5, 7, 13, 15);
    }
    bl_quad_halfwords halfwords[2];
    BL_UNROLL
    for (size_t i = 0; i < 2; i++) {
        halfwords[i] = (bl_quad_halfwords)simde_mm256_blend_epi16(
            (simde__m256i)(dwords[i] ^ (dwords[i] >> 16)),
            (simde__m256i)(dwords[i + 2] ^ (dwords[i + 2] << 16)), 0xAA);
    }
    bl_quad_halfwords bytes = ((halfwords[0] ^ (halfwords[0] >> 8)) & 0xFF) |
                              (halfwords[1] ^ (halfwords[1] << 8)) >> 8 << 8;
    bytes ^= bytes << 4;
    bytes ^= bytes << 2;
    bytes ^= bytes << 1;
    /* Byte 4 * p + i is now of key i, and of word 0, 1, 4, 5, 2, 3, 6 or 7 by p. */
    const bl_quad_bytes by_word =
        (bl_quad_bytes)simde_mm256_permute4x64_epi64((simde__m256i)bytes, 0xD8);
    const bl_half by_key = (bl_half)__builtin_shufflevector(
        by_word, by_word, 0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15, 16, 20, 24, 28, 17,
        21, 25, 29, 18, 22, 26, 30, 19, 23, 27, 31);
    return bl_quad_get_signs(
        (bl_quad_bytes)__builtin_shufflevector(by_key, by_key, 0, 4, 1, 5, 2, 6, 3, 7));
}
#endif
