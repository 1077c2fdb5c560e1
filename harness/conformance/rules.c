/* The exact rules. */
#include "harness/conformance/context.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Either side of the vector widths and of the kernels' chunks. */
static const size_t batch_sizes[] = {0, 1, 7, 8, 9, 255, 257, 2, 15, 16, 17, 33, 1023};

/* The n-th of the uneven batches that make up `keys`; false past the last. */
static bool get_batch(bl_keys keys, size_t n, bl_keys *batch) {
    constexpr size_t size_count = sizeof batch_sizes / sizeof *batch_sizes;
    size_t first = 0;
    for (size_t i = 0; i < n; i++) {
        first += batch_sizes[i % size_count];
    }
    if (first >= keys.count) {
        return false;
    }
    size_t size = batch_sizes[n % size_count];
    *batch = bl_keys_slice(keys, first, size < keys.count - first ? size : keys.count - first);
    return true;
}

static bool update_in_batches(rule_context *self, bl_filter *filter, bl_keys keys,
                              const char *action,
                              bl_status (*update)(bl_filter *, bl_keys, size_t *)) {
    bl_keys batch;
    for (size_t n = 0; get_batch(keys, n, &batch); n++) {
        size_t done = SIZE_MAX;
        if (!expect_ok(self, action, update(filter, batch, &done))) {
            return false;
        }
        if (done != batch.count) {
            return fail_rule(self, "%s of %zu keys reported %zu", action, batch.count, done);
        }
    }
    return true;
}

static bool update_singly(rule_context *self, bl_filter *filter, bl_keys keys, const char *action,
                          operation kind) {
    return call_filter(filter, (workload){.operation = kind}, keys, nullptr) ||
           fail_rule(self, "%s was refused", action);
}

static bool expect_equal_filters(rule_context *self, const bl_filter *a, const bl_filter *b,
                                 const char *what) {
    return compute_digest(self, a) == compute_digest(self, b) ||
           fail_rule(self, "%s differ in their bytes or answers", what);
}

static bl_keys get_first_half(bl_keys keys) {
    return bl_keys_slice(keys, 0, keys.count / 2);
}

static bl_keys get_second_half(bl_keys keys) {
    return bl_keys_slice(keys, keys.count / 2, keys.count - (keys.count / 2));
}

static bool check_capacity(rule_context *self) {
    SCOPED_FILTER filter = build_filter(self, self->members);
    return filter != nullptr;
}

static bool check_no_false_negatives(rule_context *self) {
    SCOPED_FILTER filter = build_filter(self, self->members);
    return filter && expect_found(self, filter, self->members) && record_digest(self, filter);
}

static bool check_batch_lookups(rule_context *self) {
    constexpr uint8_t untouched = 0xa5;
    SCOPED_FILTER filter = build_filter(self, self->members);
    bl_keys keys =
        bl_keys_slice(self->keys, RULE_MEMBER_COUNT / 4, RULE_KEY_COUNT - (RULE_MEMBER_COUNT / 4));
    bl_keys batch;
    for (size_t n = 0; filter && get_batch(keys, n, &batch); n++) {
        uint8_t found[RULE_KEY_COUNT];
        memset(found, untouched, sizeof found);
        bl_contains_keys(filter, batch, found + 1);
        if (found[0] != untouched || found[1 + batch.count] != untouched) {
            return fail_rule(self, "a batch of %zu wrote outside its answers", batch.count);
        }
        for (size_t i = 0; i < batch.count; i++) {
            if (found[1 + i] != contains_one(filter, batch, i)) {
                return fail_rule(self, "answer %zu in a batch of %zu is %d, unlike a single call's",
                                 i, batch.count, found[1 + i]);
            }
        }
    }
    return filter != nullptr;
}

static bool check_batch_adds(rule_context *self) {
    if (!self->info.can_add) {
        return true;
    }
    SCOPED_FILTER single = create_filter(self);
    SCOPED_FILTER batched = create_filter(self);
    /* Filters that merge do not depend on the order of their keys, so their bytes must be equal. */
    return single && batched && update_singly(self, single, self->members, "an add", OP_ADD) &&
           update_in_batches(self, batched, self->members, "a batch add", bl_add_keys) &&
           expect_found(self, single, self->members) &&
           expect_found(self, batched, self->members) &&
           (!self->info.can_merge ||
            expect_equal_filters(self, single, batched, "single and batch adds")) &&
           record_digest(self, single) && record_digest(self, batched);
}

static bool check_key_types(rule_context *self) {
    SCOPED_FILTER filter = build_filter(self, self->members);
    for (size_t i = 0; filter && i < self->keys.count && self->keys.type != BL_KEY_HASH; i++) {
        bl_key key = bl_key_at(self->keys, i);
        bool answer = contains_one(filter, self->keys, i);
        if (bl_contains(filter, key.data, key.length) != answer) {
            return fail_rule(self, "integer %zu and its eight bytes get different answers", i);
        }
        if (!self->config.custom &&
            bl_contains_hash(filter, bl_hash(filter, key.data, key.length)) != answer) {
            return fail_rule(self, "key %zu and its precomputed hash get different answers", i);
        }
    }
    return filter != nullptr;
}

static bool check_tiny_sets(rule_context *self) {
    rule_context tiny = *self;
    for (size_t count = 0; count <= 3; count++) {
        tiny.config.capacity = count;
        bl_keys keys = bl_keys_slice(self->members, 0, count);
        SCOPED_FILTER filter = build_filter(&tiny, keys);
        if (!filter || !expect_found(&tiny, filter, keys)) {
            return fail_rule(self, "%s", tiny.failure);
        }
    }
    return true;
}

static bool check_repeated_keys(rule_context *self) {
    constexpr size_t distinct = 60;
    constexpr size_t count = (2 * distinct) + 1;
    if (self->info.can_add) {
        return true;
    }
    bl_key strings[count];
    uint64_t words[count];
    for (size_t i = 0; i < count; i++) {
        strings[i] = bl_key_at(self->keys, i % distinct);
        words[i] = self->keys.type == BL_KEY_BYTES ? 0 : *(const uint64_t *)strings[i].data;
    }
    bl_keys keys = {self->keys.type, self->keys.type == BL_KEY_BYTES ? (void *)strings : words,
                    count};
    SCOPED_FILTER filter = build_filter(self, keys);
    return filter && expect_found(self, filter, keys) && record_digest(self, filter);
}

static bool expect_removed(rule_context *self, const bl_filter *filter) {
    size_t left = 0;
    for (size_t i = 0; i < self->members.count; i++) {
        left += contains_one(filter, self->members, i);
    }
    /* A counter that has saturated may keep a key for ever. */
    return left <= self->members.count / 100 ||
           fail_rule(self, "%zu of %zu keys remain after all were removed", left,
                     self->members.count);
}

static bool check_remove(rule_context *self) {
    if (!self->info.can_remove) {
        return true;
    }
    bl_keys front = get_first_half(self->members);
    bl_keys back = get_second_half(self->members);
    SCOPED_FILTER filter = build_filter(self, self->members);
    return filter && update_singly(self, filter, front, "a remove", OP_REMOVE) &&
           expect_found(self, filter, back) && record_digest(self, filter) &&
           update_in_batches(self, filter, front, "an add after removes", bl_add_keys) &&
           update_in_batches(self, filter, back, "a batch remove", bl_remove_keys) &&
           expect_found(self, filter, front) && record_digest(self, filter) &&
           update_in_batches(self, filter, front, "a batch remove", bl_remove_keys) &&
           expect_removed(self, filter);
}

static bool check_clear(rule_context *self) {
    if (!self->info.can_add) {
        return true;
    }
    SCOPED_FILTER fresh = create_filter(self);
    SCOPED_FILTER used = build_filter(self, self->members);
    return fresh && used && expect_ok(self, "clear", bl_clear(used)) &&
           expect_equal_filters(self, fresh, used, "a cleared filter and a new one") &&
           expect_ok(self, "an add after clear", bl_add_keys(used, self->members, nullptr)) &&
           expect_found(self, used, self->members);
}

static bool check_merge(rule_context *self) {
    if (!self->info.can_merge) {
        return true;
    }
    SCOPED_FILTER whole = build_filter(self, self->members);
    SCOPED_FILTER front = build_filter(self, get_first_half(self->members));
    SCOPED_FILTER back = build_filter(self, get_second_half(self->members));
    return whole && front && back && expect_ok(self, "merge", bl_merge(front, back)) &&
           expect_equal_filters(self, whole, front, "merged halves and the whole");
}

static bool check_concurrent_calls(rule_context *self) {
    if (!self->info.can_share) {
        return true;
    }
    SCOPED_FILTER plain = build_filter(self, self->members);
    SCOPED_FILTER shared = create_filter(self);
    if (!plain || !shared ||
        !expect_ok(self, "a concurrent add", bl_concurrent_add_keys(shared, self->members))) {
        return false;
    }
    uint8_t answers[2][RULE_KEY_COUNT] = {};
    bl_contains_keys(plain, self->keys, answers[0]);
    bl_concurrent_contains_keys(plain, self->keys, answers[1]);
    return expect_equal_filters(self, plain, shared, "plain and concurrent adds") &&
           (memcmp(answers[0], answers[1], RULE_KEY_COUNT) == 0 ||
            fail_rule(self, "plain and concurrent lookups get different answers"));
}

static bool check_growth(rule_context *self) {
    if (!self->info.can_grow || !self->info.can_add) {
        return true;
    }
    rule_context small = *self;
    small.config.capacity = RULE_MEMBER_COUNT / 8;
    SCOPED_FILTER filter = create_filter(&small);
    if (!filter) {
        return fail_rule(self, "%s", small.failure);
    }
    return update_in_batches(self, filter, self->members, "an add past capacity", bl_add_keys) &&
           expect_found(self, filter, self->members) && record_digest(self, filter);
}

static bool check_size(rule_context *self) {
    SCOPED_FILTER filter = build_filter(self, self->members);
    if (!filter) {
        return false;
    }
    uint64_t bytes = bl_bytes(filter);
    uint64_t planned = self->info.bytes;
    /* Foreign code lays out its own memory, and may keep a copy of each string. */
    bool fits = self->config.custom ? planned == 0 || self->keys.type == BL_KEY_BYTES ||
                                          bytes <= planned + (planned / 16) + 256
                                    : bytes == planned;
    return (bytes > 0 && fits) ||
           fail_rule(self, "it reports %" PRIu64 " bytes, and the plan has %" PRIu64, bytes,
                     planned);
}

static bool check_save_and_load(rule_context *self) {
    if (self->config.custom) {
        return true;
    }
    SCOPED_FILTER filter = build_filter(self, self->members);
    if (!filter) {
        return false;
    }
    size_t bytes = bl_saved_bytes(filter);
    void *image = malloc(bytes);
    SCOPED_FILTER loaded = nullptr;
    bool same =
        expect_ok(self, "save", image ? bl_save_memory(filter, image, bytes) : BL_NO_MEMORY) &&
        expect_ok(self, "load", bl_load_memory(image, bytes, &loaded)) &&
        expect_equal_filters(self, filter, loaded, "a filter and its loaded copy");
    free(image);
    return same;
}

const conformance_rule conformance_rules[] = {
    {"takes its capacity", check_capacity},
    {"no false negatives", check_no_false_negatives},
    {"batch lookups equal single", check_batch_lookups},
    {"batch adds equal single", check_batch_adds},
    {"key types agree", check_key_types},
    {"tiny sets", check_tiny_sets},
    {"repeated keys", check_repeated_keys},
    {"remove", check_remove},
    {"clear", check_clear},
    {"merge", check_merge},
    {"concurrent calls", check_concurrent_calls},
    {"growth", check_growth},
    {"size", check_size},
    {"save and load", check_save_and_load},
    {},
};
