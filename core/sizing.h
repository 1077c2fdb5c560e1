/* Inverting a variant's model by search: the size for a rate, or the best rate for a size. */
#pragma once

#include "core/spec.h"

/* Far past any machine's memory, and low enough that positions never overflow. */
constexpr uint64_t BL_MAX_BITS = UINT64_C(1) << 54;

typedef struct bl_sizing {
    bl_spec spec;
    uint64_t capacity;
    double fpr;    /* what the model must meet, or 0 for the lowest within `bits` */
    uint64_t bits; /* the most that the table may have, or 0 for no limit */
} bl_sizing;

/* Chooses the open parameters and the size, and sets all of `shape` but its fpr and seed.
 * BL_INVALID if no layout has these parameters, BL_IMPOSSIBLE if none meets the request. Sets no
 * cause. */
[[nodiscard]] bl_status bl_size(const bl_sizing *request, bl_shape *shape);

/* 0 if no layout has the shape's parameters. */
uint64_t bl_get_grain_bits(const bl_variant *variant, const bl_shape *shape);

/* The number of keys at which the table has to meet its target. */
uint64_t bl_get_peak_keys(const bl_variant *variant, const bl_shape *shape);

/* Whether the table is its extra bits and a whole number of grains. */
bool bl_is_whole_table(const bl_variant *variant, const bl_shape *shape);
