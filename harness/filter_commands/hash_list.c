#include "harness/filter_commands/hash_list.h"

#include "harness/util/fatal.h"
#include "harness/util/format.h"

#include <string.h>
#include <sys/mman.h>

/* Returns space for `extra` more hashes. mremap grows the list without a copy, and huge pages make
 * it much faster to fill. */
static uint64_t *hash_list_reserve(hash_list *list, size_t extra) {
    while (list->hashes == nullptr || list->capacity - list->count < extra) {
        size_t old_bytes = list->capacity * sizeof(uint64_t);
        list->capacity = MAX(2 * list->capacity, LINE_BATCH_KEYS);
        size_t bytes = list->capacity * sizeof(uint64_t);
        list->hashes = old_bytes != 0 ? mremap(list->hashes, old_bytes, bytes, MREMAP_MAYMOVE)
                                      : mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                                             MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (list->hashes == MAP_FAILED) {
            fatal("out of memory after %s keys; give -n, with which only static variants buffer "
                  "the keys",
                  format_integer(list->count).text);
        }
        (void)madvise(list->hashes, bytes, MADV_HUGEPAGE);
    }
    return list->hashes + list->count;
}

void hash_list_clear(hash_list *list) {
    if (list->hashes != nullptr) {
        munmap(list->hashes, list->capacity * sizeof(uint64_t));
    }
    *list = (hash_list){};
}

bool hash_next_lines(hash_list *list, line_reader *lines, const bl_filter *hasher,
                     size_t max_count) {
    while (list->count + LINE_BATCH_KEYS <= max_count) {
        bl_keys keys = line_reader_read_batch(lines);
        if (keys.count == 0) {
            return false;
        }
        bl_hash_keys(hasher, keys, hash_list_reserve(list, keys.count));
        list->count += keys.count;
    }
    return true;
}

hash_list hash_all_lines(line_reader *lines, const bl_filter *hasher) {
    hash_list list = {};
    hash_next_lines(&list, lines, hasher, SIZE_MAX);
    return list;
}

/* One hash set of all the keys would miss the cache on every insert. So hashes are stored in runs,
 * each partitioned into buckets by the top bits, and are deduplicated one bucket at a time. */

constexpr unsigned BUCKET_BITS = 10;
constexpr size_t BUCKET_COUNT = 1 << BUCKET_BITS;
constexpr size_t RUN_KEYS = 1 << 17;

typedef struct run {
    size_t offset;                    /* in the list */
    uint32_t start[BUCKET_COUNT + 1]; /* of each bucket, relative to `offset` */
    uint32_t count[BUCKET_COUNT];
} run;

typedef struct run_set {
    hash_list list;
    GArray *runs;
    size_t bucket_size[BUCKET_COUNT];
    hash_list slots; /* the hash set, reused for each bucket */
} run_set;

static size_t get_bucket_index(uint64_t hash) {
    return hash >> (64 - BUCKET_BITS);
}

static void append_run(run_set *set, const uint64_t *hashes, size_t count) {
    run added = {.offset = set->list.count};
    for (size_t i = 0; i < count; i++) {
        added.count[get_bucket_index(hashes[i])]++;
    }
    uint32_t next[BUCKET_COUNT];
    for (size_t bucket = 0; bucket < BUCKET_COUNT; bucket++) {
        next[bucket] = added.start[bucket];
        added.start[bucket + 1] = added.start[bucket] + added.count[bucket];
        set->bucket_size[bucket] += added.count[bucket];
    }
    uint64_t *sorted = hash_list_reserve(&set->list, count);
    for (size_t i = 0; i < count; i++) {
        sorted[next[get_bucket_index(hashes[i])]++] = hashes[i];
    }
    set->list.count += count;
    g_array_append_val(set->runs, added);
}

static uint64_t *get_bucket_slice(const run_set *set, const run *part, size_t bucket) {
    return set->list.hashes + part->offset + part->start[bucket];
}

/* A slice is too short to trigger the hardware prefetcher. */
static void prefetch_slice(const run_set *set, const run *part, size_t bucket) {
    for (size_t i = 0; i < part->count[bucket]; i += 64 / sizeof(uint64_t)) {
        __builtin_prefetch(get_bucket_slice(set, part, bucket) + i);
    }
}

/* Keeps the hashes that are new to the set, and returns their number. */
static uint32_t insert_unique_hashes(uint64_t *hashes, uint32_t count, uint64_t *slots,
                                     size_t mask) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint64_t hash = hashes[i];
        /* The top bit is the same throughout a bucket, so it can mark a slot as occupied. */
        uint64_t entry = hash | (UINT64_C(1) << 63);
        size_t slot = hash & mask;
        while (slots[slot] != 0 && slots[slot] != entry) {
            slot = (slot + 1) & mask;
        }
        hashes[kept] = hash;
        kept += slots[slot] == 0;
        slots[slot] = entry;
    }
    return kept;
}

/* Shortens the bucket's slice of each run, which leaves gaps in the list. */
static void deduplicate_bucket(run_set *set, size_t bucket) {
    size_t slot_count = (size_t)1 << g_bit_storage(4 * set->bucket_size[bucket]);
    uint64_t *slots = hash_list_reserve(&set->slots, slot_count);
    memset(slots, 0, slot_count * sizeof *slots);
    set->bucket_size[bucket] = 0;
    for (size_t i = 0; i < set->runs->len; i++) {
        run *part = &g_array_index(set->runs, run, i);
        if (i + 1 < set->runs->len) {
            prefetch_slice(set, part + 1, bucket);
        }
        uint64_t *slice = get_bucket_slice(set, part, bucket);
        part->count[bucket] =
            insert_unique_hashes(slice, part->count[bucket], slots, slot_count - 1);
        set->bucket_size[bucket] += part->count[bucket];
    }
}

/* Moves a run to `offset` without its gaps, and returns its new length. */
static size_t compact_run(const run_set *set, run *part, size_t offset) {
    uint32_t length = 0;
    for (size_t bucket = 0; bucket < BUCKET_COUNT; bucket++) {
        uint64_t *from = get_bucket_slice(set, part, bucket);
        uint64_t *to = set->list.hashes + offset + length;
        if (to != from) {
            memmove(to, from, part->count[bucket] * sizeof *to);
        }
        part->start[bucket] = length;
        length += part->count[bucket];
    }
    part->offset = offset;
    return length;
}

static void deduplicate_runs(run_set *set) {
    for (size_t bucket = 0; bucket < BUCKET_COUNT; bucket++) {
        deduplicate_bucket(set, bucket);
    }
    set->list.count = 0;
    unsigned kept = 0;
    for (size_t i = 0; i < set->runs->len; i++) {
        run *part = &g_array_index(set->runs, run, i);
        size_t length = compact_run(set, part, set->list.count);
        set->list.count += length;
        if (length != 0) {
            g_array_index(set->runs, run, kept++) = *part;
        }
    }
    g_array_set_size(set->runs, kept);
}

/* Samples the largest bucket, which detects both a few frequent keys and uniform duplicates. */
static bool has_many_duplicates(run_set *set) {
    size_t largest = 0;
    for (size_t bucket = 1; bucket < BUCKET_COUNT; bucket++) {
        largest = set->bucket_size[bucket] > set->bucket_size[largest] ? bucket : largest;
    }
    size_t before = set->bucket_size[largest];
    deduplicate_bucket(set, largest);
    return 3 * set->bucket_size[largest] < 2 * before;
}

hash_list hash_distinct_lines(line_reader *lines, const bl_filter *hasher) {
    g_autoptr(GArray) runs = g_array_new(false, false, sizeof(run));
    g_auto(hash_list) pending = {};
    run_set set = {.runs = runs};
    size_t next_check = 2 * RUN_KEYS;
    for (bool has_more = true; has_more; pending.count = 0) {
        has_more = hash_next_lines(&pending, lines, hasher, RUN_KEYS);
        append_run(&set, pending.hashes, pending.count);
        if (set.list.count >= next_check) {
            if (has_many_duplicates(&set)) {
                deduplicate_runs(&set);
            }
            next_check = (set.list.count * 3 / 2) + RUN_KEYS;
        }
    }
    deduplicate_runs(&set);
    hash_list_clear(&set.slots);
    return set.list;
}
