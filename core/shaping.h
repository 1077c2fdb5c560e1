/* From any two of capacity, FPR and size to a table, with the cause where there is none. */
#pragma once

#include "core/sizing.h"

/* The chance that an absent key's 64-bit hash equals a member's, which no table can remove. */
double bl_get_collision_fpr(const bl_variant *variant, uint64_t keys);

/* The smallest table that meets request.fpr. */
[[nodiscard]] bl_status bl_find_shape_for_fpr(bl_sizing request, bl_shape *shape);

/* The lowest FPR within request.bits. */
[[nodiscard]] bl_status bl_shape_for_bits(bl_sizing request, bl_shape *shape);

/* The same where request.bits comes from `bits_per_key`, and so may be rounded up. */
[[nodiscard]] bl_status bl_shape_for_bits_per_key(bl_sizing request, double bits_per_key,
                                                  bl_shape *shape);

/* The most keys that meet request.fpr within request.bits. */
[[nodiscard]] bl_status bl_shape_for_max_keys(bl_sizing request, bl_shape *shape);

/* The target for a table whose size was given: the model's FPR, or more for a very small table. */
double bl_get_guaranteed_fpr(const bl_variant *variant, const bl_shape *shape);
