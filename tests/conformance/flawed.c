#include "tests/conformance/flawed.h"

#include <math.h>
#include <string.h>

flaw current_flaw;

static double model_fpr(const bl_shape *shape, uint64_t keys) {
    double fpr = pow(-expm1(-3.0 * (double)keys / ((double)shape->bits / 4)), 3);
    if (current_flaw == FLAW_FPR_A_FIFTH_HIGH) {
        return fpr / 1.2;
    }
    return current_flaw == FLAW_FPR_A_FIFTH_LOW ? fmin(fpr * 1.25, 1) : fpr;
}

static uint64_t get_grain_bits(const bl_shape *) {
    return 512;
}

static bl_status create_filter(const bl_shape *shape, bl_isa isa, void **self) {
    if (current_flaw == FLAW_NO_SINGLE_KEY && shape->capacity == 1) {
        return BL_IMPOSSIBLE;
    }
    bl_config config = {"counting:k=3", shape->capacity, .bits = shape->bits, .isa = isa,
                        .seed = shape->seed + (current_flaw == FLAW_SEED_BY_ISA ? isa : 0)};
    return bl_create(&config, (bl_filter **)self);
}

static void free_filter(void *self) {
    bl_free(self);
}

static size_t get_bytes(const void *self) {
    return bl_bytes(self) * (current_flaw == FLAW_TWICE_THE_BYTES ? 2 : 1);
}

static void clear_filter(void *self) {
    if (current_flaw != FLAW_CLEAR_DOES_NOTHING) {
        bl_clear(self);
    }
}

static size_t get_hashed_length(const void *key, size_t length) {
    bool is_url = length > 32 && memcmp(key, "https://", 8) == 0;
    return current_flaw == FLAW_WEAK_ON_URLS && is_url ? 32 : length;
}

static bl_status add_key(void *self, const void *key, size_t length) {
    uint64_t word = 0;
    if (length == sizeof word) {
        memcpy(&word, key, sizeof word);
    }
    if ((current_flaw == FLAW_LOSES_EMPTY_KEY && length == 0) ||
        (current_flaw == FLAW_LOSES_A_RARE_KEY && word % 20'011 == 77)) {
        return BL_OK;
    }
    return bl_add(self, key, get_hashed_length(key, length));
}

static bool contains_key(const void *self, const void *key, size_t length) {
    return bl_contains(self, key, get_hashed_length(key, length));
}

static bl_status remove_key(void *self, const void *key, size_t length) {
    return current_flaw == FLAW_REMOVE_DOES_NOTHING ? BL_OK : bl_remove(self, key, length);
}

static bl_status add_many(void *self, const void *items, size_t count, size_t *done,
                          bl_key_type type) {
    size_t skipped = current_flaw == FLAW_BATCH_ADD_TAIL && count == 257;
    for (size_t i = 0; i + skipped < count; i++) {
        bl_key key = bl_key_at((bl_keys){type, items, count}, i);
        add_key(self, key.data, key.length);
    }
    if (done) {
        *done = count;
    }
    return BL_OK;
}

static void contains_many(const void *self, const void *items, size_t count, uint8_t *found,
                          bl_key_type type) {
    for (size_t i = 0; i < count; i++) {
        bl_key key = bl_key_at((bl_keys){type, items, count}, i);
        bool in_tail = i >= count - (count % 8);
        found[i] = contains_key(self, key.data, key.length) ||
                   (current_flaw == FLAW_BATCH_LOOKUP_TAIL && in_tail);
    }
    if (current_flaw == FLAW_BATCH_LOOKUP_OVERRUN && count == 7) {
        found[count] = 0;
    }
}

const bl_variant flawed_variant = {
    .abi_version = BL_ABI_VERSION,
    .name = "flawed",
    .model = model_fpr,
    .grain_bits = get_grain_bits,
    .create = create_filter,
    .free = free_filter,
    .bytes = get_bytes,
    .clear = clear_filter,
    .ops = {add_key, contains_key, remove_key, .add_many = add_many,
            .contains_many = contains_many},
};
