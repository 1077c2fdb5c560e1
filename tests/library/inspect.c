/* Health, positions and the settings that a merge needs. */
#include "tests/library/filters.h"

static const char *const BIT_ARRAYS[] = {"classic",
                                         "blocked",
                                         "blocked:block_bits=64",
                                         "simd",
                                         "simd:word_bits=64",
                                         "simd:k=16",
                                         "simd:k=4,word_bits=64",
                                         "simd:k=5,word_bits=32,stride=1",
                                         "simd:k=6,word_bits=64,stride=1",
                                         "simd:k=8,word_bits=32,blocks=2"};

static void test_positions_are_the_bits_that_an_add_sets(void **) {
    for (size_t s = 0; s < COUNT_OF(BIT_ARRAYS); s++) {
        bl_filter *filter = create_filter((bl_config){BIT_ARRAYS[s], 300});
        uint8_t *expected = calloc(bl_bytes(filter), 1);
        for (uint64_t key = 0; key < 100; key++) {
            uint64_t positions[BL_MAX_POSITIONS];
            for (size_t i = bl_positions(filter, &key, sizeof key, positions); i-- > 0;) {
                expected[positions[i] / 8] |= (uint8_t)(1 << (positions[i] % 8));
            }
            assert_ok(bl_add_u64(filter, key));
        }
        assert_memory_equal(bl_table_bytes(filter), expected, bl_bytes(filter));
        free(expected);
        bl_free(filter);
    }
}

/* A position made from 32 bits of the hash would always be even. large.c has the other variants. */
static void test_keys_cover_a_table_past_32_bits(void **) {
    constexpr uint64_t keys = 1'000'000;
    constexpr uint64_t bytes = UINT64_C(1) << 30;
    bl_filter *filter = create_filter((bl_config){"classic:k=1", keys, .bits = bytes * 8});
    add_random(filter, 1, keys);
    const uint64_t *words = (const void *)bl_table_bytes(filter);
    double eighths[8] = {};
    double odd = 0;
    for (size_t i = 0; i < bytes / 8; i++) {
        if (words[i] != 0) {
            eighths[i / (bytes / 64)] += __builtin_popcountll(words[i]);
            odd += __builtin_popcountll(words[i] & 0xAAAA'AAAA'AAAA'AAAA);
        }
    }
    for (size_t i = 0; i < 8; i++) {
        assert_near(eighths[i], keys / 8.0, SIGMAS * sqrt(keys / 8.0));
    }
    assert_near(odd, keys / 2.0, SIGMAS * sqrt(keys / 4.0));
    for (uint64_t i = 0; i < keys; i += 100) {
        assert_true(bl_contains_u64(filter, get_random_word(1, i)));
    }
    bl_free(filter);
}

static void test_health_estimates_keys_and_rate(void **) {
    for (size_t s = 0; s < COUNT_OF(BIT_ARRAYS); s++) {
        bl_filter *filter = create_filter((bl_config){BIT_ARRAYS[s], 50'000});
        assert_near(get_health(filter).estimated_keys, 0, 0);
        add_random(filter, s, 60'000);
        const bl_health_report health = get_health(filter);
        assert_near(health.estimated_keys, 60'000, SIGMAS * sqrt(60'000));
        assert_near(count_false_positives(filter, s, 1'000'000), health.fpr * 1e6,
                    SIGMAS * sqrt(health.fpr * 1e6));
        bl_free(filter);
    }
}

static void test_overfill_is_reported_and_repeats_are_not(void **) {
    static const char *const SPECS[] = {"classic", "blocked", "simd", "counting"};
    for (size_t s = 0; s < COUNT_OF(SPECS); s++) {
        bl_filter *filter = create_filter((bl_config){SPECS[s], 5000});
        for (int i = 0; i < 100'000; i++) {
            assert_ok(bl_add_u64(filter, 7));
        }
        assert_false(get_health(filter).overfull);
        add_random(filter, s, 10'000);
        assert_true(get_health(filter).overfull);
        add_random(filter, s + 10, 1'000'000);
        assert_true(get_health(filter).overfull);
        bl_free(filter);
    }
}

static void test_filter_at_capacity_is_never_overfull(void **) {
    for (uint64_t trial = 0; trial < 1500; trial++) {
        const uint64_t keys =
            1 + scale_random_word(get_random_word(1, trial), trial % 2 == 0 ? 30 : 3000);
        const double fpr =
            exp2(-(double)(1 + scale_random_word(get_random_word(2, trial), 140)) / 10);
        bl_filter *filter =
            create_filter((bl_config){BIT_ARRAYS[trial / 2 % COUNT_OF(BIT_ARRAYS)], keys, fpr});
        add_random(filter, trial, keys);
        assert_false(get_health(filter).overfull);
        bl_free(filter);
    }
}

static void test_merge_names_the_setting_that_differs(void **) {
    static const struct {
        bl_config other;
        bl_status status;
        const char *cause;
    } CASES[] = {{{"blocked", 1000}, BL_MISMATCH, "variant"},
                 {{"classic:k=3", 1000}, BL_MISMATCH, "k differs"},
                 {{"classic", 2000}, BL_MISMATCH, "size"},
                 {{"classic", 1000, .seed = 1}, BL_MISMATCH, "seed"},
                 {{"cuckoo", 1000}, BL_UNSUPPORTED, "cuckoo filters cannot merge"}};
    bl_filter *filter = create_filter((bl_config){"classic", 1000});
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        bl_filter *other = create_filter(CASES[i].other);
        assert_int_equal(bl_merge(filter, other), CASES[i].status);
        assert_non_null(strstr(bl_last_error(), CASES[i].cause));
        bl_free(other);
    }
    bl_free(filter);
}

static void test_small_filter_is_overfull_past_four_times_its_target(void **) {
    for (size_t s = 0; s < COUNT_OF(BIT_ARRAYS); s++) {
        for (uint64_t capacity = 1; capacity <= 100; capacity *= 10) {
            bl_filter *filter = create_filter((bl_config){BIT_ARRAYS[s], capacity, 1e-6});
            for (uint64_t key = 0; key < 2000; key++) {
                assert_ok(bl_add_u64(filter, key));
                const bl_health_report health = get_health(filter);
                assert_true(health.overfull || health.fpr <= 4e-6);
            }
            bl_free(filter);
        }
    }
}

/* Without the margin, about one set in two hundred would be. */
static void test_tiny_tables_are_almost_never_overfull(void **) {
    constexpr uint64_t trials = 1500;
    static const bl_config SIZES[] = {{.capacity = 10, .fpr = 1e-6},
                                      {.capacity = 30, .fpr = 1e-2},
                                      {.capacity = 100, .fpr = 1e-6},
                                      {.capacity = 12, .bits_per_key = 30}};
    uint64_t overfull_count = 0;
    for (size_t i = 0; i < COUNT_OF(BIT_ARRAYS) * COUNT_OF(SIZES); i++) {
        bl_config config = SIZES[i % COUNT_OF(SIZES)];
        config.variant = BIT_ARRAYS[i / COUNT_OF(SIZES)];
        bl_filter *filter = create_filter(config);
        for (uint64_t trial = 0; trial < trials; trial++) {
            assert_ok(bl_clear(filter));
            add_random(filter, get_random_word(i, trial), config.capacity);
            overfull_count += get_health(filter).overfull;
        }
        bl_free(filter);
    }
    /* At the bound of 1e-4 for each, 3.6 are expected, and 14 have a chance below 1e-4. */
    assert_in_range(overfull_count, 0, 13);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_positions_are_the_bits_that_an_add_sets),
        cmocka_unit_test(test_keys_cover_a_table_past_32_bits),
        cmocka_unit_test(test_health_estimates_keys_and_rate),
        cmocka_unit_test(test_overfill_is_reported_and_repeats_are_not),
        cmocka_unit_test(test_filter_at_capacity_is_never_overfull),
        cmocka_unit_test(test_merge_names_the_setting_that_differs),
        cmocka_unit_test(test_small_filter_is_overfull_past_four_times_its_target),
        cmocka_unit_test(test_tiny_tables_are_almost_never_overfull),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
