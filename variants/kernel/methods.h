/* Makes a kernel's vtable methods, for every type of key, out of two functions:
 *
 *   one(table, hash)             the operation on one key
 *   groups(table, keys[, found]) the operation on the batch's leading keys, as many as suits it
 *
 * What `groups` leaves, and any batch too short to repay its set-up, goes through `one`. So
 * `groups` needs no code for ragged ends, and leaves a key that it cannot take for `one` to refuse.
 */
#pragma once

#include "variants/kernel/hash.h"

BL_INLINE bl_status bl_report_done(bl_status status, size_t *done, size_t count) {
    if (done != nullptr) {
        *done = count;
    }
    return status;
}

#define BL_DEFINE_SINGLES(name, result, self_type, one)                                            \
    static result name##_hash(self_type *self, uint64_t hash) {                                    \
        return one(self, hash);                                                                    \
    }                                                                                              \
    static result name##_u64(self_type *self, uint64_t key) {                                      \
        return one(self, BL_HASH_WORD(key, ((const bl_table *)self)->word_secret));                \
    }                                                                                              \
    static result name##_bytes(self_type *self, const void *key, size_t length) {                  \
        return one(self, bl_hash_bytes(key, length, ((const bl_table *)self)->shape.seed));        \
    }

/* Defines name_bytes, name_u64, name_hash and name_many. Each path of name_many is a function of
 * its own, so that a few integers pay neither for a large stack frame nor for a call to a hash. */
#define BL_DEFINE_LOOKUP(name, one, groups)                                                        \
    BL_DEFINE_SINGLES(name, bool, const void, one)                                                 \
    [[gnu::noinline]] static void name##_integers(                                                 \
        const bl_table *restrict table, const void *items, size_t count, uint8_t *found) {         \
        for (size_t i = 0; i < count; i++) {                                                       \
            found[i] = one(table, bl_hash_key_at(table, (bl_keys){BL_KEY_U64, items, count}, i));  \
        }                                                                                          \
    }                                                                                              \
    [[gnu::noinline]] static void name##_each(const bl_table *restrict table, const void *items,   \
                                              size_t count, uint8_t *found, bl_key_type type) {    \
        for (size_t i = 0; i < count; i++) {                                                       \
            found[i] = one(table, bl_hash_key_at(table, (bl_keys){type, items, count}, i));        \
        }                                                                                          \
    }                                                                                              \
    [[gnu::noinline]] static void name##_large(const bl_table *restrict table, const void *items,  \
                                               size_t count, uint8_t *found, bl_key_type type) {   \
        bl_keys keys = {type, items, count};                                                       \
        size_t done = groups(table, keys, found);                                                  \
        name##_each(table, bl_keys_slice(keys, done, 0).items, count - done, found + done, type);  \
    }                                                                                              \
    static void name##_many(const void *self, const void *items, size_t count, uint8_t *found,     \
                            bl_key_type type) {                                                    \
        if (count == 1 && type == BL_KEY_U64) {                                                    \
            *found = one(self, bl_hash_key_at(self, (bl_keys){BL_KEY_U64, items, 1}, 0));          \
        } else if (count >= BL_GROUP_KEYS) {                                                       \
            name##_large(self, items, count, found, type);                                         \
        } else if (type == BL_KEY_U64) {                                                           \
            name##_integers(self, items, count, found);                                            \
        } else {                                                                                   \
            name##_each(self, items, count, found, type);                                          \
        }                                                                                          \
    }

/* Updates keys from `i` on, until one is refused. */
BL_INLINE bl_status bl_update_each(const bl_table *table, bl_keys keys, size_t i, size_t *done,
                                   bl_status (*one)(const bl_table *, uint64_t)) {
    bl_status status = BL_OK;
    while (i < keys.count && (status = one(table, bl_hash_key_at(table, keys, i))) == BL_OK) {
        i++;
    }
    return bl_report_done(status, done, i);
}

/* The same methods for adds and removes, where `one` returns a status. */
#define BL_DEFINE_UPDATE(name, one, groups)                                                        \
    BL_DEFINE_SINGLES(name, bl_status, void, one)                                                  \
    [[gnu::noinline]] static bl_status name##_integers(                                            \
        const bl_table *restrict table, const void *items, size_t count, size_t *done) {           \
        return bl_update_each(table, (bl_keys){BL_KEY_U64, items, count}, 0, done, one);           \
    }                                                                                              \
    [[gnu::noinline]] static bl_status name##_each(const bl_table *restrict table,                 \
                                                   const void *items, size_t count, size_t *done,  \
                                                   bl_key_type type, size_t first) {               \
        return bl_update_each(table, (bl_keys){type, items, count}, first, done, one);             \
    }                                                                                              \
    [[gnu::noinline]] static bl_status name##_large(const bl_table *restrict table,                \
                                                    const void *items, size_t count, size_t *done, \
                                                    bl_key_type type) {                            \
        return name##_each(table, items, count, done, type,                                        \
                           groups(table, (bl_keys){type, items, count}));                          \
    }                                                                                              \
    static bl_status name##_many(void *self, const void *items, size_t count, size_t *done,        \
                                 bl_key_type type) {                                               \
        if (count >= BL_GROUP_KEYS) {                                                              \
            return name##_large(self, items, count, done, type);                                   \
        }                                                                                          \
        return type == BL_KEY_U64 ? name##_integers(self, items, count, done)                      \
                                  : name##_each(self, items, count, done, type, 0);                \
    }

/* The initialisers of bl_ops for `method`, which is add, contains or remove. */
#define BL_METHODS(method, name)                                                                   \
    .method = name##_bytes, .method##_u64 = name##_u64, .method##_hash = name##_hash,              \
    .method##_many = name##_many
