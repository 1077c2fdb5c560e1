/* Atomic access to a table's words, and the loop for calls that go key by key. Relaxed order is
 * enough: bits are only ever set, and callers order an add before a lookup by their own means. */
#pragma once

#include "variants/kernel/hash.h"

typedef uint64_t bl_atomic_word __attribute__((may_alias));

BL_INLINE uint64_t bl_atomic_load(const uint8_t *word) {
    return __atomic_load_n((const bl_atomic_word *)(const void *)word, __ATOMIC_RELAXED);
}

/* Skips the locked instruction, and taking the line from other cores, if the bits are set. */
BL_INLINE void bl_atomic_or(uint8_t *word, uint64_t bits) {
    if ((bits & ~bl_atomic_load(word)) != 0) {
        bl_atomic_word *shared = (void *)word;
        __atomic_fetch_or(shared, bits, __ATOMIC_RELAXED);
    }
}

typedef struct bl_visit_steps {
    void (*prefetch)(const void *self, uint64_t hash);
    bool (*visit)(const bl_table *table, uint64_t hash);
} bl_visit_steps;

/* Visits each key in turn, some keys after its prefetch. `results` may be NULL. */
BL_INLINE void bl_visit_keys(const bl_table *table, bl_keys keys, bl_visit_steps steps,
                             uint8_t *results) {
    constexpr size_t chunk = 256;
    constexpr size_t ahead = 24;
    uint64_t hashes[chunk];
    for (size_t first = 0; first < keys.count; first += chunk) {
        size_t count = bl_get_chunk_size(first, keys.count, chunk);
        bl_hash_batch(table, bl_keys_slice(keys, first, count), hashes);
        size_t fetched = table->prefetch_one ? 0 : count;
        for (size_t i = 0; i < count; i++) {
            for (; fetched < count && fetched < i + ahead; fetched++) {
                steps.prefetch(table, hashes[fetched]);
            }
            bool result = steps.visit(table, hashes[i]);
            if (results != nullptr) {
                results[first + i] = result;
            }
        }
    }
}

/* Defines name_concurrent_add and name_concurrent_contains. A batch is a function of its own, so
 * that a single key does not pay for its stack frame. */
#define BL_DEFINE_CONCURRENT(name, prefetch, add, contains)                                        \
    [[gnu::noinline]] static void name##_add_atomic_batch(                                         \
        const bl_table *table, const void *items, size_t count, bl_key_type type) {                \
        bl_visit_keys(table, (bl_keys){type, items, count}, (bl_visit_steps){prefetch, add},       \
                      nullptr);                                                                    \
    }                                                                                              \
    [[gnu::noinline]] static void name##_contains_atomic_batch(const bl_table *table,              \
                                                               const void *items, size_t count,    \
                                                               uint8_t *found, bl_key_type type) { \
        bl_visit_keys(table, (bl_keys){type, items, count}, (bl_visit_steps){prefetch, contains},  \
                      found);                                                                      \
    }                                                                                              \
    static bl_status name##_concurrent_add(void *self, const void *items, size_t count,            \
                                           bl_key_type type) {                                     \
        if (count == 1) {                                                                          \
            add(self, bl_hash_key_at(self, (bl_keys){type, items, 1}, 0));                         \
        } else {                                                                                   \
            name##_add_atomic_batch(self, items, count, type);                                     \
        }                                                                                          \
        return BL_OK;                                                                              \
    }                                                                                              \
    static void name##_concurrent_contains(const void *self, const void *items, size_t count,      \
                                           uint8_t *found, bl_key_type type) {                     \
        if (count == 1) {                                                                          \
            *found = contains(self, bl_hash_key_at(self, (bl_keys){type, items, 1}, 0));           \
        } else {                                                                                   \
            name##_contains_atomic_batch(self, items, count, found, type);                         \
        }                                                                                          \
    }
