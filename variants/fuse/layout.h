/* A binary fuse table: slots of fp_bits, packed without gaps, and then a 64-bit trailer. A key has
 * one slot in each of `arity` consecutive segments, and the XOR of those slots is its fingerprint.
 */
#pragma once

#include "variants/kernel/static_filter.h"

enum { PARAM_FP_BITS, PARAM_ARITY };
constexpr size_t MAX_ARITY = 4;

typedef struct __attribute__((may_alias)) layout {
    uint64_t fp_bits;
    uint64_t fp_mask;
    uint64_t segment_log; /* of the slots in a segment */
    uint64_t segments;
} layout;

BL_INLINE const layout *get_layout(const bl_table *table) {
    return (const layout *)table->constants;
}

/* Part of the file format, and so in integers only. */
uint64_t bl_fuse_get_segment_log(const bl_shape *shape);

#define UNMASKED_FINGERPRINT(hash) ((hash) ^ ((hash) >> 32))
#define FINGERPRINT(table, hash) (UNMASKED_FINGERPRINT(hash) & get_layout(table)->fp_mask)

/* The first slot is anywhere but in the last arity - 1 segments. Each later one takes its offset in
 * the next segment from the next bits of the remixed hash. */
#define DEFINE_SLOTS(type, name)                                                                   \
    BL_INLINE void name(const bl_table *table, type hash, size_t arity, type slots[MAX_ARITY]) {   \
        const uint64_t log = get_layout(table)->segment_log;                                       \
        const uint64_t length = UINT64_C(1) << log;                                                \
        const type remixed = BL_REMIX(hash);                                                       \
        slots[0] = BL_REDUCE(hash, table->range);                                                  \
        BL_UNROLL                                                                                  \
        for (size_t i = 1; i < arity; i++) {                                                       \
            slots[i] = (slots[0] + (i * length)) ^                                                 \
                       (BL_SHIFT_RIGHT(remixed, 64 - (i * log)) & (length - 1));                   \
        }                                                                                          \
    }
DEFINE_SLOTS(uint64_t, get_slots)
DEFINE_SLOTS(bl_lanes, get_lane_slots)

/* Zero if the key's slots add up to its fingerprint. */
BL_INLINE uint64_t get_residual(const bl_table *table, uint64_t hash, size_t arity,
                                const uint64_t slots[MAX_ARITY]) {
    uint64_t sum = FINGERPRINT(table, hash);
    BL_UNROLL
    for (size_t i = 0; i < arity; i++) {
        sum ^= bl_read_bits(table->data, slots[i] * get_layout(table)->fp_bits);
    }
    return sum & get_layout(table)->fp_mask;
}

#define bl_fuse_build BL_ISA_SYMBOL(bl_fuse_build)
bl_status bl_fuse_build(void *self, bl_keys keys);
