#include "harness/util/hash_set.h"

#include <stdckdint.h>
#include <stdlib.h>
#include <sys/mman.h>

#define FIVE(tag) tag, tag, tag, tag, tag
#define PATTERN(byte)                                                                              \
    {{FIVE((byte) + !(byte)), FIVE((byte) + !(byte)), FIVE((byte) + !(byte))}, 1 << (byte) % 8}
#define PATTERNS_4(first)                                                                          \
    PATTERN(first), PATTERN((first) + 1), PATTERN((first) + 2), PATTERN((first) + 3)
#define PATTERNS_16(first)                                                                         \
    PATTERNS_4(first), PATTERNS_4((first) + 4), PATTERNS_4((first) + 8), PATTERNS_4((first) + 12)
#define PATTERNS_64(first)                                                                         \
    PATTERNS_16(first), PATTERNS_16((first) + 16), PATTERNS_16((first) + 32),                      \
        PATTERNS_16((first) + 48)

const tag_group hash_set_patterns[] = {PATTERNS_64(0), PATTERNS_64(64), PATTERNS_64(128),
                                       PATTERNS_64(192)};

/* On huge pages when large, as the library's tables are. */
static void *allocate_table(size_t bytes) {
    constexpr size_t huge_page = 2 << 20;
    void *memory = nullptr;
    if (posix_memalign(&memory, bytes >= huge_page ? huge_page : 64, bytes) != 0) {
        return nullptr;
    }
    if (bytes >= huge_page) {
        madvise(memory, bytes, MADV_HUGEPAGE);
    }
    return memory;
}

bl_status hash_set_init(hash_set *self, size_t groups, uint64_t seed) {
    size_t bytes = 0;
    *self = (hash_set){.group_count = groups, .seed = seed};
    self->groups = ckd_mul(&bytes, groups, GROUP_BYTES) ? nullptr : allocate_table(bytes);
    if (!self->groups) {
        return BL_NO_MEMORY;
    }
    self->slots = (uint64_t *)(self->groups + groups);
    self->is_text = (uint8_t *)(self->slots + (groups * GROUP_SLOTS));
    hash_set_clear(self);
    return BL_OK;
}

void hash_set_release(hash_set *self) {
    free(self->groups);
    free(self->text);
}

void hash_set_clear(hash_set *self) {
    memset(self->groups, 0, self->group_count * GROUP_BYTES);
    self->count = 0;
    self->remaining_adds = self->group_count * GROUP_MAX_KEYS;
    self->text_used = 0;
}

static bl_status reserve_text(hash_set *self, size_t length) {
    if (length > LENGTH_MASK || self->text_used >> (64 - LENGTH_BITS)) {
        return BL_FULL;
    }
    if (self->text_used + length < self->text_size) {
        return BL_OK;
    }
    size_t size = 2 * (self->text_used + length + 1);
    char *text = realloc(self->text, size);
    if (!text) {
        return BL_NO_MEMORY;
    }
    self->text = text;
    self->text_size = size;
    return BL_OK;
}

static hashed_key load_stored_key(const hash_set *self, size_t slot) {
    uint64_t stored = self->slots[slot];
    return is_text_slot(self, slot)
               ? hash_bytes(self, self->text + (stored >> LENGTH_BITS), stored & LENGTH_MASK)
               : hash_word(self, stored);
}

/* Also drops what removed keys left behind. */
static bl_status rebuild_table(hash_set *self) {
    size_t groups = (3 * self->count / 2 / GROUP_PLANNED_KEYS) + 1;
    hash_set larger;
    bl_status status =
        hash_set_init(&larger, groups > self->group_count ? groups : self->group_count, self->seed);
    if (status == BL_OK && self->text) {
        larger.text = malloc(self->text_size);
        larger.text_size = self->text_size;
        status = larger.text ? BL_OK : BL_NO_MEMORY;
    }
    if (status != BL_OK) {
        hash_set_release(&larger);
        return status;
    }
    for (size_t slot = 0; slot < self->group_count * GROUP_SLOTS; slot++) {
        if (self->groups[slot / GROUP_SLOTS].tags[slot % GROUP_SLOTS]) {
            store_key(&larger, load_stored_key(self, slot));
        }
    }
    hash_set_release(self);
    *self = larger;
    return BL_OK;
}

bl_status hash_set_reserve(hash_set *self, bool is_text, size_t length) {
    bl_status status = self->remaining_adds ? BL_OK : rebuild_table(self);
    return status == BL_OK && is_text ? reserve_text(self, length) : status;
}
