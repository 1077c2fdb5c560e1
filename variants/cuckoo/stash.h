/* The stash: a count and the whole hashes of a few keys that found no slot. Without it a small
 * table could guarantee only a low load, since a few keys can crowd a few buckets at any load. */
#pragma once

#include "variants/cuckoo/buckets.h"

constexpr size_t STASH_KEYS = 7;
constexpr size_t STASH_BYTES = (1 + STASH_KEYS) * sizeof(uint64_t);

BL_INLINE uint8_t *get_stash(const bl_table *table) {
    return table->data + table->bytes - STASH_BYTES;
}

BL_INLINE size_t get_stash_count(const bl_table *table) {
    static_assert((STASH_KEYS & (STASH_KEYS + 1)) == 0, "the mask keeps any content in bounds");
    return bl_load64(get_stash(table)) & STASH_KEYS;
}

BL_INLINE uint8_t *get_stash_entry(const bl_table *table, size_t i) {
    return get_stash(table) + ((1 + i) * sizeof(uint64_t));
}

BL_INLINE size_t count_stash_copies(const bl_table *table, uint64_t hash) {
    size_t copies = 0;
    for (size_t i = get_stash_count(table); i-- > 0;) {
        copies += bl_load64(get_stash_entry(table, i)) == hash;
    }
    return copies;
}

BL_INLINE void stash_append(const bl_table *table, uint64_t hash) {
    size_t count = get_stash_count(table);
    bl_store64(get_stash_entry(table, count), hash);
    bl_store64(get_stash(table), count + 1);
}

BL_INLINE void stash_drop(const bl_table *table, size_t i) {
    size_t last = get_stash_count(table) - 1;
    bl_store64(get_stash_entry(table, i), bl_load64(get_stash_entry(table, last)));
    bl_store64(get_stash_entry(table, last), 0);
    bl_store64(get_stash(table), last);
}

BL_INLINE bool stash_remove(const bl_table *table, uint64_t hash) {
    for (size_t i = get_stash_count(table); i-- > 0;) {
        if (bl_load64(get_stash_entry(table, i)) == hash) {
            stash_drop(table, i);
            return true;
        }
    }
    return false;
}

/* Sets found[i] for each of the group's `hashes` that is in the stash. */
BL_INLINE void find_group_in_stash(const bl_table *table, const bl_group *group, uint8_t *found) {
    for (size_t entry = get_stash_count(table); entry-- > 0;) {
        const uint64_t stashed = bl_load64(get_stash_entry(table, entry));
        for (size_t lane = 0; lane < BL_GROUP_KEYS; lane += BL_LANES) {
            unsigned others =
                bl_lanes_test_nonzero(BL_LOAD(bl_lanes, group->hashes + lane) ^ stashed);
            for (unsigned same = others ^ bl_get_leading_lanes(BL_LANES); same != 0;
                 same &= same - 1) {
                found[lane + (size_t)__builtin_ctz(same)] = 1;
            }
        }
    }
}
