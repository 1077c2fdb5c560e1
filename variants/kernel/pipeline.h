/* The batch pipeline. Each group of keys is hashed and located across lanes, prefetched, and
 * applied to the table some groups later, so that hashing, memory and probing all overlap. */
#pragma once

#include "variants/kernel/hash.h"

constexpr size_t BL_MAX_ACCESSES = 4;

/* What locating a group leaves for applying it. */
typedef struct bl_group {
    alignas(BL_LINE_BYTES) uint64_t patterns[BL_GROUP_KEYS];
    uint64_t hashes[BL_GROUP_KEYS];
    struct {
        uint64_t offsets[BL_GROUP_KEYS]; /* in bytes */
        uint64_t bits[BL_GROUP_KEYS];    /* the same in bits, for cells that are not whole bytes */
    } accesses[BL_MAX_ACCESSES];
} bl_group;

/* Notes where cells of `width` bits start. A cell within one aligned word is read through that
 * word, so that a load straddles two cache lines only if its cell does. */
BL_INLINE void bl_group_set_bit_offsets(bl_group *group, size_t access, size_t lane, bl_lanes bits,
                                        uint64_t width) {
    bl_lanes within_word = BL_LESS((bits & 63) + width, BL_SPLAT(bl_lanes, 65));
    BL_STORE(bl_lanes, group->accesses[access].bits + lane, bits);
    BL_STORE(bl_lanes, group->accesses[access].offsets + lane, (bits >> 3) & ~(within_word & 7));
}

/* Reads each lane's cell, from `skip` bits into it. */
BL_INLINE bl_lanes bl_group_read_bits(const bl_table *table, const bl_group *group, size_t access,
                                      size_t lane, uint64_t skip) {
    const uint64_t *offsets = group->accesses[access].offsets + lane;
    bl_lanes shifts = BL_LOAD(bl_lanes, group->accesses[access].bits + lane) -
                      (BL_LOAD(bl_lanes, offsets) << 3) + (skip % 8);
    return bl_lanes_gather(table->data + (skip / 8), offsets) >> shifts;
}

/* The `extent` of such cells: none if they tile the cache lines. */
BL_INLINE size_t bl_get_prefetch_extent(uint64_t width) {
    if ((width & (width - 1)) == 0) {
        return 0;
    }
    return width < 64 ? 7 : (size_t)(width / 8) + 7;
}

typedef struct bl_stages {
    /* Fills the group from `lane` on. */
    void (*locate)(const bl_table *table, bl_lanes hashes, bl_group *group, size_t lane);
    /* Returns how many keys it got through; fewer than BL_GROUP_KEYS stops the pipeline. `first`
     * counts the keys before this group. */
    size_t (*apply)(const bl_table *table, const bl_group *group, void *context, size_t first);
    size_t accesses; /* addresses to prefetch for each key */
    size_t extent;   /* if an access can straddle cache lines, how far to prefetch as well */
    bool writes;
} bl_stages;

/* Enough lines in flight to cover a miss to memory. AVX-512 gets through a line in half the time,
 * so it has to look twice as far. Tuned on Zen 5 and Zen 3. */
constexpr size_t BL_LINES_AHEAD = BL_VECTOR_BITS == 512 ? 192 : 96;
constexpr size_t BL_RING_GROUPS = 1 + (BL_LINES_AHEAD / BL_GROUP_KEYS);
constexpr size_t BL_KEYS_AHEAD = 256;

/* A ring's entries are written some passes before they are read, which the analyzer cannot see. */
#ifdef __clang_analyzer__
#define BL_ANALYZER_INITIALIZER = {}
#else
#define BL_ANALYZER_INITIALIZER
#endif

/* The offset may be out of bounds. */
BL_INLINE void bl_prefetch(const void *base, uint64_t offset, [[maybe_unused]] bool writes) {
#ifdef __x86_64__
    /* For the builtin, GCC adds the two in an instruction of its own. */
    __asm__("prefetcht0 (%0,%1)" : : "r"(base), "r"(offset));
#else
    // NOLINTNEXTLINE(performance-no-int-to-ptr): a pointer may not leave its array
    const void *address = (const void *)((uintptr_t)base + offset);
    writes ? __builtin_prefetch(address, 1) : __builtin_prefetch(address, 0);
#endif
}

BL_INLINE void bl_prefetch_each(const uint8_t *base, const uint64_t *offsets, size_t count,
                                bool writes) {
    BL_UNROLL
    for (size_t i = 0; i < count; i++) {
        bl_prefetch(base, offsets[i], writes);
    }
}

/* Prefetches what `count` of a group's keys access, from `lane` on. */
BL_INLINE void bl_prefetch_keys(const bl_table *table, const bl_group *group, size_t lane,
                                size_t count, bl_stages stages) {
    BL_UNROLL
    for (size_t access = 0; access < stages.accesses; access++) {
        const uint64_t *offsets = group->accesses[access].offsets + lane;
        bl_prefetch_each(table->data, offsets, count, stages.writes);
        if (stages.extent != 0) {
            bl_prefetch_each(table->data + stages.extent, offsets, count, stages.writes);
        }
    }
}

/* `words` are a group's integer keys, or else its hashes. With integers, this can `prefetch` the
 * `previous` group a little at a time: a burst would fill the queue of misses, and stall. */
BL_INLINE void bl_locate_group(const bl_table *table, const uint8_t *words, bool integers,
                               bl_stages stages, bl_group *group, const bl_group *previous,
                               bool prefetch) {
    const size_t while_hashing = prefetch ? BL_LANES / 2 : 0;
    const size_t while_locating = prefetch ? BL_LANES - while_hashing : 0;
    bl_prefetch(words, BL_KEYS_AHEAD * sizeof(uint64_t), false);
    bl_prefetch(words, (BL_KEYS_AHEAD * sizeof(uint64_t)) + BL_LINE_BYTES, false);
    bl_lanes hashes[BL_GROUP_KEYS / BL_LANES];
    BL_UNROLL
    for (size_t i = 0; i < BL_GROUP_KEYS / BL_LANES; i++) {
        hashes[i] = BL_LOAD(bl_lanes, words + (i * sizeof *hashes));
    }
    if (__builtin_expect(integers, 1)) {
        BL_UNROLL
        for (size_t i = 0; i < BL_GROUP_KEYS / BL_LANES; i++) {
            bl_prefetch_keys(table, previous, i * BL_LANES, while_hashing, stages);
            hashes[i] = BL_HASH_WORD(hashes[i], table->word_secret);
        }
    }
    BL_UNROLL
    for (size_t i = 0; i < BL_GROUP_KEYS / BL_LANES; i++) {
        bl_prefetch_keys(table, previous, (i * BL_LANES) + while_hashing, while_locating, stages);
        stages.locate(table, hashes[i], group, i * BL_LANES);
    }
}

/* Locates a group, if there are `more` keys, and prefetches the one before it. That is a pass after
 * locating it, so that the offsets come from memory and not from vectors. The straight path is for
 * tables in cache, where a taken branch shows. */
BL_INLINE void bl_advance_pipeline(const bl_table *table, const uint8_t *words, bool more,
                                   bool integers, bl_stages stages, bl_group *group,
                                   const bl_group *previous, bool prefetch) {
    if (__builtin_expect(prefetch && more && integers, 0)) {
        bl_locate_group(table, words, true, stages, group, previous, true);
        return;
    }
    if (__builtin_expect(prefetch, 0)) {
        bl_prefetch_keys(table, previous, 0, BL_GROUP_KEYS, stages);
    }
    if (__builtin_expect(more, 1)) {
        bl_locate_group(table, words, integers, stages, group, previous, false);
    }
}

/* Runs whole groups through the stages, in order. Returns the sum of what `apply` returned. */
BL_INLINE size_t bl_run_pipeline(const bl_table *table, bl_keys keys, bl_stages stages,
                                 void *context) {
    bl_group ring[BL_RING_GROUPS] BL_ANALYZER_INITIALIZER;
    alignas(BL_LINE_BYTES) uint64_t string_hashes[BL_STRING_CHUNK];
    const size_t whole = bl_get_whole_groups(keys).count;
    const bool prefetch = stages.accesses == 1 ? table->prefetch_one : table->prefetch_many;
    /* Groups between locating and applying. In cache, they only have to hide the hash. */
    const size_t depth = prefetch ? 1 + (BL_LINES_AHEAD / BL_GROUP_KEYS / stages.accesses) : 3;
    const size_t lag = bl_get_chunk_size(0, whole, depth * BL_GROUP_KEYS);
    const size_t prefetched = prefetch ? whole : 0;
    const bl_group *const last = ring + (lag / BL_GROUP_KEYS);
    bl_group *group = ring;
    const bl_group *previous = ring;

    /* The outer loop hashes strings, so that the inner one has no call to spill its constants. */
    for (size_t first = 0; first < whole + lag;) {
        const uint8_t *words = keys.items;
        size_t end = whole + lag;
        if (keys.type == BL_KEY_BYTES && first < whole) {
            end = first + bl_get_chunk_size(first, whole, BL_STRING_CHUNK);
            bl_hash_batch(table, bl_keys_slice(keys, first, end - first), string_hashes);
            words = (const uint8_t *)string_hashes;
        }
        for (; first < end; first += BL_GROUP_KEYS) {
            if (__builtin_expect(first >= lag, 1)) {
                const size_t done = stages.apply(table, group, context, first - lag);
                if (done < BL_GROUP_KEYS) {
                    return first - lag + done;
                }
            }
            bl_advance_pipeline(table, words, first < whole, keys.type == BL_KEY_U64, stages, group,
                                previous, first - BL_GROUP_KEYS < prefetched);
            words += first < whole ? BL_GROUP_KEYS * sizeof(uint64_t) : 0;
            previous = group;
            group = group + 1 == last ? ring : group + 1;
        }
    }
    return whole;
}
