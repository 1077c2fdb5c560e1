#include "variants/kernel/partition.h"

#include "variants/kernel/scatter_filter.h"
#include "variants/kernel/threads.h"

#include <stdatomic.h>
#ifdef __AVX2__
#include <immintrin.h>
#endif

/* An entry is a hash, or a cell within its slice. Entries gather in a small buffer for each
 * partition, which stays in cache and is streamed out when it is full. */
constexpr size_t BUFFER_BYTES = 256;
constexpr size_t MAX_PARTITIONS = 1024;
constexpr size_t CHUNK_KEYS = 256;
constexpr size_t DEFAULT_MAX_SCRATCH_BYTES = (size_t)256 << 20;

/* One thread's keys, and its own scratch memory: a buffer and a region for each partition. */
typedef struct producer {
    alignas(BL_LINE_BYTES) size_t next_key;
    size_t end_key;
    uint8_t *buffers;
    uint8_t *regions;
    uint32_t *cursors;     /* in `buffers`, in entries */
    size_t *flushed_bytes; /* in each region */
    bool is_full;
} producer;

typedef struct bulk_job {
    bl_table table;
    bl_keys keys;
    bl_bulk_methods methods;
    size_t entry_bytes;
    size_t partition_count;
    uint64_t shift; /* from a hash or a cell to its partition */
    size_t region_bytes;
    size_t
        round_bytes; /* a round ends when a region has this much; the rest is for its last chunk */
    size_t thread_count;
    producer *producers;
    atomic_size_t next_partition;
    size_t partition_step;
} bulk_job;

BL_INLINE void flush_buffer(const bulk_job *job, producer *self, size_t partition) {
    const uint8_t *buffer = self->buffers + (partition * BUFFER_BYTES);
    uint8_t *target =
        self->regions + (partition * job->region_bytes) + self->flushed_bytes[partition];
#ifdef __AVX2__
    BL_UNROLL
    for (size_t i = 0; i < BUFFER_BYTES; i += sizeof(__m256i)) {
        _mm256_stream_si256((void *)(target + i), _mm256_load_si256((const void *)(buffer + i)));
    }
#else
    memcpy(target, buffer, BUFFER_BYTES);
#endif
    self->flushed_bytes[partition] += BUFFER_BYTES;
    self->is_full |= self->flushed_bytes[partition] >= job->round_bytes;
}

BL_INLINE void scatter_entries(const bulk_job *job, producer *self, const uint64_t *values,
                               size_t count, size_t entry_bytes) {
    const uint32_t buffer_entries = (uint32_t)(BUFFER_BYTES / entry_bytes);
    const uint64_t shift = job->shift;
    const uint64_t mask = entry_bytes == 8 ? UINT64_MAX : (UINT64_C(1) << shift) - 1;
    uint8_t *const buffers = self->buffers;
    uint32_t *const cursors = self->cursors;
    BL_UNROLL_BY(4)
    for (size_t i = 0; i < count; i++) {
        const uint64_t partition = values[i] >> shift;
        const uint64_t entry = values[i] & mask;
        const uint32_t cursor = cursors[partition];
        memcpy(buffers + (cursor * entry_bytes), &entry, entry_bytes);
        cursors[partition] = cursor + 1;
        if (__builtin_expect((cursor + 1) % buffer_entries == 0, 0)) {
            cursors[partition] = cursor + 1 - buffer_entries;
            flush_buffer(job, self, partition);
        }
    }
}

BL_INLINE void scatter_chunk(const bulk_job *job, producer *self, const uint64_t hashes[CHUNK_KEYS],
                             size_t count) {
    alignas(BL_LINE_BYTES) uint64_t values[CHUNK_KEYS];
    for (size_t entry = 0; entry < job->methods.key_entries; entry++) {
        if (job->methods.update_cells != nullptr) {
            for (size_t i = 0; i < CHUNK_KEYS; i += BL_LANES) {
                BL_STORE(bl_lanes, values + i,
                         BL_PROBE_CELL(&job->table, BL_LOAD(bl_lanes, hashes + i), entry));
            }
            scatter_entries(job, self, values, count, sizeof(uint32_t));
            continue;
        }
        for (size_t i = 0; entry > 0 && i < CHUNK_KEYS; i += BL_LANES) {
            BL_STORE(bl_lanes, values + i,
                     BL_MUL(BL_LOAD(bl_lanes, hashes + i), bl_salts64[entry]));
        }
        scatter_entries(job, self, entry > 0 ? values : hashes, count, sizeof(uint64_t));
    }
}

static void scatter_keys(void *context, size_t thread) {
    const bulk_job *restrict job = context;
    producer self = job->producers[thread];
    alignas(BL_LINE_BYTES) uint64_t hashes[CHUNK_KEYS] = {};
    self.is_full = false;
    for (size_t i = 0; i < job->partition_count; i++) {
        self.cursors[i] = (uint32_t)(i * BUFFER_BYTES / job->entry_bytes);
        self.flushed_bytes[i] = 0;
    }
    while (self.next_key < self.end_key && !self.is_full) {
        const size_t count = bl_get_chunk_size(self.next_key, self.end_key, CHUNK_KEYS);
        bl_hash_batch(&job->table, bl_keys_slice(job->keys, self.next_key, count), hashes);
        self.next_key += count;
        scatter_chunk(job, &self, hashes, count);
    }
    /* Apply reads each region in one piece. */
    for (size_t i = 0; i < job->partition_count; i++) {
        const size_t bytes = self.cursors[i] * job->entry_bytes % BUFFER_BYTES;
        memcpy(self.regions + (i * job->region_bytes) + self.flushed_bytes[i],
               self.buffers + (i * BUFFER_BYTES), bytes);
        self.flushed_bytes[i] += bytes;
    }
#ifdef __AVX2__
    _mm_sfence();
#endif
    job->producers[thread] = self;
}

static size_t get_slice_offset(const bulk_job *job, size_t partition) {
    const size_t offset =
        job->methods.update_cells == nullptr
            ? (size_t)((unsigned __int128)job->table.bytes * partition / job->partition_count)
            : (size_t)((partition << job->shift) / 8 *
                       ((const bl_scatter *)job->table.constants)->cell_bits);
    return offset < job->table.bytes ? offset : job->table.bytes;
}

static void apply_partitions(void *context, size_t) {
    bulk_job *job = context;
    bl_table table = job->table;
    for (size_t i; (i = atomic_fetch_add(&job->next_partition, job->partition_step)) <
                   job->partition_count;) {
        const size_t start = get_slice_offset(job, i);
        const size_t end = get_slice_offset(job, i + 1);
        /* A pipeline of blocks prefetches for itself. */
        const size_t expected_entries =
            job->producers[0].flushed_bytes[i] / job->entry_bytes * job->thread_count;
        if (job->methods.update_cells != nullptr &&
            2 * expected_entries > (end - start) / BL_LINE_BYTES) {
            for (size_t offset = start; offset < end; offset += BL_LINE_BYTES) {
                bl_prefetch(table.data, offset, true);
            }
        }
        for (size_t thread = 0; thread < job->thread_count; thread++) {
            const void *entries = job->producers[thread].regions + (i * job->region_bytes);
            const size_t count = job->producers[thread].flushed_bytes[i] / job->entry_bytes;
            if (job->methods.update_cells != nullptr) {
                job->methods.update_cells(table.data + start, entries, count);
            } else {
                job->methods.add_blocks(&table, entries, count, nullptr, BL_KEY_HASH);
            }
        }
    }
}

static void run_rounds(bulk_job *job) {
    /* Neighbouring slices of blocks overlap, so threads take the even ones and then the odd ones.
     */
    job->partition_step = job->thread_count > 1 && job->methods.update_cells == nullptr ? 2 : 1;
    for (bool has_keys = true; has_keys;) {
        bl_run_parallel(job->thread_count, scatter_keys, job);
        for (size_t first = 0; first < job->partition_step; first++) {
            atomic_store(&job->next_partition, first);
            bl_run_parallel(job->thread_count, apply_partitions, job);
        }
        has_keys = false;
        for (size_t i = 0; i < job->thread_count; i++) {
            has_keys |= job->producers[i].next_key < job->producers[i].end_key;
        }
    }
}

static void choose_partitions(bulk_job *job) {
    constexpr size_t slice_bytes = 256 << 10;
    uint64_t log = 2;
    while (job->table.bytes >> log > slice_bytes && (size_t)1 << log < MAX_PARTITIONS) {
        log++;
    }
    if (job->methods.update_cells == nullptr) {
        job->shift = 64 - log;
        job->partition_count = (size_t)1 << log;
        return;
    }
    job->shift = 64 - (uint64_t)__builtin_clzll(job->table.range.size) - log;
    job->partition_count = (size_t)((job->table.range.size - 1) >> job->shift) + 1;
}

/* False if partitioning would not pay, or the scratch memory is too small for it. */
static bool plan_job(bulk_job *job, const bl_bulk_options *options) {
    constexpr size_t min_table_bytes = 64 << 10;
    constexpr size_t min_uncached_bytes = 24 << 20;
    const size_t table_bytes = job->table.bytes;
    const size_t key_entries = job->methods.key_entries;
    job->entry_bytes = job->methods.update_cells != nullptr ? sizeof(uint32_t) : sizeof(uint64_t);
    job->thread_count = bl_limit_threads(options->threads, job->keys.count, 1 << 16);
    /* One thread gains only beyond the caches, and only if most lines get an update in each round.
     */
    if (table_bytes < min_table_bytes ||
        (job->thread_count == 1 && (table_bytes < min_uncached_bytes ||
                                    job->keys.count * key_entries < table_bytes / BL_LINE_BYTES))) {
        return false;
    }
    choose_partitions(job);
    size_t scratch_bytes = options->scratch_bytes;
    if (scratch_bytes == 0) {
        scratch_bytes = bl_get_chunk_size(0, table_bytes + (8 << 20), DEFAULT_MAX_SCRATCH_BYTES);
    }
    /* A round's last chunk may be copies of one key. An odd number of buffers spreads the regions
     * over the cache's sets. */
    const size_t region_count = job->partition_count * job->thread_count;
    const size_t slack_bytes = (CHUNK_KEYS * key_entries * job->entry_bytes) + (2 * BUFFER_BYTES);
    const size_t needed_bytes = job->keys.count / region_count * key_entries * job->entry_bytes;
    const size_t max_bytes = bl_get_chunk_size(
        0, needed_bytes + (needed_bytes / 8) + (4 * slack_bytes), scratch_bytes / region_count);
    if (job->shift > (job->entry_bytes == 8 ? 64 : 32) || max_bytes < 3 * slack_bytes) {
        return false;
    }
    job->region_bytes = (((max_bytes / BUFFER_BYTES) - 3) | 1) * BUFFER_BYTES;
    job->round_bytes = job->region_bytes - slack_bytes;
    return true;
}

void bl_add_partitioned(bl_table *table, const bl_keys *keys, const bl_bulk_options *options,
                        const bl_bulk_methods *methods) {
    producer producers[BL_MAX_THREADS];
    bulk_job job = {.table = *table, .keys = *keys, .methods = *methods, .producers = producers};
    const bool is_planned = plan_job(&job, options);
    const size_t count = job.partition_count;
    const size_t thread_bytes = count * (job.region_bytes + (2 * BUFFER_BYTES));
    uint8_t *scratch = is_planned ? bl_allocate_table(job.thread_count * thread_bytes) : nullptr;
    if (scratch == nullptr) {
        methods->add_many(table, keys->items, keys->count, nullptr, keys->type);
        return;
    }
    for (size_t i = 0; i < job.thread_count; i++) {
        uint8_t *memory = scratch + (i * thread_bytes);
        producers[i] = (producer){
            .next_key = keys->count / job.thread_count * i,
            .end_key =
                i + 1 < job.thread_count ? keys->count / job.thread_count * (i + 1) : keys->count,
            .buffers = memory,
            .flushed_bytes = (void *)(memory + (count * BUFFER_BYTES)),
            .cursors = (void *)(memory + (count * (BUFFER_BYTES + sizeof(size_t)))),
            .regions = memory + (2 * count * BUFFER_BYTES)};
    }
    run_rounds(&job);
    bl_release_table(scratch, job.thread_count * thread_bytes);
}
