/* The binary fuse filter (Graf and Lemire, 2022). This file has lookups. */
#include "variants/fuse/layout.h"
#include "variants/kernel/methods.h"
#include "variants/kernel/pipeline.h"

BL_INLINE bool contains_in_bits(const bl_table *table, uint64_t hash, size_t arity) {
    const uint64_t attempt = bl_get_attempt(table);
    uint64_t slots[MAX_ARITY];
    hash = BL_HASH_FOR_ATTEMPT(hash, attempt);
    get_slots(table, hash, arity, slots);
    return get_residual(table, hash, arity, slots) == 0;
}

static void prefetch_slots(const void *self, uint64_t hash) {
    const bl_table *table = self;
    const uint64_t attempt = bl_get_attempt(table);
    uint64_t slots[MAX_ARITY];
    get_slots(table, BL_HASH_FOR_ATTEMPT(hash, attempt), table->probes, slots);
    for (size_t i = 0; i < table->probes; i++) {
        __builtin_prefetch(table->data + (slots[i] * get_layout(table)->fp_bits / 8));
    }
}

BL_INLINE void locate_bits(const bl_table *table, bl_lanes hashes, bl_group *group, size_t lane,
                           size_t arity) {
    const uint64_t attempt = bl_get_attempt(table);
    bl_lanes slots[MAX_ARITY];
    hashes = BL_HASH_FOR_ATTEMPT(hashes, attempt);
    get_lane_slots(table, hashes, arity, slots);
    BL_STORE(bl_lanes, group->patterns + lane, FINGERPRINT(table, hashes));
    BL_UNROLL
    for (size_t i = 0; i < arity; i++) {
        const uint64_t width = get_layout(table)->fp_bits;
        bl_group_set_bit_offsets(group, i, lane, BL_MUL_SMALL(slots[i], width), width);
    }
}

BL_INLINE size_t test_bits(const bl_table *table, const bl_group *group, uint8_t *found,
                           size_t arity) {
    BL_UNROLL
    for (size_t lane = 0; lane < BL_GROUP_KEYS; lane += BL_LANES) {
        bl_lanes sums = BL_LOAD(bl_lanes, group->patterns + lane);
        BL_UNROLL
        for (size_t i = 0; i < arity; i++) {
            sums ^= bl_group_read_bits(table, group, i, lane, 0);
        }
        bl_lanes_flag_zero(found + lane, sums & get_layout(table)->fp_mask);
    }
    return BL_GROUP_KEYS;
}

/* ---- Slots of 1 or 2 bytes, which are loaded as they are ---- */

BL_INLINE uint64_t load_slot(const uint8_t *data, uint64_t offset, size_t slot_bytes) {
    uint16_t slot;
    return slot_bytes == 1 ? data[offset] : *(uint16_t *)memcpy(&slot, data + offset, sizeof slot);
}

BL_INLINE bool is_zero_slot(uint64_t sum, size_t slot_bytes) {
    return slot_bytes == 1 ? (uint8_t)sum == 0 : (uint16_t)sum == 0;
}

BL_INLINE bool contains_in_bytes(const bl_table *table, uint64_t hash, size_t arity,
                                 size_t slot_bytes) {
    const uint64_t attempt = bl_get_attempt(table);
    uint64_t slots[MAX_ARITY];
    hash = BL_HASH_FOR_ATTEMPT(hash, attempt);
    get_slots(table, hash, arity, slots);
    uint64_t sum = UNMASKED_FINGERPRINT(hash);
    BL_UNROLL
    for (size_t i = 0; i < arity; i++) {
        sum ^= load_slot(table->data, slots[i] * slot_bytes, slot_bytes);
    }
    return is_zero_slot(sum, slot_bytes);
}

BL_INLINE void locate_bytes(const bl_table *table, bl_lanes hashes, bl_group *group, size_t lane,
                            size_t arity, size_t slot_bytes) {
    const uint64_t attempt = bl_get_attempt(table);
    bl_lanes slots[MAX_ARITY];
    hashes = BL_HASH_FOR_ATTEMPT(hashes, attempt);
    get_lane_slots(table, hashes, arity, slots);
    BL_STORE(bl_lanes, group->patterns + lane, UNMASKED_FINGERPRINT(hashes));
    BL_UNROLL
    for (size_t i = 0; i < arity; i++) {
        BL_STORE(bl_lanes, group->accesses[i].offsets + lane, slots[i] * slot_bytes);
    }
}

/* In scalar registers, which the hashing of later groups leaves idle. */
BL_INLINE size_t test_bytes(const bl_table *table, const bl_group *group, uint8_t *found,
                            size_t arity, size_t slot_bytes) {
    const uint8_t *const data = table->data;
    BL_UNROLL
    for (size_t key = 0; key < BL_GROUP_KEYS; key++) {
        uint64_t sum = group->patterns[key];
        BL_UNROLL
        for (size_t i = 0; i < arity; i++) {
            sum ^= load_slot(data, group->accesses[i].offsets[key], slot_bytes);
        }
        found[key] = is_zero_slot(sum, slot_bytes);
    }
    return BL_GROUP_KEYS;
}

/* `slot_bytes` is 0 for the kernel that unpacks any width. */
#define DEFINE_KERNEL(name, arity, slot_bytes)                                                     \
    BL_INLINE bool name##_contains_one(const bl_table *table, uint64_t hash) {                     \
        return (slot_bytes) ? contains_in_bytes(table, hash, arity, slot_bytes)                    \
                            : contains_in_bits(table, hash, arity);                                \
    }                                                                                              \
    BL_INLINE void name##_locate(const bl_table *table, bl_lanes hashes, bl_group *group,          \
                                 size_t lane) {                                                    \
        (slot_bytes) ? locate_bytes(table, hashes, group, lane, arity, slot_bytes)                 \
                     : locate_bits(table, hashes, group, lane, arity);                             \
    }                                                                                              \
    BL_INLINE size_t name##_test(const bl_table *table, const bl_group *group, void *context,      \
                                 size_t first) {                                                   \
        uint8_t *found = (uint8_t *)context + first;                                               \
        return (slot_bytes) ? test_bytes(table, group, found, arity, slot_bytes)                   \
                            : test_bits(table, group, found, arity);                               \
    }                                                                                              \
    BL_INLINE size_t name##_contains_groups(const bl_table *table, bl_keys keys, uint8_t *found) { \
        bl_stages stages = {                                                                       \
            name##_locate, name##_test, .accesses = (arity),                                       \
            .extent = (slot_bytes) ? 0 : bl_get_prefetch_extent(get_layout(table)->fp_bits)};      \
        return bl_run_pipeline(table, keys, stages, found);                                        \
    }                                                                                              \
    BL_DEFINE_LOOKUP(name##_contains, name##_contains_one, name##_contains_groups)                 \
    static const bl_ops name##_ops = {BL_METHODS(contains, name##_contains),                       \
                                      .build = bl_fuse_build, .prefetch_hash = prefetch_slots}

DEFINE_KERNEL(three_wise, 3, 0);
DEFINE_KERNEL(four_wise, 4, 0);
DEFINE_KERNEL(three_wise8, 3, 1);
DEFINE_KERNEL(four_wise8, 4, 1);
DEFINE_KERNEL(three_wise16, 3, 2);
DEFINE_KERNEL(four_wise16, 4, 2);

BL_DECLARE_ATTACH(bl_fuse_attach);
const bl_ops *BL_ISA_SYMBOL(bl_fuse_attach)(bl_table *table) {
    layout *shape = (layout *)table->constants;
    table->probes = (size_t)table->shape.params[PARAM_ARITY];
    shape->fp_bits = (uint64_t)table->shape.params[PARAM_FP_BITS];
    shape->fp_mask = (UINT64_C(1) << shape->fp_bits) - 1;
    shape->segment_log = bl_fuse_get_segment_log(&table->shape);
    shape->segments = (table->shape.bits - 64) / shape->fp_bits >> shape->segment_log;
    table->range = bl_make_range((shape->segments - (table->probes - 1)) << shape->segment_log);
    static const bl_ops *const OPS[][2] = {{&three_wise_ops, &four_wise_ops},
                                           {&three_wise8_ops, &four_wise8_ops},
                                           {&three_wise16_ops, &four_wise16_ops}};
    return OPS[shape->fp_bits == 8 || shape->fp_bits == 16 ? shape->fp_bits / 8 : 0]
              [table->probes - 3];
}
