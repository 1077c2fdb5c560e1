#include "harness/conformance/context.h"

#include "harness/util/random.h"

#include <stdarg.h>
#include <stdlib.h>

static size_t choose_string_length(uint64_t seed, size_t i) {
    constexpr size_t every_length_up_to = 65;
    if (i <= every_length_up_to) {
        return i;
    }
    /* XXH3 changes its method at 16, 128, 240 and 1,024 bytes. */
    return 8 + scale_random_word(get_random_word(seed, i), i % 32 == 0 ? 1200 : 130);
}

void key_pool_init(key_pool *pool, uint64_t seed) {
    for (size_t i = 0; i < sizeof pool->text; i++) {
        pool->text[i] = (uint8_t)get_random_word(~seed, i);
    }
    for (size_t i = 0; i < RULE_KEY_COUNT; i++) {
        pool->words[i] = get_random_word(seed, i);
        pool->strings[i] = (bl_key){pool->text + i, choose_string_length(seed, i)};
    }
    pool->words[0] = 0;
    pool->words[1] = UINT64_MAX;
}

bool fail_rule(rule_context *self, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(self->failure, sizeof self->failure, format, arguments);
    va_end(arguments);
    return false;
}

bool expect_ok(rule_context *self, const char *action, bl_status status) {
    return status == BL_OK || fail_rule(self, "%s failed: %s", action, bl_strerror(status));
}

bl_filter *create_filter(rule_context *self) {
    bl_filter *filter = nullptr;
    if (bl_create(&self->config, &filter) != BL_OK) {
        fail_rule(self, "create failed: %s", bl_last_error());
    }
    return filter;
}

bl_filter *build_filter(rule_context *self, bl_keys keys) {
    bl_filter *filter = nullptr;
    if (bl_build_keys(&self->config, keys, &filter) != BL_OK) {
        fail_rule(self, "a build from %zu keys failed: %s", keys.count, bl_last_error());
    }
    return filter;
}

void free_scoped_filter(bl_filter **filter) {
    bl_free(*filter);
}

bool contains_one(const bl_filter *filter, bl_keys keys, size_t i) {
    uint8_t found = 0;
    call_filter((bl_filter *)filter, (workload){.operation = OP_LOOKUP}, bl_keys_slice(keys, i, 1),
                &found);
    return found;
}

bool expect_found(rule_context *self, const bl_filter *filter, bl_keys keys) {
    uint8_t found[RULE_KEY_COUNT] = {};
    bl_contains_keys(filter, keys, found);
    for (size_t i = 0; i < keys.count; i++) {
        if (!found[i] || !contains_one(filter, keys, i)) {
            return fail_rule(self, "a %s lookup missed key %zu of %zu, of %zu bytes",
                             found[i] ? "single" : "batch", i, keys.count,
                             bl_key_at(keys, i).length);
        }
    }
    return true;
}

uint64_t compute_digest(const rule_context *self, const bl_filter *filter) {
    size_t image_bytes = bl_saved_bytes(filter);
    uint8_t *state = calloc(RULE_KEY_COUNT + image_bytes, 1);
    if (!state || (image_bytes != 0 &&
                   bl_save_memory(filter, state + RULE_KEY_COUNT, image_bytes) != BL_OK)) {
        abort();
    }
    bl_contains_keys(filter, self->keys, state);
    uint64_t digest = bl_hash(filter, state, RULE_KEY_COUNT + image_bytes);
    free(state);
    return digest;
}

bool record_digest(rule_context *self, const bl_filter *filter) {
    self->digest = get_random_word(self->digest, compute_digest(self, filter));
    return true;
}
