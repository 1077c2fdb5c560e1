/* The baselines' descriptors. Only the floor is in every build. */
#pragma once

#include <bloomlab/variant.h>

#ifdef __cplusplus
extern "C" {
#endif

extern const bl_variant boost_classic_variant, boost_blocked_variant, boost_simd_variant,
    boost_any_variant;
extern const bl_variant libbloom_variant, floor_variant;

/* libbloom counts keys and bits in an int, and refuses small sets. */
static inline bool libbloom_can_make(uint64_t keys, uint64_t bits) {
    return keys >= 1000 && keys <= INT32_MAX && bits >= keys && bits < INT32_MAX;
}

#ifdef __cplusplus
}
#endif
