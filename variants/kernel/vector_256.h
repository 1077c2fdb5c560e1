/* The primitives of vector.h on 256 bits: AVX2, or pairs of NEON registers through SIMDe. */
#pragma once

#include <simde/x86/avx2.h>

#if !defined(SIMDE_X86_AVX2_NATIVE) && !defined(SIMDE_ARM_NEON_A64V8_NATIVE)
#error "this ISA would be emulated: a compiler flag is missing"
#endif

typedef uint64_t bl_lanes __attribute__((vector_size(32)));
typedef uint32_t bl_words __attribute__((vector_size(32)));
typedef bl_words bl_half;

BL_INLINE bl_lanes bl_lanes_mul32(bl_lanes a, uint64_t b) {
    return (bl_lanes)simde_mm256_mul_epu32((simde__m256i)a, simde_mm256_set1_epi64x((int64_t)b));
}

/* There is no 64-bit multiplication. A 32-bit one puts the high half's product in its place. */
BL_INLINE bl_lanes bl_lanes_mul_small(bl_lanes a, uint64_t c) {
    return bl_lanes_mul32(a, c) + (bl_lanes)((bl_words)a * (bl_words)BL_SPLAT(bl_lanes, c << 32));
}

BL_INLINE bl_lanes bl_lanes_mul(bl_lanes a, uint64_t c) {
    return bl_lanes_mul_small(a, (uint32_t)c) + (bl_lanes_mul32(a, c >> 32) << 32);
}

/* From the operators, GCC makes two instructions where b is in memory. */
#define BL_AND_NOT(a, b) ((typeof(a))simde_mm256_andnot_si256((simde__m256i)(b), (simde__m256i)(a)))

/* By whole bytes, one shuffle does the work of two shifts and an OR. */
BL_INLINE bl_lanes bl_lanes_rotate(bl_lanes v, int count) {
    if (count % 8 != 0) {
        return (v << count) | (v >> (64 - count));
    }
    const bl_lanes in_order = {0x0706'0504'0302'0100, 0x0F0E'0D0C'0B0A'0908, 0x0706'0504'0302'0100,
                               0x0F0E'0D0C'0B0A'0908};
    return (bl_lanes)simde_mm256_shuffle_epi8(
        (simde__m256i)v, (simde__m256i)((in_order << count) | (in_order >> (64 - count))));
}

BL_INLINE bl_lanes bl_lanes_make_one_hot(bl_lanes n) {
    return UINT64_C(1) << (n & 63);
}

/* Plain loads beat the gather instruction on AMD, and on Intel with current microcode. */
BL_INLINE bl_lanes bl_lanes_gather(const uint8_t *base, const uint64_t *offsets) {
    return (bl_lanes){bl_load64(base + offsets[0]), bl_load64(base + offsets[1]),
                      bl_load64(base + offsets[2]), bl_load64(base + offsets[3])};
}

BL_INLINE unsigned bl_lanes_test_nonzero(bl_lanes v) {
    return (unsigned)simde_mm256_movemask_pd((simde__m256d)(v == 0)) ^ 0xF;
}

BL_INLINE void bl_lanes_compress(uint64_t *out, bl_lanes v, unsigned bits) {
    /* For each choice of lanes, the words to move to the front. */
    static const bl_words ORDERS[16] = {{},
                                        {0, 1},
                                        {2, 3},
                                        {0, 1, 2, 3},
                                        {4, 5},
                                        {0, 1, 4, 5},
                                        {2, 3, 4, 5},
                                        {0, 1, 2, 3, 4, 5},
                                        {6, 7},
                                        {0, 1, 6, 7},
                                        {2, 3, 6, 7},
                                        {0, 1, 2, 3, 6, 7},
                                        {4, 5, 6, 7},
                                        {0, 1, 4, 5, 6, 7},
                                        {2, 3, 4, 5, 6, 7},
                                        {0, 1, 2, 3, 4, 5, 6, 7}};
    simde__m256i kept =
        simde_mm256_permutevar8x32_epi32((simde__m256i)v, (simde__m256i)ORDERS[bits]);
    memcpy(out, &kept, sizeof kept);
}

BL_INLINE void bl_lanes_flag_zero(uint8_t *flags, bl_lanes v) {
    /* The multiplication spreads four bits over four bytes. */
    uint32_t bytes = ((bl_lanes_test_nonzero(v) ^ 0xF) * 0x0020'4081U) & 0x0101'0101U;
    memcpy(flags, &bytes, sizeof bytes);
}

BL_INLINE bl_words bl_words_alternate(uint64_t x, size_t) {
    return (bl_words)((bl_lanes){} + x);
}

BL_INLINE bl_words bl_words_rotate(bl_words v, bl_words n) {
    return v << (n & 31);
}

BL_INLINE bl_words bl_words_make_one_hot(bl_words n) {
    return (bl_words)simde_mm256_sllv_epi32(simde_mm256_set1_epi32(1), (simde__m256i)n);
}

BL_INLINE bl_words bl_line_permute(const uint8_t *line, bl_words indexes) {
    simde__m256i low = simde_mm256_loadu_si256(line);
    simde__m256i high = simde_mm256_loadu_si256(line + 32);
    return (bl_words)simde_mm256_blendv_ps(
        (simde__m256)simde_mm256_permutevar8x32_epi32(low, (simde__m256i)indexes),
        (simde__m256)simde_mm256_permutevar8x32_epi32(high, (simde__m256i)indexes),
        (simde__m256)(indexes << 28));
}

BL_INLINE bool bl_is_zero(bl_lanes v) {
    /* Not testz, whose portable form is wrong in SIMDe 0.7.4. */
    return simde_mm256_testc_si256(simde_mm256_setzero_si256(), (simde__m256i)v) != 0;
}

BL_INLINE bool bl_half_is_zero(bl_half v) {
    return bl_is_zero((bl_lanes)v);
}

/* Saturating packs keep "not zero": each 128-bit half ends with one word for each vector. */
BL_INLINE simde__m256i bl_pack_four(const bl_lanes *v) {
    return simde_mm256_packs_epi16(simde_mm256_packs_epi32((simde__m256i)v[0], (simde__m256i)v[1]),
                                   simde_mm256_packs_epi32((simde__m256i)v[2], (simde__m256i)v[3]));
}

BL_INLINE void bl_flag_zero_vectors(uint8_t *flags, const bl_lanes *vectors) {
    bl_lanes quarters[4];
    BL_UNROLL
    for (size_t i = 0; i < 4; i++) {
        quarters[i] = (bl_lanes)bl_pack_four(vectors + (4 * i));
    }
    simde__m256i bytes = bl_pack_four(quarters);
    simde__m128i any = simde_mm_or_si128(simde_mm256_castsi256_si128(bytes),
                                         simde_mm256_extracti128_si256(bytes, 1));
    simde_mm_storeu_si128(flags, simde_mm_subs_epu8(simde_mm_set1_epi8(1), any));
}
