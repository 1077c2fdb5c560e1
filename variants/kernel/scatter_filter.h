/* The kernel of filters whose probes fall anywhere in one array of cells: bits or counters.
 * Probe i of a key is at reduce(hash * multipliers[i]). */
#pragma once

#include "variants/kernel/methods.h"
#include "variants/kernel/pipeline.h"

typedef struct __attribute__((may_alias)) bl_scatter {
    const uint64_t *multipliers;
    uint64_t cell_bits;
} bl_scatter;

#define BL_PROBE_CELL(table, hash, probe)                                                          \
    BL_REDUCE(BL_MUL(hash, ((const bl_scatter *)(table)->constants)->multipliers[probe]),          \
              (table)->range)

static inline void bl_scatter_attach(bl_table *table, size_t probes, uint64_t cell_bits,
                                     const uint64_t *multipliers) {
    table->probes = probes;
    table->range = bl_make_range(table->shape.bits / cell_bits);
    *(bl_scatter *)table->constants = (bl_scatter){multipliers, cell_bits};
}

static inline void bl_scatter_prefetch(const void *self, uint64_t hash) {
    const bl_table *table = self;
    const uint64_t cell_bits = ((const bl_scatter *)table->constants)->cell_bits;
    for (size_t probe = 0; probe < table->probes; probe++) {
        __builtin_prefetch(table->data + (BL_PROBE_CELL(table, hash, probe) * cell_bits / 8));
    }
}

static inline size_t bl_scatter_get_positions(const void *self, uint64_t hash,
                                              uint64_t positions[BL_MAX_POSITIONS]) {
    const bl_table *table = self;
    for (size_t probe = 0; probe < table->probes; probe++) {
        positions[probe] = BL_PROBE_CELL(table, hash, probe);
    }
    return table->probes;
}

/* The byte offset of the word that holds a bit. */
#define BL_WORD_OF(bit) ((bit) / 64 * 8)

BL_INLINE uint64_t bl_read_cell(const uint8_t *data, uint64_t bit, uint64_t cell_bits) {
    return (bl_load64(data + BL_WORD_OF(bit)) >> (bit % 64)) & ((1U << cell_bits) - 1);
}

/* Changes the cell whose lowest bit is `bit`. False, with nothing changed, to refuse. */
typedef bool bl_cell_update(uint8_t *data, uint64_t bit);

/* Updates a key's first `probes` cells. Returns how many, which is fewer after a refusal. */
BL_INLINE size_t bl_scatter_update(const bl_table *table, uint64_t hash, size_t probes,
                                   uint64_t cell_bits, bl_cell_update *update) {
    const bl_table copy = *table; /* that no update can alias, so it stays in registers */
    size_t probe = 0;
    while (probe < probes && update(copy.data, BL_PROBE_CELL(&copy, hash, probe) * cell_bits)) {
        probe++;
    }
    return probe;
}

BL_INLINE void bl_scatter_update_cells(uint8_t *data, const uint32_t *cells, size_t count,
                                       uint64_t cell_bits, bl_cell_update *update) {
    BL_UNROLL_BY(8)
    for (size_t i = 0; i < count; i++) {
        update(data, cells[i] * cell_bits);
    }
}

/* Batch updates take a chunk of keys through one probe after another. The cells wait in a ring
 * between their prefetch and their update. */
constexpr size_t BL_UPDATE_KEYS = 256;
constexpr size_t BL_UPDATE_LAG = BL_LINES_AHEAD + BL_GROUP_KEYS;
constexpr size_t BL_UPDATE_RING = BL_VECTOR_BITS == 512 ? 256 : 128;
static_assert(BL_UPDATE_LAG + BL_GROUP_KEYS <= BL_UPDATE_RING);

BL_INLINE void bl_prefetch_cells(const uint8_t *data, const uint64_t bits[BL_GROUP_KEYS]) {
    BL_UNROLL
    for (size_t i = 0; i < BL_GROUP_KEYS; i++) {
        bl_prefetch(data, bits[i] / 8, true);
    }
}

/* `keys` are whole groups. Returns how many cells it updated, in that order, until a refusal. */
BL_INLINE size_t bl_scatter_update_groups(const bl_table *restrict table, bl_keys keys,
                                          uint64_t cell_bits, bl_cell_update *update) {
    alignas(BL_LINE_BYTES) uint64_t hashes[BL_UPDATE_KEYS];
    alignas(BL_LINE_BYTES) uint64_t ring[BL_UPDATE_RING] BL_ANALYZER_INITIALIZER;
    uint8_t *const data = table->data;
    const size_t cells = keys.count * table->probes;
    const size_t lag = bl_get_chunk_size(0, cells, BL_UPDATE_LAG);
    const size_t prefetched = table->prefetch_many ? cells : 0;
    size_t hashed = 0;
    size_t count = 0;
    size_t key = 0;
    size_t probe = table->probes - 1;
    for (size_t at = 0; at < cells + lag; at += BL_GROUP_KEYS) {
        if (at < cells) {
            if (key == count) {
                key = 0;
                if (++probe == table->probes) {
                    count = bl_get_chunk_size(hashed, keys.count, BL_UPDATE_KEYS);
                    bl_hash_batch(table, bl_keys_slice(keys, hashed, count), hashes);
                    hashed += count;
                    probe = 0;
                }
            }
            BL_UNROLL
            for (size_t i = 0; i < BL_GROUP_KEYS; i += BL_LANES) {
                BL_STORE(bl_lanes, ring + (at % BL_UPDATE_RING) + i,
                         BL_PROBE_CELL(table, BL_LOAD(bl_lanes, hashes + key + i), probe) *
                             cell_bits);
            }
            key += BL_GROUP_KEYS;
        }
        if (at - BL_GROUP_KEYS < prefetched) {
            bl_prefetch_cells(data, ring + ((at - BL_GROUP_KEYS) % BL_UPDATE_RING));
        }
        if (at >= lag) {
            const uint64_t *due = ring + ((at - lag) % BL_UPDATE_RING);
            BL_UNROLL
            for (size_t i = 0; i < BL_GROUP_KEYS; i++) {
                if (!update(data, due[i])) {
                    return at - lag + i;
                }
            }
        }
    }
    return cells;
}

BL_INLINE uint64_t bl_read_probed_cell(const bl_table *table, uint64_t hash, size_t probe,
                                       uint64_t cell_bits) {
    return bl_read_cell(table->data, BL_PROBE_CELL(table, hash, probe) * cell_bits, cell_bits);
}

/* A branch on one probe is unpredictable. Three at a time are mostly predicted, and overlap. Their
 * product, unlike a test of each, is never compiled to three branches. */
BL_INLINE bool bl_scatter_contains(const bl_table *table, uint64_t hash, uint64_t cell_bits) {
    size_t probe = 0;
    for (; probe + 3 <= table->probes; probe += 3) {
        if (bl_read_probed_cell(table, hash, probe, cell_bits) *
                bl_read_probed_cell(table, hash, probe + 1, cell_bits) *
                bl_read_probed_cell(table, hash, probe + 2, cell_bits) ==
            0) {
            return false;
        }
    }
    uint64_t product = 1;
    for (; probe < table->probes; probe++) {
        product *= bl_read_probed_cell(table, hash, probe, cell_bits);
    }
    return product != 0;
}

/* Batch lookups go in rounds: one probe for each key that is still a candidate, then the survivors
 * are compacted. No branch depends on a key, and an absent key reads about two cache lines. */
constexpr size_t BL_ROUND_KEYS = 1024;
/* Every round has to fill and drain this, which makes a short one faster on the narrower ISAs. */
constexpr size_t BL_ROUND_LAG = BL_VECTOR_BITS == 512 ? BL_LINES_AHEAD : 64;

typedef struct bl_candidates {
    alignas(BL_LINE_BYTES) uint64_t hashes[BL_ROUND_KEYS + BL_GROUP_KEYS];
    uint64_t indexes[BL_ROUND_KEYS];
    uint64_t offsets[BL_ROUND_KEYS];
    uint64_t masks[BL_ROUND_KEYS];
} bl_candidates;

/* Moves the survivors among a group's `live` lanes to `kept`, and returns the new end. All loads
 * come first: a load that follows a store to a still unknown address may have to wait for it. */
BL_INLINE size_t bl_compact_group(const uint8_t *data, bl_candidates *keys, size_t first,
                                  unsigned live, size_t kept) {
    unsigned hits[BL_GROUP_KEYS / BL_LANES];
    bl_lanes hashes[BL_GROUP_KEYS / BL_LANES];
    bl_lanes indexes[BL_GROUP_KEYS / BL_LANES];
    BL_UNROLL
    for (size_t i = 0; i < BL_GROUP_KEYS / BL_LANES; i++) {
        const size_t key = first + (i * BL_LANES);
        hits[i] = bl_lanes_test_nonzero(bl_lanes_gather(data, keys->offsets + key) &
                                        BL_LOAD(bl_lanes, keys->masks + key)) &
                  (live >> (i * BL_LANES));
        hashes[i] = BL_LOAD(bl_lanes, keys->hashes + key);
        indexes[i] = BL_LOAD(bl_lanes, keys->indexes + key);
    }
    BL_UNROLL
    for (size_t i = 0; i < BL_GROUP_KEYS / BL_LANES; i++) {
        bl_lanes_compress(keys->hashes + kept, hashes[i], hits[i]);
        bl_lanes_compress(keys->indexes + kept, indexes[i], hits[i]);
        kept += bl_count_lanes(hits[i]);
    }
    return kept;
}

/* Each step locates a group, prefetches the one before it, and sifts an earlier one. */
BL_INLINE size_t bl_scatter_run_round(const bl_table *restrict table, bl_candidates *restrict keys,
                                      size_t count, size_t probe, uint64_t cell_bits) {
    /* The last group's spare lanes all probe cell 0, which costs no miss. */
    memset(keys->hashes + count, 0, BL_GROUP_KEYS * sizeof(uint64_t));
    const size_t end = (count + BL_GROUP_KEYS - 1) / BL_GROUP_KEYS * BL_GROUP_KEYS;
    const size_t lag =
        bl_get_chunk_size(0, end, table->prefetch_many ? BL_ROUND_LAG : 2 * BL_GROUP_KEYS);
    const size_t prefetched = table->prefetch_many ? end : 0;
    size_t kept = 0;
    for (size_t at = 0; at < end + lag; at += BL_GROUP_KEYS) {
        if (at < end) {
            BL_UNROLL
            for (size_t lane = 0; lane < BL_GROUP_KEYS; lane += BL_LANES) {
                const size_t i = at + lane;
                const bl_lanes bits =
                    BL_PROBE_CELL(table, BL_LOAD(bl_lanes, keys->hashes + i), probe) * cell_bits;
                BL_STORE(bl_lanes, keys->offsets + i, BL_WORD_OF(bits));
                BL_STORE(bl_lanes, keys->masks + i, BL_ONE_HOT(bits) * ((1U << cell_bits) - 1));
            }
        }
        if (at - BL_GROUP_KEYS < prefetched) {
            bl_prefetch_each(table->data, keys->offsets + at - BL_GROUP_KEYS, BL_GROUP_KEYS, false);
        }
        if (at >= lag) {
            const unsigned live = (1U << bl_get_chunk_size(at - lag, count, BL_GROUP_KEYS)) - 1;
            kept = bl_compact_group(table->data, keys, at - lag, live, kept);
        }
    }
    return kept;
}

BL_INLINE size_t bl_scatter_contains_groups(const bl_table *table, bl_keys keys, uint8_t *found,
                                            uint64_t cell_bits) {
    static const uint64_t FIRST_INDEXES[] = {0, 1, 2, 3, 4, 5, 6, 7};
    /* With one group, each round would only wait for the one before. */
    const size_t whole = keys.count < 2 * BL_GROUP_KEYS ? 0 : bl_get_whole_groups(keys).count;
    bl_candidates candidates;
    for (size_t first = 0; first < whole; first += BL_ROUND_KEYS) {
        size_t count = bl_get_chunk_size(first, whole, BL_ROUND_KEYS);
        bl_hash_batch(table, bl_keys_slice(keys, first, count), candidates.hashes);
        for (size_t i = 0; i < count; i += BL_LANES) {
            BL_STORE(bl_lanes, candidates.indexes + i, BL_LOAD(bl_lanes, FIRST_INDEXES) + i);
        }
        memset(found + first, 0, count);
        for (size_t probe = 0; probe < table->probes && count > 0; probe++) {
            count = bl_scatter_run_round(table, &candidates, count, probe, cell_bits);
        }
        for (size_t i = 0; i < count; i++) {
            found[first + candidates.indexes[i]] = 1;
        }
    }
    return whole;
}
