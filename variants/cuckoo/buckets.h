/* A cuckoo table: buckets of fingerprints, packed without gaps, and then the stash.
 *
 * A bucket is named by the position of its first bit. Its fingerprints fill it from the low end and
 * 0 means empty, so of two buckets the get_min_size number is the emptier. A bucket too wide for
 * one load is handled in equal parts. */
#pragma once

#include "variants/kernel/pipeline.h"
#include "variants/kernel/two_choices.h"

enum { PARAM_FP_BITS, PARAM_BUCKET, PARAM_SEMI_SORTED };

typedef struct __attribute__((may_alias)) geometry {
    uint64_t fp_bits;
    uint64_t fp_max;
    uint64_t bucket_bits;
    uint64_t bucket_bytes; /* rounded down */
    uint64_t parts;
    uint64_t part_bits;
    uint64_t part_mask;
    uint64_t slot_lows;  /* the lowest bit of each slot in a part */
    uint64_t slot_highs; /* and the highest */
    bool is_semi_sorted; /* then parts is 1 if a bucket fits one load, and slot_lows are the
                            suffixes' */
} geometry;
static_assert(sizeof(geometry) <= sizeof(((bl_table *)nullptr)->constants));

BL_INLINE const geometry *get_geometry(const bl_table *table) {
    return (const geometry *)table->constants;
}

BL_INLINE uint64_t get_bucket_bits(const bl_shape *shape) {
    return (uint64_t)((shape->params[PARAM_FP_BITS] - shape->params[PARAM_SEMI_SORTED]) *
                      shape->params[PARAM_BUCKET]);
}

/* ---- Addressing, for one hash or for lanes ---- */

#define FINGERPRINT(table, hash) (BL_FINGERPRINT(hash, get_geometry(table)->fp_max) + 1)
#define FIRST_BUCKET(table, hash)                                                                  \
    BL_MUL_SMALL(BL_REDUCE(hash, (table)->range), get_geometry(table)->bucket_bits)

#define OTHER_BUCKET(table, bucket, fingerprint)                                                   \
    BL_OTHER_CHOICE(table, bucket, fingerprint, get_geometry(table)->bucket_bits)

typedef struct candidate_buckets {
    uint64_t fingerprint;
    uint64_t buckets[2];
} candidate_buckets;

BL_INLINE candidate_buckets locate_key(const bl_table *table, uint64_t hash) {
    uint64_t fingerprint = FINGERPRINT(table, hash);
    uint64_t first = FIRST_BUCKET(table, hash);
    return (candidate_buckets){fingerprint, {first, OTHER_BUCKET(table, first, fingerprint)}};
}

BL_INLINE void locate_keys(const bl_table *table, bl_lanes hashes, bl_group *group, size_t lane) {
    const uint64_t width = get_geometry(table)->bucket_bits;
    bl_lanes fingerprints = FINGERPRINT(table, hashes);
    bl_lanes first = FIRST_BUCKET(table, hashes);
    BL_STORE(bl_lanes, group->patterns + lane, fingerprints);
    bl_group_set_bit_offsets(group, 0, lane, first, width);
    bl_group_set_bit_offsets(group, 1, lane, OTHER_BUCKET(table, first, fingerprints), width);
}

BL_INLINE size_t get_prefetch_extent(const bl_table *table) {
    return bl_get_prefetch_extent(get_geometry(table)->bucket_bits);
}

BL_INLINE void locate_keys_with_hashes(const bl_table *table, bl_lanes hashes, bl_group *group,
                                       size_t lane) {
    locate_keys(table, hashes, group, lane);
    BL_STORE(bl_lanes, group->hashes + lane, hashes);
}

BL_INLINE candidate_buckets get_group_key(const bl_group *group, size_t i) {
    return (candidate_buckets){group->patterns[i],
                               {group->accesses[0].bits[i], group->accesses[1].bits[i]}};
}

static inline void prefetch_buckets(const void *self, uint64_t hash) {
    const bl_table *table = self;
    const candidate_buckets key = locate_key(table, hash);
    for (size_t i = 0; i < 2; i++) {
        __builtin_prefetch(table->data + (key.buckets[i] / 8));
        __builtin_prefetch(table->data + (key.buckets[i] / 8) + get_prefetch_extent(table));
    }
}

/* Defines the methods of an update from verb_key(table, hash, buckets). A batch only adds
 * prefetching. */
#define DEFINE_KEY_BY_KEY_UPDATE(verb)                                                             \
    BL_INLINE bl_status verb##_one(const bl_table *table, uint64_t hash) {                         \
        return verb##_key(table, hash, locate_key(table, hash));                                   \
    }                                                                                              \
    BL_INLINE size_t verb##_group(const bl_table *table, const bl_group *group, void *, size_t) {  \
        size_t i = 0;                                                                              \
        while (i < BL_GROUP_KEYS &&                                                                \
               verb##_key(table, group->hashes[i], get_group_key(group, i)) == BL_OK) {            \
            i++;                                                                                   \
        }                                                                                          \
        return i;                                                                                  \
    }                                                                                              \
    BL_INLINE size_t verb##_groups(const bl_table *table, bl_keys keys) {                          \
        const bl_stages stages = {locate_keys_with_hashes, verb##_group, .accesses = 2,            \
                                  .extent = get_prefetch_extent(table), .writes = true};           \
        return bl_run_pipeline(table, keys, stages, nullptr);                                      \
    }                                                                                              \
    BL_DEFINE_UPDATE(verb, verb##_one, verb##_groups)

/* Not zero if a slot of the part span_equals the fingerprint; the lowest set bit is in the first
 * such slot. `copies` is the fingerprint in every slot. Bits above the part do not matter. */
#define MATCHES(shape, part, copies)                                                               \
    ((((part) ^ (copies)) - (shape)->slot_lows) & ~((part) ^ (copies)) & (shape)->slot_highs)

/* ---- One bucket. `parts` is an argument so that the usual case can pass a constant 1. ---- */

BL_INLINE uint64_t read_slot(const bl_table *table, uint64_t bit) {
    return bl_read_bits(table->data, bit) & get_geometry(table)->fp_max;
}

BL_INLINE bool is_full(const bl_table *table, uint64_t bucket) {
    const geometry *shape = get_geometry(table);
    return read_slot(table, bucket + shape->bucket_bits - shape->fp_bits) != 0;
}

BL_INLINE uint64_t match_part(const bl_table *table, uint64_t part, uint64_t fingerprint) {
    const geometry *shape = get_geometry(table);
    return MATCHES(shape, bl_read_bits(table->data, part), fingerprint * shape->slot_lows);
}

/* Shifts a fingerprint in at the low end. Returns the one that falls off the top, or 0. */
BL_INLINE uint64_t push_fingerprint(const bl_table *table, uint64_t bucket, uint64_t fingerprint,
                                    uint64_t parts) {
    const geometry *shape = get_geometry(table);
    for (uint64_t i = 0; i < parts; i++, bucket += shape->part_bits) {
        uint64_t part = bl_read_bits(table->data, bucket) & shape->part_mask;
        uint64_t pushed = ((part << shape->fp_bits) | fingerprint) & shape->part_mask;
        bl_flip_bits(table->data, bucket, part ^ pushed);
        fingerprint = part >> (shape->part_bits - shape->fp_bits);
    }
    return fingerprint;
}

/* The inverse of push: `top` goes back in at the high end. */
BL_INLINE void pop_fingerprint(const bl_table *table, uint64_t bucket, uint64_t top,
                               uint64_t parts) {
    const geometry *shape = get_geometry(table);
    for (uint64_t i = parts; i-- > 0;) {
        uint64_t at = bucket + (i * shape->part_bits);
        uint64_t part = bl_read_bits(table->data, at) & shape->part_mask;
        uint64_t popped = (part >> shape->fp_bits) | (top << (shape->part_bits - shape->fp_bits));
        bl_flip_bits(table->data, at, part ^ popped);
        top = part & shape->fp_max;
    }
}

/* Takes one copy of a fingerprint out of a bucket, if it is there. */
BL_INLINE bool remove_fingerprint(const bl_table *table, uint64_t bucket, uint64_t fingerprint) {
    const geometry *shape = get_geometry(table);
    for (uint64_t part = bucket; part < bucket + shape->bucket_bits; part += shape->part_bits) {
        uint64_t matches = match_part(table, part, fingerprint);
        if (matches != 0) {
            /* The lowest slot's fingerprint replaces it, and the rest shift down. */
            uint64_t slot = part + (uint64_t)__builtin_ctzll(matches) + 1 - shape->fp_bits;
            bl_flip_bits(table->data, slot, fingerprint ^ read_slot(table, bucket));
            pop_fingerprint(table, bucket, 0, shape->parts);
            return true;
        }
    }
    return false;
}
