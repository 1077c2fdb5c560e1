/* The static filters always build. */
#include "tests/library/filters.h"

static const char *const SPECS[] = {"fuse:fp_bits=8,arity=3", "fuse:fp_bits=8,arity=4", "ribbon"};

static void assert_builds(const char *spec, const uint64_t *keys, size_t count, size_t distinct) {
    bl_filter *filter = nullptr;
    assert_ok(bl_build_u64(&(bl_config){spec, .seed = count}, keys, count, &filter));
    assert_int_equal(count_found(filter, keys, count), count);
    /* In a ribbon, a rare key's equation follows from the others', and counts as a repeat. */
    assert_near(get_health(filter).estimated_keys, (double)distinct,
                spec[0] == 'r' ? 3 + ((double)distinct / 1000) : 0);
    bl_free(filter);
}

static void test_every_size_builds(void **) {
    constexpr size_t max_keys = 700'000;
    uint64_t *keys = make_random_keys(1, max_keys);
    for (size_t a = 0; a < COUNT_OF(SPECS); a++) {
        for (size_t n = 0; n <= max_keys; n += n < 3000 ? 1 : n / 8) {
            assert_builds(SPECS[a], keys, n, n);
        }
    }
    free(keys);
}

static void test_repeats_build_and_stay_untouched(void **) {
    static const size_t CASES[][2] = {
        {121, 60}, {2, 1}, {257, 1}, {300'000, 1}, {300'000, 299'999}};
    for (size_t c = 0; c < COUNT_OF(CASES); c++) {
        const size_t count = CASES[c][0];
        uint64_t *keys = make_random_keys(0, count);
        for (size_t i = 0; i < count; i++) {
            keys[i] = i % CASES[c][1];
        }
        for (size_t a = 0; a < COUNT_OF(SPECS); a++) {
            assert_builds(SPECS[a], keys, count, CASES[c][1]);
        }
        for (size_t i = 0; i < count; i++) {
            assert_int_equal(keys[i], i % CASES[c][1]);
        }
        free(keys);
    }
}

static void test_poor_precomputed_hashes_build(void **) {
    constexpr size_t count = 50'000;
    uint64_t *hashes = make_random_keys(0, count);
    for (size_t i = 0; i < count; i++) {
        hashes[i] = i;
    }
    for (size_t s = 0; s < COUNT_OF(SPECS); s++) {
        bl_filter *filter = nullptr;
        assert_ok(bl_build_hash(&(bl_config){SPECS[s]}, hashes, count, &filter));
        for (size_t i = 0; i < count; i++) {
            assert_true(bl_contains_hash(filter, hashes[i]));
        }
        bl_free(filter);
    }
    free(hashes);
}

static void test_more_keys_than_planned_are_refused(void **) {
    uint64_t *keys = make_random_keys(2, 100'000);
    for (size_t s = 0; s < COUNT_OF(SPECS); s++) {
        bl_filter *filter = nullptr;
        assert_int_equal(bl_build_u64(&(bl_config){SPECS[s], 1000}, keys, 1001, &filter), BL_FULL);
        assert_int_equal(bl_build_u64(&(bl_config){SPECS[s], 10}, keys, 100'000, &filter), BL_FULL);
        assert_null(filter);
        assert_ok(bl_build_u64(&(bl_config){SPECS[s], 1000}, keys, 10, &filter));
        assert_int_equal(bl_add_u64(filter, 1), BL_UNSUPPORTED);
        assert_int_equal(bl_clear(filter), BL_UNSUPPORTED);
        bl_free(filter);
    }
    free(keys);
}

static void test_every_width_is_on_the_model(void **) {
    for (int arity = 3; arity <= 4; arity++) {
        for (int bits = 1; bits <= 32; bits++) {
            char spec[40];
            snprintf(spec, sizeof spec, "fuse:fp_bits=%d,arity=%d", bits, arity);
            assert_on_model((bl_config){spec, 1000, .fpr = 0.99}, 12, 4096);
        }
    }
}

static void test_ten_million_keys_are_near_the_bound(void **) {
    assert_true((double)plan_filter((bl_config){SPECS[0], 10'000'000}).bytes * 8 <= 9.1e7);
    assert_true((double)plan_filter((bl_config){SPECS[1], 10'000'000}).bytes * 8 <= 8.7e7);
}

static void test_ribbon_is_on_the_model_at_every_width(void **) {
    for (int tenths = 10; tenths <= 320; tenths += tenths < 100 ? 7 : 22) {
        char spec[40];
        snprintf(spec, sizeof spec, "ribbon:fp_bits=%d.%d", tenths / 10, tenths % 10);
        assert_on_model((bl_config){spec, tenths % 2 == 0 ? 700 : 9000, .fpr = 0.99}, 8, 8192);
    }
}

static void test_ribbon_is_within_a_percent_of_its_bits(void **) {
    for (uint64_t keys = 1'000'000; keys < 1'000'000'000'000; keys *= 7) {
        assert_true((double)plan_filter((bl_config){"ribbon:fp_bits=3", keys, 0.5}).shape.bits <=
                    3.03 * (double)keys);
        assert_true((double)plan_filter((bl_config){"ribbon", keys, 0.01}).shape.bits <=
                    6.85 * (double)keys);
        assert_true((double)plan_filter((bl_config){"ribbon", keys, 0.001}).shape.bits <=
                    10.15 * (double)keys);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_every_size_builds),
        cmocka_unit_test(test_repeats_build_and_stay_untouched),
        cmocka_unit_test(test_poor_precomputed_hashes_build),
        cmocka_unit_test(test_more_keys_than_planned_are_refused),
        cmocka_unit_test(test_every_width_is_on_the_model),
        cmocka_unit_test(test_ten_million_keys_are_near_the_bound),
        cmocka_unit_test(test_ribbon_is_on_the_model_at_every_width),
        cmocka_unit_test(test_ribbon_is_within_a_percent_of_its_bits),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
