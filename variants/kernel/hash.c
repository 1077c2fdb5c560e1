#include "variants/kernel/hash.h"

#define XXH_INLINE_ALL
#if BL_IS_SCALAR || defined(BL_EMULATE)
#define XXH_VECTOR 0
#endif
#include <xxhash.h>

#if BL_IS_SCALAR
#define LOW_SALT(i) ((uint32_t)BL_SALT(i))
const uint64_t bl_salts64[BL_MAX_POSITIONS] = {BL_LIST_64(BL_SALT)};
alignas(BL_LINE_BYTES) const uint32_t bl_salts32[BL_MAX_POSITIONS] = {BL_LIST_64(LOW_SALT)};
#endif

[[gnu::noinline, gnu::flatten]] uint64_t bl_hash_bytes(const void *key, size_t length,
                                                       uint64_t seed) {
    return XXH3_64bits_withSeed(key, length, seed);
}

/* XXH3 has a path for each range of lengths, and on real keys a wrong guess at the path costs more
 * than the hash. So a chunk of keys is first sorted by path. Path 0 takes the rare lengths. */
constexpr size_t LENGTH_CLASSES = 7;
static const size_t MAX_LENGTHS[LENGTH_CLASSES] = {3, 8, 16, 32, 64, 96, 128};
#define LENGTH_CLASS(length)                                                                       \
    (((length) > 3) + ((length) > 8) + ((length) > 16) + ((length) > 32) + ((length) > 64) +       \
     ((length) > 96))
#define LENGTH_CLASS_FROM_64(length) LENGTH_CLASS((length) + 64)

BL_INLINE size_t get_length_class(size_t length) {
    static const uint8_t PATH[] = {BL_LIST_64(LENGTH_CLASS), BL_LIST_64(LENGTH_CLASS_FROM_64),
                                   LENGTH_CLASSES - 1, 0};
    return PATH[length < sizeof PATH - 1 ? length : sizeof PATH - 1];
}

[[gnu::flatten]] static void hash_by_length_class(const bl_key *restrict keys, size_t count,
                                                  uint64_t seed, uint64_t *restrict hashes) {
    uint16_t lists[LENGTH_CLASSES][BL_STRING_CHUNK];
    uint16_t *ends[LENGTH_CLASSES];
    for (size_t path = 0; path < LENGTH_CLASSES; path++) {
        ends[path] = lists[path];
    }
    BL_UNROLL_BY(4)
    for (size_t i = 0; i < count; i++) {
        __builtin_prefetch(keys[i].data);
        *ends[get_length_class(keys[i].length)]++ = (uint16_t)i;
    }
    for (const uint16_t *i = lists[0]; i < ends[0]; i++) {
        hashes[*i] = bl_hash_bytes(keys[*i].data, keys[*i].length, seed);
    }
    BL_UNROLL
    for (size_t path = 1; path < LENGTH_CLASSES; path++) {
        for (const uint16_t *i = lists[path]; i < ends[path]; i++) {
            const bl_key key = keys[*i];
            if (key.length <= MAX_LENGTHS[path - 1] || key.length > MAX_LENGTHS[path]) {
                __builtin_unreachable();
            }
            hashes[*i] = XXH3_64bits_withSeed(key.data, key.length, seed);
        }
    }
}

static bool starts_with_one_class(const bl_key *keys) {
    size_t differences = 0;
    for (size_t i = 1; i < BL_GROUP_KEYS; i++) {
        differences |= get_length_class(keys[i].length) ^ get_length_class(keys[0].length);
    }
    return differences == 0;
}

[[gnu::flatten]] static void hash_strings(const bl_key *keys, size_t count, uint64_t seed,
                                          uint64_t *hashes) {
    for (size_t first = 0; first < count; first += BL_STRING_CHUNK) {
        const size_t end = first + bl_get_chunk_size(first, count, BL_STRING_CHUNK);
        if (end - first >= 2 * BL_GROUP_KEYS && !starts_with_one_class(keys + first)) {
            hash_by_length_class(keys + first, end - first, seed, hashes + first);
            continue;
        }
        for (size_t i = first; i < end; i++) {
            hashes[i] = XXH3_64bits_withSeed(keys[i].data, keys[i].length, seed);
        }
    }
}

void BL_ISA_SYMBOL(bl_hash_items)(const bl_table *restrict table, const void *items, size_t count,
                                  uint64_t *hashes, bl_key_type type) {
    const bl_keys keys = {type, items, count};
    if (keys.type == BL_KEY_BYTES) {
        hash_strings(keys.items, keys.count, table->shape.seed, hashes);
        return;
    }
    size_t i = 0;
    for (; i + BL_LANES <= keys.count; i += BL_LANES) {
        bl_lanes words = BL_LOAD(bl_lanes, bl_keys_slice(keys, i, BL_LANES).items);
        BL_STORE(bl_lanes, hashes + i,
                 keys.type == BL_KEY_U64 ? BL_HASH_WORD(words, table->word_secret) : words);
    }
    for (; i < keys.count; i++) {
        hashes[i] = bl_hash_key_at(table, keys, i);
    }
}
