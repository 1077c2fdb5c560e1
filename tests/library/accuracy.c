/* Measured rates where filters tend to leave their models. */
#include "tests/library/filters.h"

static const char *const SPECS[] = {"classic",
                                    "blocked",
                                    "blocked:block_bits=64",
                                    "simd:k=8,word_bits=32",
                                    "simd:word_bits=64",
                                    "simd:k=16",
                                    "counting",
                                    "cuckoo",
                                    "fuse",
                                    "fuse:arity=4",
                                    "cuckoo:semi_sorted=1",
                                    "quotient",
                                    "ribbon",
                                    "window",
                                    "window:lines=3"};

static void test_few_keys_are_on_the_model(void **) {
    static const uint64_t KEYS[] = {1, 2, 10, 100};
    for (size_t s = 0; s < COUNT_OF(SPECS); s++) {
        for (size_t n = 0; n < COUNT_OF(KEYS); n++) {
            assert_on_model((bl_config){SPECS[s], KEYS[n], .fpr = 0.003}, 200, 4096);
        }
    }
}

/* One in ten million is too rare to count in a quick test, but each table's own rate is exact. */
static void assert_meets_a_tiny_target(const char *spec, size_t count) {
    constexpr int seeds = 4000;
    constexpr double target = 1e-7;
    const bl_config config = {spec, count, .fpr = target};
    bl_filter *filter = plan_filter(config).can_add ? create_filter(config) : nullptr;
    double sum = 0;
    double hits = 0;
    for (int seed = 0; seed < seeds; seed++) {
        if (filter != nullptr && bl_clear(filter) == BL_OK) {
            add_random(filter, get_random_word(3, seed), count);
        } else {
            uint64_t *keys = make_random_keys(get_random_word(3, seed), count);
            bl_free(filter);
            assert_ok(bl_build_u64(&config, keys, count, &filter));
            free(keys);
        }
        sum += get_health(filter).fpr;
        hits += count_false_positives(filter, get_random_word(3, seed), 256);
    }
    /* The most that FPRs between 0 and BL_MAX_FPR_RATIO times their mean can vary. */
    const double deviation = target * sqrt((BL_MAX_FPR_RATIO - 1.0) * seeds);
    assert_true(sum <= (target * seeds) + (SIGMAS * deviation));
    assert_true(hits <= 4); /* of a million probes */
    bl_free(filter);
}

static void test_few_keys_meet_a_tiny_target(void **) {
    static const size_t KEYS[] = {1, 2, 10};
    for (size_t n = 0; n < COUNT_OF(KEYS); n++) {
        for (size_t s = 0; s < COUNT_OF(SPECS); s++) {
            /* Its widest tags would take kilobytes for each key. */
            if (strcmp(SPECS[s], "quotient") != 0) {
                assert_meets_a_tiny_target(SPECS[s], KEYS[n]);
            }
        }
        assert_meets_a_tiny_target("scalable", KEYS[n]);
    }
}

static double count_small_array_hits(const char *spec) {
    bl_filter *filter = create_filter((bl_config){spec, 20, .bits = 1024});
    double hits = 0;
    for (int seed = 0; seed < 200; seed++) {
        assert_ok(bl_clear(filter));
        add_random(filter, get_random_word(4, seed), 20);
        hits += count_false_positives(filter, get_random_word(4, seed), 50'000);
    }
    bl_free(filter);
    return hits;
}

static void test_only_double_hashing_has_a_floor(void **) {
    assert_true(count_small_array_hits("classic:k=16") <= 2);
    assert_true(count_small_array_hits("classic:k=16,probes=double") > 100);
    assert_on_model((bl_config){"classic:probes=double", 1000, .fpr = 0.001}, 100, 50'000);
    assert_on_model((bl_config){"classic:probes=double", 100, .fpr = 0.001}, 200, 10'000);
}

static void test_many_probes_in_a_block_are_independent(void **) {
    assert_on_model((bl_config){"blocked:k=16", 20'000, .bits_per_key = 24}, 20, 500'000);
    assert_on_model((bl_config){"blocked:k=40", 20'000, .bits_per_key = 30}, 20, 100'000);
    assert_on_model((bl_config){"blocked:k=24,block_bits=64", 20'000, .bits_per_key = 60}, 20,
                    100'000);
    assert_on_model((bl_config){"simd:k=16", 20'000, .bits_per_key = 24}, 20, 500'000);
}

static void test_rates_do_not_drift_with_size(void **) {
    for (size_t s = 0; s < COUNT_OF(SPECS); s++) {
        assert_on_model((bl_config){SPECS[s], 10'000, .bits_per_key = 12}, 30, 30'000);
        assert_on_model((bl_config){SPECS[s], 10'000'000, .bits_per_key = 12}, 1, 1'000'000);
    }
}

static void test_model_check_rejects_broken_filters(void **) {
    constexpr double probes = 4096;
    constexpr double expected = probes / 100;
    for (int broken_count = 0; broken_count <= 12; broken_count++) {
        pooled_hits pool = {};
        for (int i = 0; i < 12; i++) {
            pool_hits(&pool, i < broken_count ? probes : expected);
        }
        assert_int_equal(is_on_model(pool, expected, 1000), broken_count == 0);
    }
}

static void test_every_split_block_layout_is_on_the_model(void **) {
    static const int WORD_COUNTS[] = {4, 5, 6, 8};
    for (size_t i = 0; i < 4 * COUNT_OF(WORD_COUNTS) * 3; i++) {
        char spec[64];
        snprintf(spec, sizeof spec, "simd:k=%d,word_bits=%zu,stride=%zu,blocks=%zu",
                 WORD_COUNTS[i % 4], (size_t)32 << (i / 4 % 2), i / 8 % 2, 1 + (i / 16));
        assert_on_model((bl_config){spec, 100'000, .fpr = 0.02}, 8, 250'000);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_few_keys_are_on_the_model),
        cmocka_unit_test(test_few_keys_meet_a_tiny_target),
        cmocka_unit_test(test_only_double_hashing_has_a_floor),
        cmocka_unit_test(test_many_probes_in_a_block_are_independent),
        cmocka_unit_test(test_rates_do_not_drift_with_size),
        cmocka_unit_test(test_model_check_rejects_broken_filters),
        cmocka_unit_test(test_every_split_block_layout_is_on_the_model),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
