/* Fills a filter to its capacity, then swaps one key for a new one, again and again. */
#pragma once

#include "tests/library/filters.h"

static const char *const TWO_CHOICE_SPECS[] = {"cuckoo", "cuckoo:semi_sorted=1",
                                               "quotient:fp_bits=8", "quotient:fp_bits=16"};

static inline void assert_holds_through_churn(const char *spec, uint64_t capacity, uint64_t seed,
                                              uint64_t swaps) {
    uint64_t *keys = make_random_keys(seed, capacity);
    bl_filter *filter = create_filter((bl_config){spec, capacity, .seed = seed});
    assert_ok(bl_add_many_u64(filter, keys, capacity, nullptr));
    for (uint64_t step = 0; step < swaps; step++) {
        uint64_t *key = &keys[scale_random_word(get_random_word(5, step), capacity)];
        assert_ok(bl_remove_u64(filter, *key));
        *key = get_random_word(seed, capacity + step);
        assert_ok(bl_add_u64(filter, *key));
    }
    assert_int_equal(count_found(filter, keys, capacity), capacity);
    bl_free(filter);
    free(keys);
}
