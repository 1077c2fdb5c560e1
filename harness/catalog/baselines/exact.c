/* The hash set behind the vtable. */
#include "harness/catalog/baselines/baselines.h"

#include "harness/util/hash_set.h"

#include <stdlib.h>

/* A batch goes in chunks, and each step over a chunk prefetches what the next one reads. */
static constexpr size_t chunk_keys = 256;

[[gnu::always_inline]] static inline bl_status insert_key(hash_set *self, hashed_key key) {
    if (find_slot(self, key) != NO_SLOT) {
        return BL_OK;
    }
    bool fits =
        self->remaining_adds &&
        (!key.text || (self->text_used + key.word < self->text_size && key.word <= LENGTH_MASK));
    bl_status status = fits ? BL_OK : hash_set_reserve(self, key.text != nullptr, key.word);
    if (status == BL_OK) {
        store_key(self, key);
    }
    return status;
}

[[gnu::always_inline]] static inline bl_status erase_key(hash_set *self, hashed_key key) {
    size_t slot = find_slot(self, key);
    if (slot == NO_SLOT) {
        return BL_ABSENT;
    }
    clear_slot(self, slot);
    return BL_OK;
}

static bl_status add_bytes(void *self, const void *key, size_t length) {
    return insert_key(self, hash_bytes(self, key, length));
}

static bool contains_bytes(const void *self, const void *key, size_t length) {
    return find_slot(self, hash_bytes(self, key, length)) != NO_SLOT;
}

static bl_status remove_bytes(void *self, const void *key, size_t length) {
    return erase_key(self, hash_bytes(self, key, length));
}

static bl_status add_u64(void *self, uint64_t key) {
    return insert_key(self, hash_word(self, key));
}

static bool contains_u64(const void *self, uint64_t key) {
    return find_slot(self, hash_word(self, key)) != NO_SLOT;
}

static bl_status remove_u64(void *self, uint64_t key) {
    return erase_key(self, hash_word(self, key));
}

/* The batch functions are inlined once for each type of key. */

[[gnu::always_inline]] static inline hashed_key get_hashed_key(bl_keys keys, size_t i,
                                                               uint64_t hash) {
    if (keys.type != BL_KEY_BYTES) {
        return make_word_key((const char *)keys.items + (i * sizeof(uint64_t)), hash);
    }
    bl_key key = ((const bl_key *)keys.items)[i];
    return make_bytes_key(key.data, key.length, hash);
}

[[gnu::always_inline]] static inline size_t hash_chunk(const hash_set *self, bl_keys keys,
                                                       size_t first, uint64_t *hashes) {
    size_t count = keys.count - first < chunk_keys ? keys.count - first : chunk_keys;
    for (size_t i = 0; i < count; i++) {
        hashes[i] = compute_key_hash(self, get_hashed_key(keys, first + i, 0)).hash;
        __builtin_prefetch(&self->groups[get_home_group(self, hashes[i])]);
    }
    return count;
}

/* A key of a chunk that its home group's tags do not rule out. */
typedef struct tag_match {
    uint32_t key, match_mask;
} tag_match;

/* The steps keep their lists without a branch, as no predictor could guess which keys go on. */

static inline size_t match_chunk_tags(const hash_set *self, const uint64_t *hashes, size_t count,
                                      tag_match *matches) {
    size_t match_count = 0;
    for (size_t i = 0; i < count; i++) {
        unsigned match_mask = match_tags(&self->groups[get_home_group(self, hashes[i])], hashes[i]);
        matches[match_count] = (tag_match){(uint32_t)i, match_mask};
        match_count += match_mask != 0;
    }
    return match_count;
}

[[gnu::always_inline]] static inline void find_chunk(const hash_set *self, bl_keys keys,
                                                     size_t first, uint8_t *found) {
    uint64_t hashes[chunk_keys];
    tag_match matches[chunk_keys];
    size_t slots[chunk_keys];
    size_t count = hash_chunk(self, keys, first, hashes);
    size_t match_count = match_chunk_tags(self, hashes, count, matches);
    memset(found, 0, count);
    for (size_t i = 0; i < match_count; i++) {
        slots[i] =
            get_first_slot(get_home_group(self, hashes[matches[i].key]), matches[i].match_mask);
        __builtin_prefetch(&self->slots[slots[i]]);
    }
    for (size_t i = 0; self->text && i < match_count; i++) {
        if (is_text_slot(self, slots[i])) {
            __builtin_prefetch(self->text + (self->slots[slots[i]] >> LENGTH_BITS));
        }
    }
    size_t unresolved_count = 0;
    for (size_t i = 0; i < match_count; i++) {
        tag_match next = matches[i];
        unsigned slot_mask = next.match_mask & SLOT_MASK;
        bool is_present =
            (slot_mask != 0) &
            slot_contains_key(self, slots[i], get_hashed_key(keys, first + next.key, 0));
        found[next.key] = is_present;
        matches[unresolved_count] = next;
        unresolved_count += !is_present & (next.match_mask != (slot_mask & -slot_mask));
    }
    for (size_t i = 0; i < unresolved_count; i++) {
        size_t key = matches[i].key;
        found[key] = find_slot(self, get_hashed_key(keys, first + key, hashes[key])) != NO_SLOT;
    }
}

[[gnu::always_inline]] static inline void find_keys(const hash_set *shared, bl_keys keys,
                                                    uint8_t *found) {
    /* A copy, which the stores to `found` cannot alias. */
    const hash_set table = *shared;
    for (size_t first = 0; first < keys.count; first += chunk_keys) {
        find_chunk(&table, keys, first, found + first);
    }
}

[[gnu::always_inline]] static inline bl_status update_keys(hash_set *self, bl_keys keys,
                                                           size_t *done, bool adding) {
    uint64_t hashes[chunk_keys];
    bl_status status = BL_OK;
    size_t next = 0;
    while (status == BL_OK && next < keys.count) {
        size_t count = hash_chunk(self, keys, next, hashes);
        for (size_t i = 0; i < count; i++) {
            size_t home = get_home_group(self, hashes[i]);
            const tag_group *tags = &self->groups[home];
            unsigned slot_mask = adding ? match_free_slots(tags) : match_tags(tags, hashes[i]);
            __builtin_prefetch(&self->slots[get_first_slot(home, slot_mask)]);
        }
        for (size_t i = 0; status == BL_OK && i < count; i++) {
            hashed_key key = get_hashed_key(keys, next, hashes[i]);
            status = adding ? insert_key(self, key) : erase_key(self, key);
            next += status == BL_OK;
        }
    }
    if (done) {
        *done = next;
    }
    return status;
}

static void contains_many(const void *self, const void *items, size_t count, uint8_t *found,
                          bl_key_type type) {
    if (type == BL_KEY_BYTES) {
        find_keys(self, (bl_keys){BL_KEY_BYTES, items, count}, found);
    } else {
        find_keys(self, (bl_keys){BL_KEY_U64, items, count}, found);
    }
}

static bl_status add_many(void *self, const void *items, size_t count, size_t *done,
                          bl_key_type type) {
    return type == BL_KEY_BYTES
               ? update_keys(self, (bl_keys){BL_KEY_BYTES, items, count}, done, true)
               : update_keys(self, (bl_keys){BL_KEY_U64, items, count}, done, true);
}

static bl_status remove_many(void *self, const void *items, size_t count, size_t *done,
                             bl_key_type type) {
    return type == BL_KEY_BYTES
               ? update_keys(self, (bl_keys){BL_KEY_BYTES, items, count}, done, false)
               : update_keys(self, (bl_keys){BL_KEY_U64, items, count}, done, false);
}

static double model_fpr(const bl_shape *, uint64_t) {
    return 0;
}

static uint64_t get_grain_bits(const bl_shape *) {
    return 8 * GROUP_BYTES;
}

static bool holds_capacity(const bl_shape *shape) {
    return shape->bits / get_grain_bits(shape) * GROUP_PLANNED_KEYS >= shape->capacity;
}

static bl_status create_set(const bl_shape *shape, bl_isa, void **self) {
    hash_set *table = malloc(sizeof *table);
    if (!table || hash_set_init(table, shape->bits / get_grain_bits(shape), shape->seed) != BL_OK) {
        free(table);
        return BL_NO_MEMORY;
    }
    *self = table;
    return BL_OK;
}

static void free_set(void *self) {
    hash_set_release(self);
    free(self);
}

static size_t get_bytes(const void *self) {
    const hash_set *table = self;
    return (table->group_count * GROUP_BYTES) + table->text_used;
}

static void clear_set(void *self) {
    hash_set_clear(self);
}

const bl_variant exact_variant = {
    .abi_version = BL_ABI_VERSION,
    .name = "exact",
    .summary = "A hash set that stores its keys",
    .model = model_fpr,
    .grain_bits = get_grain_bits,
    .holds = holds_capacity,
    .grows = true,
    .create = create_set,
    .free = free_set,
    .bytes = get_bytes,
    .clear = clear_set,
    .ops =
        {
            .add = add_bytes,
            .contains = contains_bytes,
            .remove = remove_bytes,
            .add_u64 = add_u64,
            .contains_u64 = contains_u64,
            .remove_u64 = remove_u64,
            .add_many = add_many,
            .contains_many = contains_many,
            .remove_many = remove_many,
        },
};
