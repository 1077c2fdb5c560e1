/* What differs between the builds of a kernel source. CMake sets BL_KERNEL_ISA to the ISA's name
 * and BL_VECTOR_BITS to its width; the scalar build also holds all code that exists only once. */
#pragma once

#ifndef BL_KERNEL_ISA
#define BL_KERNEL_ISA scalar
#define BL_VECTOR_BITS 0
#endif
#define BL_IS_SCALAR (BL_VECTOR_BITS == 0)

#define BL_JOIN_EXPANDED(name, isa) name##_##isa
#define BL_JOIN(name, isa) BL_JOIN_EXPANDED(name, isa)
/* The name that an external function has in this ISA. */
#define BL_ISA_SYMBOL(name) BL_JOIN(name, BL_KERNEL_ISA)

#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer) || defined(BL_EMULATE)
/* These builds are never timed, and compile four times as fast this way. */
#define BL_INLINE static inline
#define BL_UNROLL
#else
#define BL_INLINE [[gnu::always_inline]] static inline
#define BL_UNROLL _Pragma("GCC unroll 16")
#endif

/* For a loop of unknown length. Clang unrolls those by itself, and warns where it cannot. */
#ifdef __clang__
#define BL_UNROLL_BY(count)
#else
#define BL_PRAGMA(text) _Pragma(#text)
#define BL_UNROLL_BY(count) BL_PRAGMA(GCC unroll count)
#endif

/* Declares a variant's attach function for every ISA, and lists them for its descriptor. */
#define BL_DECLARE_ATTACH(name)                                                                    \
    const bl_ops *name##_scalar(bl_table *table);                                                  \
    const bl_ops *name##_neon(bl_table *table);                                                    \
    const bl_ops *name##_avx2(bl_table *table);                                                    \
    const bl_ops *name##_avx512(bl_table *table)

#ifdef __x86_64__
#define BL_PER_ISA(name)                                                                           \
    {[BL_ISA_SCALAR] = name##_scalar, [BL_ISA_AVX2] = name##_avx2, [BL_ISA_AVX512] = name##_avx512}
#elifdef __aarch64__
#define BL_PER_ISA(name) {[BL_ISA_SCALAR] = name##_scalar, [BL_ISA_NEON] = name##_neon}
#else
#define BL_PER_ISA(name) {[BL_ISA_SCALAR] = name##_scalar}
#endif
