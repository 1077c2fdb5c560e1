/* The public calls on keys. Where the filter has the method, each is one test and a jump; the other
 * path is a function of its own, so that the first needs no stack frame. */
#include "core/fallback.h"

#define HAS(method) __builtin_expect(filter->ops.method != nullptr, 1)

/* Without its own method, a precomputed hash counts as an integer, and an integer as its bytes. */
#define DEFINE_UPDATES(verb)                                                                       \
    [[gnu::noinline]] static bl_status verb##_string(bl_filter *filter, const void *key,           \
                                                     size_t length) {                              \
        return filter->hash_ops != nullptr && HAS(verb##_hash)                                     \
                   ? filter->ops.verb##_hash(filter->self, bl_hash(filter, key, length))           \
                   : bl_check_writable(filter, false);                                             \
    }                                                                                              \
    [[gnu::noinline]] static bl_status verb##_word(bl_filter *filter, uint64_t word) {             \
        return bl_##verb(filter, &word, sizeof word);                                              \
    }                                                                                              \
    static inline bl_status verb##_batch(bl_filter *filter, const void *items, size_t count,       \
                                         size_t *done, bl_key_type type) {                         \
        return HAS(verb##_many) ? filter->ops.verb##_many(filter->self, items, count, done, type)  \
                                : bl_fallback_##verb(filter, items, count, done, type);            \
    }                                                                                              \
    bl_status bl_##verb(bl_filter *filter, const void *key, size_t length) {                       \
        return HAS(verb) ? filter->ops.verb(filter->self, key, length)                             \
                         : verb##_string(filter, key, length);                                     \
    }                                                                                              \
    bl_status bl_##verb##_u64(bl_filter *filter, uint64_t key) {                                   \
        return HAS(verb##_u64) ? filter->ops.verb##_u64(filter->self, key)                         \
                               : verb##_word(filter, key);                                         \
    }                                                                                              \
    bl_status bl_##verb##_hash(bl_filter *filter, uint64_t hash) {                                 \
        return HAS(verb##_hash) ? filter->ops.verb##_hash(filter->self, hash)                      \
                                : bl_##verb##_u64(filter, hash);                                   \
    }                                                                                              \
    bl_status bl_##verb##_many(bl_filter *filter, const bl_key *keys, size_t count,                \
                               size_t *done) {                                                     \
        return verb##_batch(filter, keys, count, done, BL_KEY_BYTES);                              \
    }                                                                                              \
    bl_status bl_##verb##_many_u64(bl_filter *filter, const uint64_t *keys, size_t count,          \
                                   size_t *done) {                                                 \
        return count == 1 && done == nullptr                                                       \
                   ? bl_##verb##_u64(filter, *keys)                                                \
                   : verb##_batch(filter, keys, count, done, BL_KEY_U64);                          \
    }                                                                                              \
    bl_status bl_##verb##_many_hash(bl_filter *filter, const uint64_t *hashes, size_t count,       \
                                    size_t *done) {                                                \
        return verb##_batch(filter, hashes, count, done, BL_KEY_HASH);                             \
    }                                                                                              \
    bl_status bl_##verb##_keys(bl_filter *filter, bl_keys keys, size_t *done) {                    \
        return verb##_batch(filter, keys.items, keys.count, done, keys.type);                      \
    }

DEFINE_UPDATES(add)
DEFINE_UPDATES(remove)

bl_status bl_add_bulk(bl_filter *filter, bl_keys keys, const bl_bulk_options *options) {
    return HAS(add_bulk) ? filter->ops.add_bulk(filter->self, keys,
                                                options != nullptr ? options : &(bl_bulk_options){})
                         : bl_add_keys(filter, keys, nullptr);
}

bl_status bl_add_unseen_keys(bl_filter *filter, bl_keys keys, uint8_t *seen, size_t *done) {
    return HAS(add_unseen) ? filter->ops.add_unseen(filter->self, keys, seen, done)
                           : bl_fallback_add_unseen(filter, keys, seen, done);
}

[[gnu::noinline]] static bool contains_string(const bl_filter *filter, const void *key,
                                              size_t length) {
    return filter->ops.contains_hash(filter->self, bl_hash(filter, key, length));
}

[[gnu::noinline]] static bool contains_word(const bl_filter *filter, uint64_t word) {
    return bl_contains(filter, &word, sizeof word);
}

static inline void contains_batch(const bl_filter *filter, const void *items, size_t count,
                                  uint8_t *found, bl_key_type type) {
    if (HAS(contains_many)) {
        filter->ops.contains_many(filter->self, items, count, found, type);
    } else {
        bl_fallback_contains(filter, items, count, found, type);
    }
}

bool bl_contains(const bl_filter *filter, const void *key, size_t length) {
    return HAS(contains) ? filter->ops.contains(filter->self, key, length)
                         : contains_string(filter, key, length);
}

bool bl_contains_u64(const bl_filter *filter, uint64_t key) {
    return HAS(contains_u64) ? filter->ops.contains_u64(filter->self, key)
                             : contains_word(filter, key);
}

bool bl_contains_hash(const bl_filter *filter, uint64_t hash) {
    return HAS(contains_hash) ? filter->ops.contains_hash(filter->self, hash)
                              : bl_contains_u64(filter, hash);
}

void bl_contains_many(const bl_filter *filter, const bl_key *keys, size_t count, uint8_t *found) {
    contains_batch(filter, keys, count, found, BL_KEY_BYTES);
}

void bl_contains_many_u64(const bl_filter *filter, const uint64_t *keys, size_t count,
                          uint8_t *found) {
    contains_batch(filter, keys, count, found, BL_KEY_U64);
}

void bl_contains_many_hash(const bl_filter *filter, const uint64_t *hashes, size_t count,
                           uint8_t *found) {
    contains_batch(filter, hashes, count, found, BL_KEY_HASH);
}

void bl_contains_keys(const bl_filter *filter, bl_keys keys, uint8_t *found) {
    contains_batch(filter, keys.items, keys.count, found, keys.type);
}

static inline bl_status concurrent_add(bl_filter *filter, const void *items, size_t count,
                                       bl_key_type type) {
    return HAS(concurrent_add) ? filter->ops.concurrent_add(filter->self, items, count, type)
                               : bl_fallback_concurrent_add(filter, items, count, type);
}

bl_status bl_concurrent_add(bl_filter *filter, const void *key, size_t length) {
    return concurrent_add(filter, &(bl_key){key, length}, 1, BL_KEY_BYTES);
}

bl_status bl_concurrent_add_u64(bl_filter *filter, uint64_t key) {
    return concurrent_add(filter, &key, 1, BL_KEY_U64);
}

bl_status bl_concurrent_add_hash(bl_filter *filter, uint64_t hash) {
    return concurrent_add(filter, &hash, 1, BL_KEY_HASH);
}

bl_status bl_concurrent_add_keys(bl_filter *filter, bl_keys keys) {
    return concurrent_add(filter, keys.items, keys.count, keys.type);
}

static inline void concurrent_contains(const bl_filter *filter, const void *items, size_t count,
                                       uint8_t *found, bl_key_type type) {
    if (HAS(concurrent_contains)) {
        filter->ops.concurrent_contains(filter->self, items, count, found, type);
    } else {
        bl_fallback_concurrent_contains(filter, items, count, found, type);
    }
}

static inline bool concurrent_contains_one(const bl_filter *filter, const void *item,
                                           bl_key_type type) {
    uint8_t found = 0;
    concurrent_contains(filter, item, 1, &found, type);
    return found != 0;
}

bool bl_concurrent_contains(const bl_filter *filter, const void *key, size_t length) {
    return concurrent_contains_one(filter, &(bl_key){key, length}, BL_KEY_BYTES);
}

bool bl_concurrent_contains_u64(const bl_filter *filter, uint64_t key) {
    return concurrent_contains_one(filter, &key, BL_KEY_U64);
}

bool bl_concurrent_contains_hash(const bl_filter *filter, uint64_t hash) {
    return concurrent_contains_one(filter, &hash, BL_KEY_HASH);
}

void bl_concurrent_contains_keys(const bl_filter *filter, bl_keys keys, uint8_t *found) {
    concurrent_contains(filter, keys.items, keys.count, found, keys.type);
}

void bl_prefetch_hash(const bl_filter *filter, uint64_t hash) {
    if (HAS(prefetch_hash)) {
        filter->ops.prefetch_hash(filter->self, hash);
    }
}
