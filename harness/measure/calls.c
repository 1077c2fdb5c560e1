#include "harness/measure/calls.h"

#include <bloomlab/inline.h>

/* Each loop is a function of its own, so that it keeps its few values in registers, and starts on a
 * cache line, so that its speed does not change with the code around it. */
typedef bool call_loop(bl_filter *filter, const void *items, size_t count, size_t batch,
                       uint8_t *found);

#define LOOP(name, item, step, statement)                                                          \
    [[gnu::aligned(64)]] static bool name(bl_filter *filter, const void *items, size_t count,      \
                                          [[maybe_unused]] size_t batch,                           \
                                          [[maybe_unused]] uint8_t *found) {                       \
        const item *keys = items;                                                                  \
        int refused = BL_OK;                                                                       \
        for (size_t i = 0; i < count; i += (step)) {                                               \
            statement;                                                                             \
        }                                                                                          \
        return refused == BL_OK;                                                                   \
    }

#define SIZE (batch < count - i ? batch : count - i)

/* 0, but the compiler must compute it, so the next key's address depends on the answer. */
static inline size_t get_dependent_zero(size_t answer) {
    size_t mask = 0;
    __asm__("" : "+r"(mask));
    return answer & mask;
}

/* `suffix` ends the names of a key type's calls, and the last arguments are those of key i. */
#define LOOPS(suffix, type, item, ...)                                                             \
    LOOP(add_one##suffix, item, 1, refused |= bl_add##suffix(filter, __VA_ARGS__))                 \
    LOOP(find_one##suffix, item, 1, found[i] = bl_contains##suffix(filter, __VA_ARGS__))           \
    LOOP(find_dependent##suffix, item, 1, found[i] = bl_contains##suffix(filter, __VA_ARGS__);     \
         i += get_dependent_zero(found[i]))                                                        \
    [[gnu::aligned(64)]] static void mix_calls##suffix(bl_filter *filter, const uint8_t *kinds,    \
                                                       const item *keys, size_t count,             \
                                                       uint8_t *succeeded) {                       \
        for (size_t i = 0; i < count; i++) {                                                       \
            if (kinds[i] == OP_LOOKUP) {                                                           \
                succeeded[i] = bl_contains##suffix(filter, __VA_ARGS__);                           \
            } else {                                                                               \
                succeeded[i] = (kinds[i] == OP_ADD ? bl_add##suffix : bl_remove##suffix)(          \
                                   filter, __VA_ARGS__) == BL_OK;                                  \
            }                                                                                      \
        }                                                                                          \
    }                                                                                              \
    LOOP(remove_one##suffix, item, 1, refused |= bl_remove##suffix(filter, __VA_ARGS__))           \
    LOOP(concurrent_add_one##suffix, item, 1,                                                      \
         refused |= bl_concurrent_add##suffix(filter, __VA_ARGS__))                                \
    LOOP(concurrent_find_one##suffix, item, 1,                                                     \
         found[i] = bl_concurrent_contains##suffix(filter, __VA_ARGS__))                           \
    LOOP(add_many##suffix, item, batch,                                                            \
         refused |= bl_add_many##suffix(filter, keys + i, SIZE, nullptr))                          \
    LOOP(find_many##suffix, item, batch,                                                           \
         bl_contains_many##suffix(filter, keys + i, SIZE, found + i))                              \
    LOOP(remove_many##suffix, item, batch,                                                         \
         refused |= bl_remove_many##suffix(filter, keys + i, SIZE, nullptr))                       \
    LOOP(concurrent_add_many##suffix, item, batch,                                                 \
         refused |= bl_concurrent_add_keys(filter, (bl_keys){type, keys + i, SIZE}))               \
    LOOP(concurrent_find_many##suffix, item, batch,                                                \
         bl_concurrent_contains_keys(filter, (bl_keys){type, keys + i, SIZE}, found + i))

// NOLINTBEGIN(readability-non-const-parameter): all loops have one type.
LOOPS(, BL_KEY_BYTES, bl_key, keys[i].data, keys[i].length)
LOOPS(_u64, BL_KEY_U64, uint64_t, keys[i])
LOOPS(_hash, BL_KEY_HASH, uint64_t, keys[i])
// NOLINTEND(readability-non-const-parameter)

#define BY_OPERATION(suffix)                                                                       \
    {                                                                                              \
        [OP_ADD] = {add_one##suffix, add_many##suffix},                                            \
        [OP_LOOKUP] = {find_one##suffix, find_many##suffix},                                       \
        [OP_DEPENDENT_LOOKUP] = {find_dependent##suffix, find_dependent##suffix},                  \
        [OP_REMOVE] = {remove_one##suffix, remove_many##suffix},                                   \
        [OP_CONCURRENT_ADD] = {concurrent_add_one##suffix, concurrent_add_many##suffix},           \
        [OP_CONCURRENT_LOOKUP] = {concurrent_find_one##suffix, concurrent_find_many##suffix},      \
    }

[[gnu::aligned(64)]] static bool find_inline(const bl_filter *filter, const uint64_t *restrict keys,
                                             size_t count, uint8_t *restrict found) {
    bl_simd_view view;
    if (bl_get_simd_view(filter, &view) != BL_OK) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        found[i] = bl_simd_contains_u64(&view, keys[i]);
    }
    return true;
}

bool call_filter(bl_filter *filter, workload work, bl_keys keys, uint8_t *found) {
    static call_loop *const loops[][OP_COUNT][2] = {
        [BL_KEY_BYTES] = BY_OPERATION(),
        [BL_KEY_U64] = BY_OPERATION(_u64),
        [BL_KEY_HASH] = BY_OPERATION(_hash),
    };
    if (work.operation == OP_INLINE_LOOKUP) {
        return find_inline(filter, keys.items, keys.count, found);
    }
    if (work.operation == OP_ADD && work.batch >= MIN_BULK_BATCH) {
        return bl_add_bulk(filter, keys, nullptr) == BL_OK; /* a pass has one batch */
    }
    return loops[keys.type][get_base_operation(work.operation)][work.batch != SINGLE_CALLS](
        filter, keys.items, keys.count, work.batch, found);
}

void call_mixed(bl_filter *filter, const uint8_t *kinds, bl_keys keys, uint8_t *succeeded) {
    if (keys.type == BL_KEY_BYTES) {
        mix_calls(filter, kinds, keys.items, keys.count, succeeded);
    } else {
        (keys.type == BL_KEY_U64 ? mix_calls_u64 : mix_calls_hash)(filter, kinds, keys.items,
                                                                   keys.count, succeeded);
    }
}
