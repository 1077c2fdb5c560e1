/* Choosing an instruction set. */
#include "variants/kernel/error.h"

#include <stdlib.h>
#include <string.h>

const char *bl_isa_name(bl_isa isa) {
    static const char *const NAMES[BL_ISA_END] = {[BL_ISA_AUTO] = "auto",
                                                  [BL_ISA_SCALAR] = "scalar",
                                                  [BL_ISA_NEON] = "neon",
                                                  [BL_ISA_AVX2] = "avx2",
                                                  [BL_ISA_AVX512] = "avx512"};
    return isa >= 0 && isa < BL_ISA_END ? NAMES[isa] : "unknown";
}

bool bl_isa_available(bl_isa isa) {
#ifdef __x86_64__
    __builtin_cpu_init(); /* the caller may be a constructor that runs before libgcc's */
    if (isa == BL_ISA_AVX2) {
        return __builtin_cpu_supports("x86-64-v3") != 0;
    }
    if (isa == BL_ISA_AVX512) {
#ifdef BL_EMULATE
        return true;
#else
        return __builtin_cpu_supports("x86-64-v4") != 0;
#endif
    }
#elifdef __aarch64__
    if (isa == BL_ISA_NEON) {
        return true;
    }
#endif
    return isa == BL_ISA_SCALAR || isa == BL_ISA_AUTO;
}

static bl_status read_isa_variable(bl_isa *out) {
#ifndef __wasm__ /* a page has no environment */
    const char *name = getenv("BLOOMLAB_ISA");
    if (name != nullptr && name[0] != '\0') {
        for (*out = BL_ISA_AUTO; *out < BL_ISA_END; (*out)++) {
            if (strcmp(name, bl_isa_name(*out)) == 0) {
                return BL_OK;
            }
        }
        return bl_fail(BL_INVALID, "BLOOMLAB_ISA is '%s': use scalar, avx2, avx512 or neon", name);
    }
#endif
    *out = BL_ISA_AUTO;
    return BL_OK;
}

bl_status bl_isa_resolve(bl_isa requested, bl_isa *out) {
    if (requested == BL_ISA_AUTO && read_isa_variable(&requested) != BL_OK) {
        return BL_INVALID;
    }
    if (!bl_isa_available(requested)) {
        return bl_fail(BL_UNSUPPORTED, "this CPU lacks the instruction set %s",
                       bl_isa_name(requested));
    }
    *out = requested == BL_ISA_AUTO ? BL_ISA_END - 1 : requested;
    while (!bl_isa_available(*out)) {
        (*out)--;
    }
    return BL_OK;
}
