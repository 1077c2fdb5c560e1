/* A key with several blocks is that many keys of one block, with remixed hashes. Independent blocks
 * come close to classic's memory, and an absent key seldom reads more than the first. */
#include "variants/kernel/methods.h"
#include "variants/kernel/partition.h"
#include "variants/kernel/pipeline.h"
#include "variants/simd/layout.h"

constexpr size_t CHUNK_KEYS = 1024;

BL_INLINE bl_status add_one(const bl_table *table, uint64_t hash) {
    for (size_t i = 0; i < get_layout(table)->block_count; i++) {
        get_layout(table)->one_block->add_hash((bl_table *)table, BLOCK_HASH(hash, i));
    }
    return BL_OK;
}

BL_INLINE bool contains_one(const bl_table *table, uint64_t hash) {
    bool found = true;
    for (size_t i = 0; found && i < get_layout(table)->block_count; i++) {
        found = get_layout(table)->one_block->contains_hash(table, BLOCK_HASH(hash, i));
    }
    return found;
}

static void prefetch_blocks(const void *self, uint64_t hash) {
    for (size_t i = 0; i < get_layout(self)->block_count; i++) {
        get_layout(self)->one_block->prefetch_hash(self, BLOCK_HASH(hash, i));
    }
}

/* Both arrays have room for whole vectors. Returns the one with the block's hashes. */
BL_INLINE const uint64_t *get_block_hashes(const uint64_t *hashes, size_t count, size_t index,
                                           uint64_t *remixed) {
    for (size_t i = 0; index > 0 && i < count; i += BL_LANES) {
        BL_STORE(bl_lanes, remixed + i, BLOCK_HASH(BL_LOAD(bl_lanes, hashes + i), index));
    }
    return index > 0 ? remixed : hashes;
}

[[gnu::noinline]] static void add_chunks(bl_table *table, const void *items, size_t count,
                                         bl_key_type type, bool is_concurrent) {
    const bl_ops *ops = get_layout(table)->one_block;
    alignas(BL_LINE_BYTES) uint64_t hashes[CHUNK_KEYS + BL_LANES];
    alignas(BL_LINE_BYTES) uint64_t remixed[CHUNK_KEYS];
    for (size_t first = 0; first < count; first += CHUNK_KEYS) {
        const size_t length = bl_get_chunk_size(first, count, CHUNK_KEYS);
        BL_STORE(bl_lanes, hashes + length, (bl_lanes){});
        bl_hash_batch(table, bl_keys_slice((bl_keys){type, items, count}, first, length), hashes);
        for (size_t i = 0; i < get_layout(table)->block_count; i++) {
            const uint64_t *block_hashes = get_block_hashes(hashes, length, i, remixed);
            is_concurrent ? ops->concurrent_add(table, block_hashes, length, BL_KEY_HASH)
                          : ops->add_many(table, block_hashes, length, nullptr, BL_KEY_HASH);
        }
    }
}

/* Keeps the hashes and indexes whose `found` is 1, at the front. Returns how many. */
BL_INLINE size_t keep_found(const uint8_t *found, size_t count, uint64_t *hashes, uint16_t *indexes,
                            bool is_first) {
    size_t kept = 0;
    for (size_t first = 0; first < count; first += 64) {
        /* The multiplication gathers the low bits of eight bytes. */
        uint64_t bits = 0;
        BL_UNROLL
        for (size_t i = 0; i < 64; i += 8) {
            bits |= (bl_load64(found + first + i) * 0x0102'0408'1020'4080) >> 56 << i;
        }
        for (; bits != 0; bits &= bits - 1, kept++) {
            const size_t i = first + (size_t)__builtin_ctzll(bits);
            hashes[kept] = hashes[i];
            indexes[kept] = is_first ? (uint16_t)i : indexes[i];
        }
    }
    return kept;
}

/* Each block is read only for the keys that the blocks before it have passed. */
[[gnu::noinline]] static void contains_chunks(const bl_table *table, const void *items,
                                              size_t count, uint8_t *found, bl_key_type type,
                                              bool is_concurrent) {
    const bl_ops *ops = get_layout(table)->one_block;
    typeof(ops->contains_many) contains =
        is_concurrent ? ops->concurrent_contains : ops->contains_many;
    alignas(BL_LINE_BYTES) uint64_t hashes[CHUNK_KEYS + BL_LANES];
    alignas(BL_LINE_BYTES) uint64_t remixed[CHUNK_KEYS];
    uint16_t indexes[CHUNK_KEYS] BL_ANALYZER_INITIALIZER;
    uint8_t passed[CHUNK_KEYS + 64];
    for (size_t first = 0; first < count; first += CHUNK_KEYS) {
        size_t length = bl_get_chunk_size(first, count, CHUNK_KEYS);
        BL_STORE(bl_lanes, hashes + length, (bl_lanes){});
        bl_hash_batch(table, bl_keys_slice((bl_keys){type, items, count}, first, length), hashes);
        memset(found + first, 0, length);
        for (size_t i = 0; i < get_layout(table)->block_count; i++) {
            contains(table, get_block_hashes(hashes, length, i, remixed), length, passed,
                     BL_KEY_HASH);
            memset(passed + length, 0, 64);
            length = keep_found(passed, length, hashes, indexes, i == 0);
        }
        for (size_t i = 0; i < length; i++) {
            found[first + indexes[i]] = 1;
        }
    }
}

BL_INLINE size_t add_groups(const bl_table *table, bl_keys keys) {
    add_chunks((bl_table *)table, keys.items, keys.count, keys.type, false);
    return keys.count;
}

BL_INLINE size_t contains_groups(const bl_table *table, bl_keys keys, uint8_t *found) {
    contains_chunks(table, keys.items, keys.count, found, keys.type, false);
    return keys.count;
}

BL_DEFINE_UPDATE(add, add_one, add_groups)
BL_DEFINE_LOOKUP(contains, contains_one, contains_groups)

static bl_status add_concurrently(void *self, const void *items, size_t count, bl_key_type type) {
    add_chunks(self, items, count, type, true);
    return BL_OK;
}

static void contains_concurrently(const void *self, const void *items, size_t count, uint8_t *found,
                                  bl_key_type type) {
    contains_chunks(self, items, count, found, type, true);
}

/* With each key's blocks side by side, every key sees all of the keys before it, and no other.
 * There are two or three. */
static bl_status add_unseen(void *self, bl_keys keys, uint8_t *seen, size_t *done) {
    constexpr size_t max_entries = 2 * CHUNK_KEYS;
    const size_t block_count = get_layout(self)->block_count;
    const size_t chunk = max_entries / block_count / BL_GROUP_KEYS * BL_GROUP_KEYS;
    uint64_t entries[max_entries];
    uint8_t entries_seen[max_entries];
    for (size_t first = 0; first < keys.count; first += chunk) {
        const size_t length = bl_get_chunk_size(first, keys.count, chunk);
        bl_hash_batch(self, bl_keys_slice(keys, first, length), entries);
        for (size_t i = length; i-- > 0;) {
            const uint64_t hash = entries[i];
            entries[(i * block_count) + block_count - 1] = BLOCK_HASH(hash, block_count - 1);
            entries[(i * block_count) + 1] = BLOCK_HASH(hash, 1);
            entries[i * block_count] = hash;
        }
        get_layout(self)->one_block->add_unseen(
            self, (bl_keys){BL_KEY_HASH, entries, length * block_count}, entries_seen, nullptr);
        for (size_t i = 0; i < length; i++) {
            const uint8_t *answers = entries_seen + (i * block_count);
            seen[first + i] = answers[0] & answers[1] & answers[block_count - 1];
        }
    }
    return bl_report_done(BL_OK, done, keys.count);
}

static bl_status add_bulk(void *self, bl_keys keys, const bl_bulk_options *options) {
    const bl_bulk_methods methods = {.add_many = add_many,
                                     .add_blocks = get_layout(self)->one_block->add_many,
                                     .key_entries = get_layout(self)->block_count};
    bl_add_partitioned(self, &keys, options, &methods);
    return BL_OK;
}

const bl_ops bl_simd_multi_block_ops = {BL_METHODS(add, add),
                                        BL_METHODS(contains, contains),
                                        .concurrent_add = add_concurrently,
                                        .concurrent_contains = contains_concurrently,
                                        .prefetch_hash = prefetch_blocks,
                                        .add_bulk = add_bulk,
                                        .add_unseen = add_unseen};
