/* Lookups in the default filter, simd:k=8,word_bits=32, that are inlined into your code. They give
 * the answers of bl_contains_u64 and bl_contains_hash, without the call. Only bl_get_simd_view
 * needs the library. Compile with -mavx2 or -march=native for the most speed; without, x86-64 still
 * uses AVX2 where the CPU has it. Names that start with bl_inline or BL_INLINE are private. */
#ifndef BLOOMLAB_INLINE_H
#define BLOOMLAB_INLINE_H

#include <bloomlab.h>

#ifdef __AVX2__
#include <immintrin.h>
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* It sees later adds, and is valid until the filter is freed. For bare tables of one plan, copy a
 * view and set its `table`. */
typedef struct bl_simd_view {
    const uint8_t *table;
    uint64_t block_count;
    uint64_t hash_secret;
    bool has_avx2;
} bl_simd_view;

#pragma GCC visibility push(default)
/* BL_UNSUPPORTED for any other layout, and for a Parquet filter, which has another hash. */
BL_NODISCARD bl_status bl_get_simd_view(const bl_filter *filter, bl_simd_view *out);
#pragma GCC visibility pop

/* XXH3's case for 8-byte input. The library also runs it on vectors, with its own two operations.
 */
#define BL_INLINE_HASH_WORD(x, secret, rotate, multiply)                                           \
    ((x) = rotate(x, 32) ^ (secret),                                                               \
     (x) = multiply((x) ^ rotate(x, 49) ^ rotate(x, 24), UINT64_C(0x9FB21C651E98DF25)),            \
     (x) = multiply((x) ^ (((x) >> 35) + 8), UINT64_C(0x9FB21C651E98DF25)), (x) ^ ((x) >> 28))
#define BL_INLINE_ROTATE(x, count) (((x) << (count)) | ((x) >> (64 - (count))))
#define BL_INLINE_MULTIPLY(x, y) ((x) * (y))

/* From Apache Parquet's BloomFilter.md. */
static const uint32_t bl_inline_salts[8] __attribute__((aligned(32), unused)) = {
    0x47b6137b, 0x44974d91, 0x8824ad5b, 0xa2b7289d, 0x705495c7, 0x2df1424b, 0x9efc4947, 0x5c6bfb31};

static inline const uint8_t *bl_inline_find_block(const bl_simd_view *view, uint64_t hash) {
    return view->table + ((((hash >> 32) * view->block_count) >> 32) * 32);
}

static inline bool bl_simd_contains_hash(const bl_simd_view *view, uint64_t hash) {
    const uint8_t *block = bl_inline_find_block(view, hash);
    const uint32_t pattern = (uint32_t)hash;
#ifdef __AVX2__
    const __m256i products =
        _mm256_mullo_epi32(_mm256_set1_epi32((int)pattern),
                           _mm256_load_si256((const __m256i *)(const void *)bl_inline_salts));
    return _mm256_testc_si256(
               _mm256_loadu_si256((const __m256i *)(const void *)block),
               _mm256_sllv_epi32(_mm256_set1_epi32(1), _mm256_srli_epi32(products, 27))) != 0;
#else
#if defined(__x86_64__) && defined(__SSE2__)
    /* Intrinsics cannot be inlined into baseline code. On 128 bits, these leave no upper halves
     * dirty. */
    if (__builtin_expect(view->has_avx2, 1)) {
        typedef uint32_t words __attribute__((vector_size(16), aligned(1), may_alias));
        const words *salts = (const words *)(const void *)bl_inline_salts;
        const words *halves = (const words *)(const void *)block;
        const words ones = {1, 1, 1, 1};
        words low = {pattern, pattern, pattern, pattern};
        words high;
        bool found;
        __asm__("vpmulld %[high_salts], %[low], %[high]; vpmulld %[low_salts], %[low], %[low];"
                "vpsrld $27, %[high], %[high]; vpsrld $27, %[low], %[low];"
                "vpsllvd %[high], %[ones], %[high]; vpsllvd %[low], %[ones], %[low];"
                "vpandn %[high], %[high_half], %[high]; vpandn %[low], %[low_half], %[low];"
                "vpor %[high], %[low], %[low]; vptest %[low], %[low]"
                : [low] "+&x"(low), [high] "=&x"(high), "=@ccz"(found)
                : [low_salts] "xm"(salts[0]), [high_salts] "xm"(salts[1]), [ones] "x"(ones),
                  [low_half] "x"(halves[0]), [high_half] "x"(halves[1]));
        return found;
    }
#endif
    uint32_t missing = 0;
    for (size_t i = 0; i < 8; i++) {
        uint32_t word;
        __builtin_memcpy(&word, block + (4 * i), sizeof word);
        missing |= (UINT32_C(1) << ((pattern * bl_inline_salts[i]) >> 27)) & ~word;
    }
    return missing == 0;
#endif
}

static inline bool bl_simd_contains_u64(const bl_simd_view *view, uint64_t key) {
    return bl_simd_contains_hash(
        view, BL_INLINE_HASH_WORD(key, view->hash_secret, BL_INLINE_ROTATE, BL_INLINE_MULTIPLY));
}

#ifdef __cplusplus
}
#endif
#endif
