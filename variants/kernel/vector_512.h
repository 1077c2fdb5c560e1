/* The primitives of vector.h on AVX-512. With BL_EMULATE, for tests on any CPU, SIMDe runs the same
 * source as portable code; what SIMDe lacks has a plain form beside its intrinsic. */
#pragma once

/* First, since insert.h of SIMDe 0.7.4 uses it without including it. */
#include <simde/x86/avx512/setzero.h>

#include <simde/x86/avx512/cast.h>
#include <simde/x86/avx512/compress.h>
#include <simde/x86/avx512/extract.h>
#include <simde/x86/avx512/insert.h>
#include <simde/x86/avx512/mov.h>
#include <simde/x86/avx512/mul.h>
#include <simde/x86/avx512/packs.h>
#include <simde/x86/avx512/permutexvar.h>
#include <simde/x86/avx512/rolv.h>
#include <simde/x86/avx512/set1.h>
#include <simde/x86/avx512/sllv.h>
#include <simde/x86/avx512/test.h>

#if !defined(BL_EMULATE) &&                                                                        \
    !(defined(SIMDE_X86_AVX512BW_NATIVE) && defined(SIMDE_X86_AVX512VL_NATIVE))
#error "this ISA would be emulated: a compiler flag is missing"
#endif

typedef uint64_t bl_lanes __attribute__((vector_size(64)));
typedef uint32_t bl_words __attribute__((vector_size(64)));
typedef uint32_t bl_half __attribute__((vector_size(32)));

BL_INLINE bl_lanes bl_lanes_mul32(bl_lanes a, uint64_t b) {
    return (bl_lanes)simde_mm512_mul_epu32((simde__m512i)a, simde_mm512_set1_epi64((int64_t)b));
}

BL_INLINE bl_lanes bl_lanes_make_one_hot(bl_lanes n) {
#ifdef BL_EMULATE
    return UINT64_C(1) << (n & 63);
#else
    return (bl_lanes)simde_mm512_rolv_epi64(simde_mm512_set1_epi64(1), (simde__m512i)n);
#endif
}

/* Plain loads beat the gather instruction on AMD, and on Intel with current microcode. */
BL_INLINE bl_lanes bl_lanes_gather(const uint8_t *base, const uint64_t *offsets) {
    return (bl_lanes){bl_load64(base + offsets[0]), bl_load64(base + offsets[1]),
                      bl_load64(base + offsets[2]), bl_load64(base + offsets[3]),
                      bl_load64(base + offsets[4]), bl_load64(base + offsets[5]),
                      bl_load64(base + offsets[6]), bl_load64(base + offsets[7])};
}

BL_INLINE unsigned bl_lanes_test_nonzero(bl_lanes v) {
    return simde_mm512_test_epi64_mask((simde__m512i)v, (simde__m512i)v);
}

BL_INLINE void bl_lanes_compress(uint64_t *out, bl_lanes v, unsigned bits) {
    /* Compressing straight to memory is microcoded on AMD. */
    simde__m512i kept = simde_mm512_maskz_compress_epi64((simde__mmask8)bits, (simde__m512i)v);
    memcpy(out, &kept, sizeof kept);
}

BL_INLINE void bl_lanes_flag_zero(uint8_t *flags, bl_lanes v) {
    simde__m128i bytes = simde_mm_mask_mov_epi8(
        simde_mm_set1_epi8(1), (simde__mmask16)bl_lanes_test_nonzero(v), simde_mm_setzero_si128());
    memcpy(flags, &bytes, 8);
}

BL_INLINE bl_words bl_words_alternate(uint64_t x, size_t) {
    return (bl_words)((bl_lanes){} + x);
}

BL_INLINE bl_words bl_words_rotate(bl_words v, bl_words n) {
#ifdef BL_EMULATE
    return v << (n & 31);
#else
    return (bl_words)simde_mm512_rolv_epi32((simde__m512i)v, (simde__m512i)n);
#endif
}

BL_INLINE bl_words bl_words_make_one_hot(bl_words n) {
    return (bl_words)simde_mm512_sllv_epi32(simde_mm512_set1_epi32(1), (simde__m512i)n);
}

BL_INLINE bl_words bl_line_permute(const uint8_t *line, bl_words indexes) {
    simde__m512i words;
    memcpy(&words, line, sizeof words);
    return (bl_words)simde_mm512_permutexvar_epi32((simde__m512i)indexes, words);
}

BL_INLINE bool bl_is_zero(bl_lanes v) {
    return bl_lanes_test_nonzero(v) == 0;
}

BL_INLINE bool bl_half_is_zero(bl_half v) {
    return simde_mm256_testc_si256(simde_mm256_setzero_si256(), (simde__m256i)v) != 0;
}

/* Saturating packs keep "not zero": each 128-bit quarter ends with one word for each vector. */
BL_INLINE simde__m512i bl_pack_four(const bl_lanes *v) {
    return simde_mm512_packs_epi16(simde_mm512_packs_epi32((simde__m512i)v[0], (simde__m512i)v[1]),
                                   simde_mm512_packs_epi32((simde__m512i)v[2], (simde__m512i)v[3]));
}

BL_INLINE simde__m128i bl_fold_quarters(simde__m256i two) {
    return simde_mm_or_si128(simde_mm256_castsi256_si128(two),
                             simde_mm256_extracti128_si256(two, 1));
}

BL_INLINE void bl_store_zero_flags(uint8_t *flags, simde__m128i bytes) {
    simde_mm_storeu_si128(flags, simde_mm_subs_epu8(simde_mm_set1_epi8(1), bytes));
}

BL_INLINE void bl_flag_zero_vectors(uint8_t *flags, const bl_lanes *vectors) {
    bl_lanes quarters[4];
    BL_UNROLL
    for (size_t i = 0; i < 4; i++) {
        quarters[i] = (bl_lanes)bl_pack_four(vectors + (4 * i));
    }
    simde__m512i bytes = bl_pack_four(quarters);
    bl_store_zero_flags(
        flags, bl_fold_quarters(simde_mm256_or_si256(simde_mm512_castsi512_si256(bytes),
                                                     simde_mm512_extracti64x4_epi64(bytes, 1))));
}

/* ---- Two 256-bit blocks in one vector, which only this ISA has ---- */

BL_INLINE bl_words bl_words_join(bl_half low, bl_half high) {
    return (bl_words)simde_mm512_inserti64x4(simde_mm512_castsi256_si512((simde__m256i)low),
                                             (simde__m256i)high, 1);
}

/* The low words of lanes `first` and `first` + 1, each across one half. */
BL_INLINE bl_words bl_words_broadcast_pair(bl_lanes values, size_t first) {
    const bl_words spread = {0, 0, 0, 0, 0, 0, 0, 0, 2, 2, 2, 2, 2, 2, 2, 2};
    return (bl_words)simde_mm512_permutexvar_epi32((simde__m512i)(spread + (uint32_t)(2 * first)),
                                                   (simde__m512i)values);
}

BL_INLINE bl_half bl_words_extract_half(bl_words both, bool high) {
    return (bl_half)(high ? simde_mm512_extracti64x4_epi64((simde__m512i)both, 1)
                          : simde_mm512_castsi512_si256((simde__m512i)both));
}

/* A byte for each half of BL_GROUP_KEYS / 2 vectors: 1 if all of it is zero. */
BL_INLINE void bl_flag_zero_halves(uint8_t *flags, const bl_lanes *vectors) {
    /* Quarters 0 and 1 end with a 16-bit word for each even key, 2 and 3 for each odd one. */
    simde__m512i words = simde_mm512_packs_epi32(bl_pack_four(vectors), bl_pack_four(vectors + 4));
    simde__m128i even = bl_fold_quarters(simde_mm512_castsi512_si256(words));
    simde__m128i odd = bl_fold_quarters(simde_mm512_extracti64x4_epi64(words, 1));
    bl_store_zero_flags(flags, simde_mm_packs_epi16(simde_mm_unpacklo_epi16(even, odd),
                                                    simde_mm_unpackhi_epi16(even, odd)));
}
