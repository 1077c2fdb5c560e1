#pragma once

#include "variants/kernel/builtin.h"

/* NULL unless the variant is a built-in one. */
const bl_builtin *bl_find_builtin(const bl_variant *variant);

/* Whether the variant works on one table that the core owns. */
static inline bool bl_is_flat(const bl_variant *variant) {
    return variant->create == nullptr;
}
