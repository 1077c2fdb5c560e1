/* bl_lines_set_bits sets `count` listed bits in each of up to BL_GROUP_KEYS cache lines. The list
 * has two bits for each line, then two more for each. */
#pragma once

#include "variants/kernel/vector.h"

BL_INLINE uint32_t bl_get_listed_bit(const uint32_t *bits, size_t lines, size_t line, size_t j) {
    return bits[(j / 2 * 2 * lines) + (2 * line) + (j % 2)];
}

#if BL_IS_SCALAR
BL_INLINE void bl_lines_set_bits(uint8_t *base, const uint64_t *offsets, size_t lines,
                                 const uint32_t *bits, size_t count) {
    uint8_t *blocks[BL_GROUP_KEYS];
    BL_UNROLL
    for (size_t i = 0; i < lines; i++) {
        blocks[i] = base + offsets[i];
    }
    for (size_t j = 0; j < count; j++) {
        BL_UNROLL
        for (size_t i = 0; i < lines; i++) {
            const uint32_t bit = bl_get_listed_bit(bits, lines, i, j);
            uint8_t *word = blocks[i] + ((size_t)(bit / 64) * 8);
            bl_store64(word, bl_load64(word) | (UINT64_C(1) << (bit % 64)));
        }
    }
}
#else
constexpr size_t BL_LINE_VECTORS = BL_LINE_BYTES / sizeof(bl_words);
/* The lines whose masks are built side by side, in registers. */
constexpr size_t BL_LINES_AT_ONCE = BL_VECTOR_BITS == 512 ? BL_GROUP_KEYS : 2;

/* Part of a line with one bit set. In every other word, the shift is by 32 or more. */
BL_INLINE bl_words bl_line_make_one_hot(uint32_t bit, size_t part) {
    static const uint32_t STARTS[] = {0,   32,  64,  96,  128, 160, 192, 224,
                                      256, 288, 320, 352, 384, 416, 448, 480};
    return bl_words_make_one_hot(bit ^ BL_LOAD(bl_words, STARTS + (part * BL_WORDS)));
}

BL_INLINE void bl_lines_set_bits(uint8_t *base, const uint64_t *offsets, size_t lines,
                                 const uint32_t *bits, size_t count) {
    const size_t step = bl_get_chunk_size(0, lines, BL_LINES_AT_ONCE);
    for (size_t first = 0; first < lines; first += step) {
        bl_words masks[BL_LINES_AT_ONCE * BL_LINE_VECTORS];
        BL_UNROLL
        for (size_t i = 0; i < step * BL_LINE_VECTORS; i++) {
            masks[i] = (bl_words){};
        }
        /* Two bits at a time, since one AVX-512 instruction can OR three vectors. */
        const uint32_t *rest = bits + (2 * first);
        size_t left = count;
        for (; left >= 2; left -= 2, rest += 2 * lines) {
            BL_UNROLL
            for (size_t i = 0; i < step * BL_LINE_VECTORS; i++) {
                const size_t line = i / BL_LINE_VECTORS;
                masks[i] |= bl_line_make_one_hot(bl_get_listed_bit(rest, lines, line, 0),
                                                 i % BL_LINE_VECTORS) |
                            bl_line_make_one_hot(bl_get_listed_bit(rest, lines, line, 1),
                                                 i % BL_LINE_VECTORS);
            }
        }
        if (left == 1) {
            BL_UNROLL
            for (size_t i = 0; i < step * BL_LINE_VECTORS; i++) {
                masks[i] |= bl_line_make_one_hot(
                    bl_get_listed_bit(rest, lines, i / BL_LINE_VECTORS, 0), i % BL_LINE_VECTORS);
            }
        }
        BL_UNROLL
        for (size_t line = 0; line < step; line++) {
            uint8_t *part = base + offsets[first + line];
            BL_UNROLL
            for (size_t i = 0; i < BL_LINE_VECTORS; i++, part += sizeof(bl_words)) {
                BL_STORE(bl_words, part,
                         BL_LOAD(bl_words, part) | masks[(line * BL_LINE_VECTORS) + i]);
            }
        }
    }
}
#endif
