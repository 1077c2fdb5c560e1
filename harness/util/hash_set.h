/* The exact set's table: open addressing over groups of 15 slots. A group's one-byte tags lie apart
 * from its keys, so most absent keys are settled by one 16-byte read from an array about as small
 * as a Bloom filter. The group layout follows the design of Boost's unordered_flat_set. */
#pragma once

#include <bloomlab.h>

#define XXH_INLINE_ALL
#include <simde/x86/sse2.h>
#include <string.h>
#include <xxhash.h>

constexpr size_t GROUP_SLOTS = 15;
constexpr size_t GROUP_PLANNED_KEYS = 12;
constexpr size_t GROUP_MAX_KEYS = 13;
constexpr size_t NO_SLOT = SIZE_MAX;

typedef struct tag_group {
    alignas(16) uint8_t tags[GROUP_SLOTS]; /* 0 marks a free slot */
    uint8_t overflow;                      /* a bit for each class of key that found it full */
} tag_group;

/* For each last byte of a hash: its tag in every slot, and its class's bit. */
extern const tag_group hash_set_patterns[256];

/* Tags, slots, and the bits that mark slots as text. */
constexpr size_t GROUP_BYTES = sizeof(tag_group) + (GROUP_SLOTS * 8) + 2;

/* A slot holds an 8-byte key itself. For any other, it holds the length below the offset in `text`.
 */
constexpr unsigned LENGTH_BITS = 27;
constexpr uint64_t LENGTH_MASK = (UINT64_C(1) << LENGTH_BITS) - 1;

typedef struct hash_set {
    tag_group *groups;
    uint64_t *slots;
    uint8_t *is_text;
    size_t group_count;
    size_t count;
    size_t remaining_adds; /* adds until the next rebuild; removes give none back, as overflow bits
                              stay */
    uint64_t seed;
    char *text;
    size_t text_used, text_size;
} hash_set;

typedef struct hashed_key {
    uint64_t hash;
    uint64_t word;    /* the key, or the length of `text` */
    const void *text; /* nullptr for an 8-byte key */
} hashed_key;

[[nodiscard]] bl_status hash_set_init(hash_set *self, size_t groups, uint64_t seed);
void hash_set_release(hash_set *self);
void hash_set_clear(hash_set *self);

/* Makes sure that one more key can be placed. On failure the table has the keys that it had. */
[[nodiscard]] bl_status hash_set_reserve(hash_set *self, bool is_text, size_t length);

static inline hashed_key make_word_key(const void *bytes, uint64_t hash) {
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return (hashed_key){hash, word};
}

static inline hashed_key make_bytes_key(const void *bytes, size_t length, uint64_t hash) {
    return length == sizeof(uint64_t) ? make_word_key(bytes, hash)
                                      : (hashed_key){hash, length, length ? bytes : ""};
}

static inline uint64_t mix_word(uint64_t word) {
    __uint128_t product = (__uint128_t)word * 0x9e3779b97f4a7c15;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

/* The key with its hash filled in. */
[[gnu::always_inline]] static inline hashed_key compute_key_hash(const hash_set *self,
                                                                 hashed_key key) {
    key.hash = key.text ? XXH3_64bits_withSeed(key.text, key.word, self->seed)
                        : mix_word(key.word ^ self->seed);
    return key;
}

static inline hashed_key hash_word(const hash_set *self, uint64_t word) {
    return compute_key_hash(self, make_word_key(&word, 0));
}

[[gnu::always_inline]] static inline hashed_key hash_bytes(const hash_set *self, const void *bytes,
                                                           size_t length) {
    return compute_key_hash(self, make_bytes_key(bytes, length, 0));
}

static inline size_t get_home_group(const hash_set *self, uint64_t hash) {
    return (size_t)(((__uint128_t)hash * self->group_count) >> 64);
}

static inline size_t get_next_group(const hash_set *self, size_t group) {
    return group + 1 < self->group_count ? group + 1 : 0;
}

static inline const tag_group *get_tag_pattern(uint64_t hash) {
    return &hash_set_patterns[(uint8_t)hash];
}

constexpr unsigned OVERFLOW_BIT = 1U << GROUP_SLOTS;
constexpr unsigned SLOT_MASK = OVERFLOW_BIT - 1;

/* A bit for each slot that has the hash's tag, and OVERFLOW_BIT if its key may lie further on. */
static inline unsigned match_tags(const tag_group *group, uint64_t hash) {
    simde__m128i pattern = simde_mm_loadu_si128(get_tag_pattern(hash));
    simde__m128i tag_bytes = simde_mm_set_epi64x(INT64_MAX >> 7, -1);
    simde__m128i masked_tags =
        simde_mm_and_si128(simde_mm_loadu_si128(group), simde_mm_or_si128(pattern, tag_bytes));
    return (unsigned)simde_mm_movemask_epi8(simde_mm_cmpeq_epi8(masked_tags, pattern));
}

static inline unsigned match_free_slots(const tag_group *group) {
    simde__m128i is_free =
        simde_mm_cmpeq_epi8(simde_mm_loadu_si128(group), simde_mm_setzero_si128());
    return (unsigned)simde_mm_movemask_epi8(is_free) & SLOT_MASK;
}

/* The first of the marked slots or, with none, the group's last. */
static inline size_t get_first_slot(size_t group, unsigned slot_mask) {
    return (group * GROUP_SLOTS) + (size_t)__builtin_ctz(slot_mask | (1U << (GROUP_SLOTS - 1)));
}

static inline bool is_text_slot(const hash_set *self, size_t slot) {
    return self->text && ((self->is_text[slot / 8] >> (slot % 8)) & 1);
}

static inline bool slot_contains_key(const hash_set *self, size_t slot, hashed_key key) {
    uint64_t stored = self->slots[slot];
    if (!key.text) {
        return stored == key.word && !is_text_slot(self, slot);
    }
    return (stored & LENGTH_MASK) == key.word && is_text_slot(self, slot) &&
           memcmp(self->text + (stored >> LENGTH_BITS), key.text, key.word) == 0;
}

/* Ends, because `room` leaves some group that has never been full. */
[[gnu::always_inline]] static inline size_t find_slot(const hash_set *self, hashed_key key) {
    for (size_t group = get_home_group(self, key.hash);; group = get_next_group(self, group)) {
        unsigned match_mask = match_tags(&self->groups[group], key.hash);
        for (unsigned slot_mask = match_mask & SLOT_MASK; slot_mask; slot_mask &= slot_mask - 1) {
            if (slot_contains_key(self, get_first_slot(group, slot_mask), key)) {
                return get_first_slot(group, slot_mask);
            }
        }
        if (!(match_mask & OVERFLOW_BIT)) {
            return NO_SLOT;
        }
    }
}

/* Stores a key that is absent, and for which there is room. */
[[gnu::always_inline]] static inline void store_key(hash_set *self, hashed_key key) {
    size_t group = get_home_group(self, key.hash);
    unsigned free_mask;
    while (!(free_mask = match_free_slots(&self->groups[group]))) {
        self->groups[group].overflow |= get_tag_pattern(key.hash)->overflow;
        group = get_next_group(self, group);
    }
    size_t slot = get_first_slot(group, free_mask);
    self->groups[group].tags[__builtin_ctz(free_mask)] = get_tag_pattern(key.hash)->tags[0];
    self->slots[slot] = key.word;
    if (key.text) {
        self->slots[slot] |= self->text_used << LENGTH_BITS;
        self->is_text[slot / 8] |= (uint8_t)(1U << (slot % 8));
        memcpy(self->text + self->text_used, key.text, key.word);
        self->text_used += key.word;
    }
    self->count++;
    self->remaining_adds--;
}

static inline void clear_slot(hash_set *self, size_t slot) {
    self->groups[slot / GROUP_SLOTS].tags[slot % GROUP_SLOTS] = 0;
    if (self->text) {
        self->is_text[slot / 8] &= (uint8_t)~(1U << (slot % 8));
    }
    self->count--;
}
