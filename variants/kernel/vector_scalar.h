/* The primitives of vector.h in plain C, one lane wide. */
#pragma once

typedef uint64_t bl_lanes;
typedef uint32_t bl_words;
typedef uint32_t bl_half;

BL_INLINE bl_lanes bl_lanes_mul32(bl_lanes a, uint64_t b) {
    return (uint64_t)(uint32_t)a * (uint32_t)b;
}

BL_INLINE bl_lanes bl_lanes_make_one_hot(bl_lanes n) {
    return UINT64_C(1) << (n % 64);
}

BL_INLINE bl_lanes bl_lanes_gather(const uint8_t *base, const uint64_t *offsets) {
    return bl_load64(base + offsets[0]);
}

BL_INLINE unsigned bl_lanes_test_nonzero(bl_lanes v) {
    return v != 0;
}

BL_INLINE void bl_lanes_compress(uint64_t *out, bl_lanes v, unsigned) {
    *out = v;
}

BL_INLINE void bl_lanes_flag_zero(uint8_t *flags, bl_lanes v) {
    *flags = v == 0;
}

BL_INLINE bl_words bl_words_alternate(uint64_t x, size_t first) {
    return (uint32_t)(x >> (first % 2 * 32));
}

BL_INLINE bl_words bl_words_rotate(bl_words v, bl_words n) {
    return v << (n % 32);
}

BL_INLINE bl_words bl_line_permute(const uint8_t *line, bl_words index) {
    uint32_t word;
    memcpy(&word, line + (index * sizeof word), sizeof word);
    return word;
}

BL_INLINE bool bl_is_zero(bl_lanes v) {
    return v == 0;
}

BL_INLINE bool bl_half_is_zero(bl_half v) {
    return v == 0;
}

BL_INLINE void bl_flag_zero_vectors(uint8_t *flags, const bl_lanes *vectors) {
    for (size_t i = 0; i < BL_GROUP_KEYS; i++) {
        flags[i] = vectors[i] == 0;
    }
}
