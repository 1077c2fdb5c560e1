/* What the filters that are built at once share: a trailer, retries with remixed hashes, and a sort
 * of the keys by their position in the table. */
#pragma once

#include "variants/kernel/hash.h"
#include "variants/kernel/threads.h"

/* The table's last word has the attempt that built it, in this many bits, and then the key count.
 */
constexpr int BL_ATTEMPT_BITS = 16;
constexpr uint64_t BL_MAX_ATTEMPTS = 256;

BL_INLINE uint64_t bl_get_attempt(const bl_table *table) {
    return (uint16_t)bl_load64(table->data + table->bytes - sizeof(uint64_t));
}

BL_INLINE uint64_t bl_get_built_keys(const bl_table *table) {
    return bl_load64(table->data + table->bytes - sizeof(uint64_t)) >> BL_ATTEMPT_BITS;
}

BL_INLINE void bl_set_trailer(const bl_table *table, uint64_t attempt, uint64_t key_count) {
    bl_store64(table->data + table->bytes - sizeof(uint64_t),
               attempt | (key_count << BL_ATTEMPT_BITS));
}

/* A build that fails tries again with the hashes mixed anew. The first attempt costs nothing. */
#define BL_HASH_FOR_ATTEMPT(hash, attempt)                                                         \
    (__builtin_expect((attempt) == 0, 1) ? (hash) : BL_HASH_WORD(hash, (attempt) * BL_SALT(0)))

/* A stable counting sort of the keys' hashes by bin, which is reduce(hash, range) >> bin_log. */
typedef struct bl_hash_sort {
    const bl_table *table;
    bl_keys keys;
    uint64_t attempt;
    bl_range range;
    uint64_t bin_log;
    size_t bin_count;
    size_t thread_count;
    size_t *cursors; /* bin_count for each thread */
    uint64_t *sorted;
} bl_hash_sort;

/* Hashing twice is cheaper than the memory to keep the hashes in. */
BL_INLINE void bl_run_sort_pass(const bl_hash_sort *sort, size_t thread, bool stores) {
    constexpr size_t chunk = 256;
    const bl_hash_sort copy = *sort; /* that no store can alias */
    const size_t slice = (copy.keys.count / copy.thread_count) + 1;
    const size_t end = bl_get_chunk_size(0, copy.keys.count, (thread + 1) * slice);
    size_t *cursors = copy.cursors + (thread * copy.bin_count);
    alignas(BL_LINE_BYTES) uint64_t hashes[chunk] = {};
    alignas(BL_LINE_BYTES) uint64_t bins[chunk];
    for (size_t first = thread * slice; first < end; first += chunk) {
        const size_t count = bl_get_chunk_size(first, end, chunk);
        bl_hash_batch(copy.table, bl_keys_slice(copy.keys, first, count), hashes);
        for (size_t i = 0; i < count; i += BL_LANES) {
            const bl_lanes hash = BL_HASH_FOR_ATTEMPT(BL_LOAD(bl_lanes, hashes + i), copy.attempt);
            BL_STORE(bl_lanes, hashes + i, hash);
            BL_STORE(bl_lanes, bins + i, BL_SHIFT_RIGHT(BL_REDUCE(hash, copy.range), copy.bin_log));
        }
        BL_UNROLL_BY(4)
        for (size_t i = 0; i < count; i++) {
            const size_t index = cursors[bins[i]]++;
            if (stores) {
                copy.sorted[index] = hashes[i];
                __builtin_prefetch(copy.sorted + index + 8, 1);
            }
        }
    }
}

static inline void bl_count_bins(void *sort, size_t thread) {
    bl_run_sort_pass(sort, thread, false);
}

static inline void bl_fill_bins(void *sort, size_t thread) {
    bl_run_sort_pass(sort, thread, true);
}

/* Returns the end of each bin in `sorted`, which is a part of `cursors`. */
static inline size_t *bl_sort_hashes(bl_hash_sort *sort) {
    memset(sort->cursors, 0, sort->thread_count * sort->bin_count * sizeof *sort->cursors);
    bl_run_parallel(sort->thread_count, bl_count_bins, sort);
    for (size_t bin = 0, total = 0; bin < sort->bin_count; bin++) {
        for (size_t thread = 0; thread < sort->thread_count; thread++) {
            size_t *cursor = &sort->cursors[(thread * sort->bin_count) + bin];
            total += *cursor;
            *cursor = total - *cursor;
        }
    }
    bl_run_parallel(sort->thread_count, bl_fill_bins, sort);
    return sort->cursors + ((sort->thread_count - 1) * sort->bin_count);
}
