#include "core/registry.h"

#define BL_COMPOSITE BL_VARIANT
#define BL_VARIANT(name) extern const bl_builtin bl_builtin_##name;
#include "variants/registry.def"
#undef BL_VARIANT

static const bl_builtin *const BUILTINS[] = {
#define BL_VARIANT(name) &bl_builtin_##name,
#include "variants/registry.def"
};
constexpr size_t BUILTIN_COUNT = sizeof BUILTINS / sizeof *BUILTINS;

const bl_variant *bl_builtin_variant(size_t index) {
    return index < BUILTIN_COUNT ? &BUILTINS[index]->variant : nullptr;
}

const bl_builtin *bl_find_builtin(const bl_variant *variant) {
    for (size_t i = 0; i < BUILTIN_COUNT; i++) {
        if (&BUILTINS[i]->variant == variant) {
            return BUILTINS[i];
        }
    }
    return nullptr;
}
