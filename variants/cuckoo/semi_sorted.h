/* A semi-sorted bucket: four fingerprints in ascending order. Their top four bits, the prefixes,
 * can then form only 3,876 sequences, which take a code of 12 bits. The four suffixes follow it. */
#pragma once

#include "variants/cuckoo/buckets.h"

constexpr uint64_t CODE_BITS = 12;
constexpr uint64_t CODE_MASK = (1 << CODE_BITS) - 1;
constexpr size_t SORTED_SLOTS = 4;

/* The prefixes of each code, the first in the low four bits. It has room for a 64-bit load
 * anywhere. */
extern uint16_t bl_cuckoo_prefixes[CODE_MASK + 4];
/* Fills that table, if no thread has yet. */
void bl_cuckoo_init_prefixes(void);

/* The rank of an ascending sequence in the combinatorial number system. */
BL_INLINE uint64_t encode_prefixes(uint64_t a, uint64_t b, uint64_t c, uint64_t d) {
#define RANKS(x)                                                                                   \
    {(x) * ((x) + 1) / 2, (x) * ((x) + 1) * ((x) + 2) / 6,                                         \
     (x) * ((x) + 1) * ((x) + 2) * ((x) + 3) / 24}
    static const uint16_t PREFIX_RANKS[16][3] = {BL_LIST_16(RANKS, 0)};
    return a + PREFIX_RANKS[b][0] + PREFIX_RANKS[c][1] + PREFIX_RANKS[d][2];
}

BL_INLINE void read_sorted_bucket(const bl_table *table, uint64_t bucket,
                                  uint64_t fingerprints[SORTED_SLOTS]) {
    const uint64_t suffix_bits = get_geometry(table)->fp_bits - 4;
    const uint64_t prefixes = bl_cuckoo_prefixes[bl_read_bits(table->data, bucket) & CODE_MASK];
    BL_UNROLL
    for (size_t i = 0; i < SORTED_SLOTS; i++) {
        const uint64_t suffix = bl_read_bits(table->data, bucket + CODE_BITS + (i * suffix_bits));
        fingerprints[i] = (((prefixes >> (4 * i)) & 15) << suffix_bits) |
                          (suffix & (get_geometry(table)->fp_max >> 4));
    }
}

BL_INLINE void sort_pair(uint64_t *low, uint64_t *high) {
    const uint64_t min = *low < *high ? *low : *high;
    *high ^= *low ^ min;
    *low = min;
}

BL_INLINE void write_bits(uint8_t *data, uint64_t bit, uint64_t value, uint64_t width) {
    bl_flip_bits(data, bit, (bl_read_bits(data, bit) ^ value) & ((UINT64_C(1) << width) - 1));
}

/* Replaces one `old` fingerprint, which is 0 for a free slot. False if the bucket has none. */
BL_INLINE bool replace_sorted(const bl_table *table, uint64_t bucket, uint64_t old,
                              uint64_t replacement) {
    const geometry *shape = get_geometry(table);
    const uint64_t suffix_bits = shape->fp_bits - 4;
    uint64_t slots[SORTED_SLOTS];
    bool is_replaced = false;
    read_sorted_bucket(table, bucket, slots);
    BL_UNROLL
    for (size_t i = 0; i < SORTED_SLOTS; i++) {
        const bool matches = slots[i] == old && !is_replaced;
        slots[i] ^= (old ^ replacement) & -(uint64_t)matches;
        is_replaced |= matches;
    }
    if (!is_replaced) {
        return false;
    }
    sort_pair(&slots[0], &slots[1]);
    sort_pair(&slots[2], &slots[3]);
    sort_pair(&slots[0], &slots[2]);
    sort_pair(&slots[1], &slots[3]);
    sort_pair(&slots[1], &slots[2]);
    uint64_t word = encode_prefixes(slots[0] >> suffix_bits, slots[1] >> suffix_bits,
                                    slots[2] >> suffix_bits, slots[3] >> suffix_bits);
    if (shape->parts == 1) {
        BL_UNROLL
        for (size_t i = 0; i < SORTED_SLOTS; i++) {
            word |= (slots[i] & (shape->fp_max >> 4)) << (CODE_BITS + (i * suffix_bits));
        }
        bl_flip_bits(table->data, bucket,
                     (bl_read_bits(table->data, bucket) ^ word) & shape->part_mask);
        return true;
    }
    write_bits(table->data, bucket, word, CODE_BITS);
    for (size_t i = 0; i < SORTED_SLOTS; i++) {
        write_bits(table->data, bucket + CODE_BITS + (i * suffix_bits), slots[i], suffix_bits);
    }
    return true;
}

/* ---- For either kind of bucket, where speed matters less ---- */

constexpr size_t MAX_BUCKET_SLOTS = 8;

/* Returns the number of slots. A free one reads as 0. */
BL_INLINE size_t read_bucket(const bl_table *table, uint64_t bucket,
                             uint64_t fingerprints[MAX_BUCKET_SLOTS]) {
    const geometry *shape = get_geometry(table);
    if (shape->is_semi_sorted) {
        read_sorted_bucket(table, bucket, fingerprints);
        return SORTED_SLOTS;
    }
    size_t count = 0;
    for (uint64_t bit = 0; bit < shape->bucket_bits; bit += shape->fp_bits) {
        fingerprints[count++] = read_slot(table, bucket + bit);
    }
    return count;
}

/* False if the bucket is full. */
BL_INLINE bool insert_into_bucket(const bl_table *table, uint64_t bucket, uint64_t fingerprint) {
    if (get_geometry(table)->is_semi_sorted) {
        return replace_sorted(table, bucket, 0, fingerprint);
    }
    if (is_full(table, bucket)) {
        return false;
    }
    push_fingerprint(table, bucket, fingerprint, get_geometry(table)->parts);
    return true;
}

BL_INLINE bool remove_from_bucket(const bl_table *table, uint64_t bucket, uint64_t fingerprint) {
    return get_geometry(table)->is_semi_sorted ? replace_sorted(table, bucket, fingerprint, 0)
                                               : remove_fingerprint(table, bucket, fingerprint);
}

#define bl_cuckoo_semi_sorted_ops BL_ISA_SYMBOL(bl_cuckoo_semi_sorted_ops)
extern const bl_ops bl_cuckoo_semi_sorted_ops;
