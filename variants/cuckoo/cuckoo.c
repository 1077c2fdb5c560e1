/* The cuckoo filter (Fan, Andersen, Kaminsky and Mitzenmacher, 2014): a key's fingerprint lives in
 * one of its two buckets. This file has lookups and removals. */
#include "variants/cuckoo/insert.h"
#include "variants/cuckoo/semi_sorted.h"
#include "variants/cuckoo/stash.h"
#include "variants/kernel/methods.h"

BL_INLINE bool contains_in_parts(const bl_table *table, uint64_t hash, uint64_t parts) {
    const candidate_buckets key = locate_key(table, hash);
    uint64_t matches = count_stash_copies(table, hash);
    for (uint64_t i = 0, skip = 0; i < parts; i++, skip += get_geometry(table)->part_bits) {
        matches |= match_part(table, key.buckets[0] + skip, key.fingerprint) |
                   match_part(table, key.buckets[1] + skip, key.fingerprint);
    }
    return matches != 0;
}

[[gnu::noinline]] static bool contains_in_any_table(const bl_table *table, uint64_t hash) {
    return contains_in_parts(table, hash, get_geometry(table)->parts);
}

BL_INLINE bool contains_one(const bl_table *table, uint64_t hash) {
    return get_geometry(table)->parts == 1 && get_stash_count(table) == 0
               ? contains_in_parts(table, hash, 1)
               : contains_in_any_table(table, hash);
}

BL_INLINE void test_in_parts(const bl_table *table, const bl_group *group, uint8_t *found,
                             uint64_t parts) {
    const geometry *shape = get_geometry(table);
    BL_UNROLL
    for (size_t lane = 0; lane < BL_GROUP_KEYS; lane += BL_LANES) {
        const bl_lanes copies = BL_MUL(BL_LOAD(bl_lanes, group->patterns + lane), shape->slot_lows);
        bl_lanes matches = {};
        for (uint64_t i = 0, skip = 0; i < parts; i++, skip += shape->part_bits) {
            bl_lanes first = bl_group_read_bits(table, group, 0, lane, skip);
            bl_lanes second = bl_group_read_bits(table, group, 1, lane, skip);
            matches |= MATCHES(shape, first, copies) | MATCHES(shape, second, copies);
        }
        bl_lanes_flag_zero(found + lane, BL_LESS(matches, (bl_lanes){} + 1));
    }
}

BL_INLINE size_t test_group(const bl_table *table, const bl_group *group, void *context,
                            size_t first) {
    uint8_t *found = (uint8_t *)context + first;
    if (get_geometry(table)->parts == 1) {
        test_in_parts(table, group, found, 1);
    } else {
        test_in_parts(table, group, found, get_geometry(table)->parts);
    }
    find_group_in_stash(table, group, found);
    return BL_GROUP_KEYS;
}

BL_INLINE size_t contains_groups(const bl_table *table, bl_keys keys, uint8_t *found) {
    bl_stages stages = {locate_keys_with_hashes, test_group, .accesses = 2,
                        .extent = get_prefetch_extent(table)};
    return bl_run_pipeline(table, keys, stages, found);
}

/* ---- Buckets of whole bytes that fit one load, as four even fingerprints of up to 16 bits do.
 * These are addressed in bytes, and need no shifts. ---- */

#define FIRST_BYTE(table, hash)                                                                    \
    BL_MUL_SMALL(BL_REDUCE(hash, (table)->range), get_geometry(table)->bucket_bytes)
#define OTHER_BYTE(table, offset, fingerprint)                                                     \
    BL_OTHER_CHOICE(table, offset, fingerprint, get_geometry(table)->bucket_bytes)

BL_INLINE bool contains_in_bytes(const bl_table *table, uint64_t hash) {
    const geometry *shape = get_geometry(table);
    if (__builtin_expect(get_stash_count(table) != 0, 0)) {
        return contains_in_any_table(table, hash);
    }
    const uint64_t fingerprint = FINGERPRINT(table, hash);
    const uint64_t first = FIRST_BYTE(table, hash);
    const uint64_t copies = fingerprint * shape->slot_lows;
    return (MATCHES(shape, bl_load64(table->data + first), copies) |
            MATCHES(shape, bl_load64(table->data + OTHER_BYTE(table, first, fingerprint)),
                    copies)) != 0;
}

BL_INLINE void locate_bytes(const bl_table *table, bl_lanes hashes, bl_group *group, size_t lane) {
    const bl_lanes fingerprints = FINGERPRINT(table, hashes);
    const bl_lanes first = FIRST_BYTE(table, hashes);
    BL_STORE(bl_lanes, group->hashes + lane, hashes);
    BL_STORE(bl_lanes, group->patterns + lane, fingerprints);
    BL_STORE(bl_lanes, group->accesses[0].offsets + lane, first);
    BL_STORE(bl_lanes, group->accesses[1].offsets + lane, OTHER_BYTE(table, first, fingerprints));
}

BL_INLINE size_t test_bytes(const bl_table *table, const bl_group *group, void *context,
                            size_t first) {
    const geometry shape = *get_geometry(table);
    uint8_t *found = (uint8_t *)context + first;
    BL_UNROLL
    for (size_t lane = 0; lane < BL_GROUP_KEYS; lane += BL_LANES) {
        const bl_lanes fingerprints = BL_LOAD(bl_lanes, group->patterns + lane);
        const bl_lanes copies = BL_MUL32(fingerprints, shape.slot_lows) |
                                (BL_MUL32(fingerprints, shape.slot_lows >> 32) << 32);
        const bl_lanes one = bl_lanes_gather(table->data, group->accesses[0].offsets + lane);
        const bl_lanes other = bl_lanes_gather(table->data, group->accesses[1].offsets + lane);
        bl_lanes_flag_zero(found + lane, (bl_lanes)((MATCHES(&shape, one, copies) |
                                                     MATCHES(&shape, other, copies)) == 0));
    }
    find_group_in_stash(table, group, found);
    return BL_GROUP_KEYS;
}

BL_INLINE size_t contains_groups_in_bytes(const bl_table *table, bl_keys keys, uint8_t *found) {
    const bl_stages stages = {locate_bytes, test_bytes, .accesses = 2,
                              .extent = get_geometry(table)->bucket_bytes == 8 ? 0 : 7};
    return bl_run_pipeline(table, keys, stages, found);
}

BL_DEFINE_LOOKUP(contains_whole, contains_in_bytes, contains_groups_in_bytes)

/* The stash goes first: a stashed key's fingerprint in a bucket belongs to another key. */
BL_INLINE bl_status remove_key(const bl_table *table, uint64_t hash, candidate_buckets key) {
    /* Either bucket is as likely, so choose without a branch where one load tells. */
    const size_t likely = match_part(table, key.buckets[0], key.fingerprint) == 0;
    return stash_remove(table, hash) ||
                   remove_fingerprint(table, key.buckets[likely], key.fingerprint) ||
                   remove_fingerprint(table, key.buckets[1 - likely], key.fingerprint)
               ? BL_OK
               : BL_ABSENT;
}

DEFINE_KEY_BY_KEY_UPDATE(remove)
BL_DEFINE_UPDATE(add, bl_cuckoo_add, bl_cuckoo_add_groups)
BL_DEFINE_LOOKUP(contains, contains_one, contains_groups)

/* Whether one 64-bit load covers a part wherever it starts. A bucket starts up to 7 bits into a
 * byte, and a later part is read from up to 7 bits further in. */
static bool fits_one_load(uint64_t part_bits, uint64_t parts) {
    const uint64_t alignment = part_bits & -part_bits;
    const uint64_t latest_start = alignment >= 8 ? 0 : 8 - alignment;
    return part_bits + (parts == 1 ? latest_start : 2 * latest_start) <= 64;
}

BL_DECLARE_ATTACH(bl_cuckoo_attach);
const bl_ops *BL_ISA_SYMBOL(bl_cuckoo_attach)(bl_table *table) {
    static const bl_ops OPS = {BL_METHODS(add, add), BL_METHODS(contains, contains),
                               BL_METHODS(remove, remove), .prefetch_hash = prefetch_buckets};
    static const bl_ops WHOLE_BYTE_OPS = {
        BL_METHODS(add, add), BL_METHODS(contains, contains_whole), BL_METHODS(remove, remove),
        .prefetch_hash = prefetch_buckets};
    geometry *shape = (geometry *)table->constants;
    shape->fp_bits = (uint64_t)table->shape.params[PARAM_FP_BITS];
    shape->fp_max = (UINT64_C(1) << shape->fp_bits) - 1;
    shape->bucket_bits = get_bucket_bits(&table->shape);
    shape->is_semi_sorted = table->shape.params[PARAM_SEMI_SORTED] != 0;
    table->range = bl_make_range((table->shape.bits - (STASH_BYTES * 8)) / shape->bucket_bits);
    shape->parts = 1;
    while (!fits_one_load(shape->bucket_bits / shape->parts, shape->parts)) {
        shape->parts *= 2;
    }
    shape->part_bits = shape->bucket_bits / shape->parts;
    shape->part_mask = UINT64_MAX >> (64 - shape->part_bits);
    if (shape->is_semi_sorted) {
        shape->slot_lows = 0;
        for (uint64_t i = 0; i < SORTED_SLOTS && shape->parts == 1; i++) {
            shape->slot_lows |= UINT64_C(1) << (CODE_BITS + (i * (shape->fp_bits - 4)));
        }
        bl_cuckoo_init_prefixes();
        return &bl_cuckoo_semi_sorted_ops;
    }
    shape->slot_lows = shape->part_mask / shape->fp_max;
    shape->slot_highs = shape->slot_lows << (shape->fp_bits - 1);
    shape->bucket_bytes = shape->bucket_bits / 8;
    return shape->parts == 1 && shape->bucket_bits % 8 == 0 ? &WHOLE_BYTE_OPS : &OPS;
}
