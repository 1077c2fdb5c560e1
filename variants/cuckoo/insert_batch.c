/* Adding a batch. Each key of a chunk is pushed into its emptier bucket without a branch, and the
 * fingerprints that fall out move on together, in prefetched rounds. Every push is journalled: a
 * chunk that does not settle is undone, and goes key by key. No choice depends on the ISA. */
#include "variants/cuckoo/buckets.h"
#include "variants/cuckoo/insert.h"

constexpr size_t MAX_CHUNK_KEYS = 1024;
constexpr size_t JOURNAL_LIMIT = 2048; /* 32 KiB of stack */

typedef struct {
    alignas(BL_LINE_BYTES) uint64_t buckets[JOURNAL_LIMIT + (2 * BL_GROUP_KEYS)];
    /* What is to be pushed into the bucket and, once that is done, what fell out. */
    uint64_t fingerprints[JOURNAL_LIMIT + (2 * BL_GROUP_KEYS)];
} journal;

BL_INLINE void push_entries(const bl_table *table, journal *log, size_t first, size_t end) {
    const uint64_t parts = get_geometry(table)->parts;
    if (parts == 1) {
        for (size_t i = first; i < end; i++) {
            log->fingerprints[i] =
                push_fingerprint(table, log->buckets[i], log->fingerprints[i], 1);
        }
        return;
    }
    for (size_t i = first; i < end; i++) {
        log->fingerprints[i] =
            push_fingerprint(table, log->buckets[i], log->fingerprints[i], parts);
    }
}

/* The top part of each lane's bucket, which orders buckets by how full they are. */
BL_INLINE bl_lanes read_top_parts(const bl_table *table, const bl_group *group, size_t access,
                                  size_t lane) {
    const geometry *shape = get_geometry(table);
    return bl_group_read_bits(table, group, access, lane, shape->bucket_bits - shape->part_bits) &
           shape->part_mask;
}

BL_INLINE size_t choose_buckets(const bl_table *table, const bl_group *group, void *context,
                                size_t first) {
    journal *log = context;
    BL_UNROLL
    for (size_t lane = 0; lane < BL_GROUP_KEYS; lane += BL_LANES) {
        bl_lanes one = BL_LOAD(bl_lanes, group->accesses[0].bits + lane);
        bl_lanes other = BL_LOAD(bl_lanes, group->accesses[1].bits + lane);
        bl_lanes to_other =
            BL_LESS(read_top_parts(table, group, 1, lane), read_top_parts(table, group, 0, lane));
        BL_STORE(bl_lanes, log->buckets + first + lane, one ^ ((one ^ other) & to_other));
        BL_STORE(bl_lanes, log->fingerprints + first + lane,
                 BL_LOAD(bl_lanes, group->patterns + lane));
    }
    push_entries(table, log, first, first + BL_GROUP_KEYS);
    return BL_GROUP_KEYS;
}

/* Appends an entry for each fingerprint that fell out in [first, end), and returns the new end. */
BL_INLINE size_t queue_evictions(const bl_table *table, journal *log, size_t first, size_t end) {
    uint64_t *buckets = log->buckets;
    uint64_t *fingerprints = log->fingerprints;
    size_t count = end;
    for (size_t i = first; i < end; i += BL_LANES) {
        bl_lanes evicted = BL_LOAD(bl_lanes, fingerprints + i);
        bl_lanes others = OTHER_BUCKET(table, BL_LOAD(bl_lanes, buckets + i), evicted);
        unsigned pending = bl_lanes_test_nonzero(evicted) & bl_get_leading_lanes(end - i);
        bl_lanes_compress(buckets + count, others, pending);
        bl_lanes_compress(fingerprints + count, evicted, pending);
        count += bl_count_lanes(pending);
    }
    return count;
}

/* Returns the pushes that the chunk took, or 0 if it was undone. */
static size_t add_chunk(const bl_table *restrict table, bl_keys keys) {
    journal log;
    bl_stages stages = {locate_keys, choose_buckets, .accesses = 2,
                        .extent = get_prefetch_extent(table), .writes = true};
    size_t first = 0;
    size_t end = bl_run_pipeline(table, keys, stages, &log);
    BL_STORE(bl_lanes, log.buckets + end, (bl_lanes){});
    BL_STORE(bl_lanes, log.fingerprints + end, (bl_lanes){});
    while (end + (end - first) <= JOURNAL_LIMIT) {
        size_t next_end = queue_evictions(table, &log, first, end);
        if (next_end == end) {
            return end;
        }
        first = end;
        end = next_end;
        for (size_t i = first; i < end && table->prefetch_many; i++) {
            bl_prefetch(table->data, log.buckets[i] / 8, true);
            bl_prefetch(table->data + (get_prefetch_extent(table) | 7), log.buckets[i] / 8, true);
        }
        push_entries(table, &log, first, end);
    }
    while (end-- > 0) {
        pop_fingerprint(table, log.buckets[end], log.fingerprints[end], get_geometry(table)->parts);
    }
    return 0;
}

size_t bl_cuckoo_add_groups(const bl_table *table, bl_keys keys) {
    const size_t whole = bl_get_whole_groups(keys).count;
    size_t limit = MAX_CHUNK_KEYS / 4;
    size_t added = 0;
    while (added < whole) {
        const size_t count = bl_get_chunk_size(added, whole, limit);
        const size_t pushes = add_chunk(table, bl_keys_slice(keys, added, count));
        for (size_t i = added; pushes == 0 && i < added + count; i++) {
            if (bl_cuckoo_add(table, bl_hash_key_at(table, keys, i)) != BL_OK) {
                return i;
            }
        }
        added += count;
        /* A fuller table takes more pushes for each key: aim at two thirds of the journal. */
        limit = pushes == 0 ? count / 2 : count * (JOURNAL_LIMIT * 2 / 3) / pushes;
        limit = limit > MAX_CHUNK_KEYS ? MAX_CHUNK_KEYS : (limit | (BL_GROUP_KEYS - 1)) + 1;
    }
    return added;
}
