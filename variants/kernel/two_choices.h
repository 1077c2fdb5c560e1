/* Addressing for filters that store a fingerprint in one of two cells, and can move it to the
 * other. */
#pragma once

#include "variants/kernel/hash.h"

/* From 0 to count - 1, and independent of the hash's leading bits, which choose the first cell. */
#define BL_FINGERPRINT(hash, count) (BL_MUL32(BL_MUL32(hash, BL_REMIX_MULTIPLIER), count) >> 32)

/* A key's two cells add up to a hash of its fingerprint, modulo the table. Unlike the usual XOR,
 * that works for any number of cells. The hash must not be linear, or evictions stay in a band.
 * Cells are given as multiples of `width`. */
#define BL_DEFINE_OTHER_CHOICE(type, name)                                                         \
    BL_INLINE type name(const bl_table *table, type cell, type fingerprint, uint64_t width) {      \
        type mixed = BL_MUL32(fingerprint, 0x9E37'79B1);                                           \
        mixed = BL_MUL32(mixed ^ (mixed >> 16), 0x85EB'CA6B);                                      \
        const type sum = BL_SHIFT_RIGHT(BL_MUL32(mixed, table->range.factor), table->range.shift); \
        const type other =                                                                         \
            (__builtin_constant_p(width) ? sum * width : BL_MUL_SMALL(sum, width)) - cell;         \
        return other + (-(other >> 63) & (table->range.size * width));                             \
    }
BL_DEFINE_OTHER_CHOICE(uint64_t, bl_scalar_get_other_choice)
BL_DEFINE_OTHER_CHOICE(bl_lanes, bl_lanes_get_other_choice)
#define BL_OTHER_CHOICE(table, cell, fingerprint, width)                                           \
    BL_OVERLOAD(get_other_choice, cell)(table, cell, fingerprint, width)
