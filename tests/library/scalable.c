/* A scalable filter grows within its target. */
#include "tests/library/filters.h"

static void assert_under_target_before_each_step(bl_config config, uint64_t total) {
    constexpr uint64_t probes = 50'000;
    bl_filter *filter = create_filter(config);
    for (uint64_t i = 0, bytes = bl_bytes(filter); i < total; i++) {
        const uint64_t key = get_random_word(1, i);
        assert_ok(bl_add_u64(filter, key));
        if (bl_bytes(filter) != bytes) {
            /* All stages but the new one are now as full as they get. */
            const double allowed = config.fpr * probes;
            assert_true(get_health(filter).fpr <= config.fpr);
            assert_true(count_false_positives(filter, 1, probes) <=
                        allowed + (SIGMAS * sqrt(allowed)));
            bytes = bl_bytes(filter);
        }
    }
    assert_int_equal(stream_keys(filter, 1, 0, total, false), total);
    assert_false(get_health(filter).overfull);
    bl_free(filter);
}

static void test_growth_keeps_the_target(void **) {
    assert_under_target_before_each_step((bl_config){"scalable", 100, 0.01}, 1'000'000);
    assert_under_target_before_each_step((bl_config){"scalable", 1, 0.3}, 100'000);
    assert_under_target_before_each_step((bl_config){"scalable:growth=4", 1, 1e-9}, 100'000);
    assert_under_target_before_each_step((bl_config){"scalable:growth=1.25", 1, 0.01}, 50'000);
}

static void test_model_follows_the_chain(void **) {
    const bl_info info = plan_filter((bl_config){"scalable", 5000, 0.05});
    bl_filter *filter = create_filter((bl_config){"scalable", 5000, 0.05});
    add_random(filter, 2, 300'000);
    assert_near(count_false_positives(filter, 2, 1'000'000) / 1e6, bl_model_fpr(&info, 300'000),
                0.002);
    assert_near(get_health(filter).estimated_keys, 300'000, 2000);
    assert_true(bl_model_fpr(&info, 1'000'000'000'000) <= 0.05);
    bl_free(filter);
}

static void test_present_keys_cause_no_growth(void **) {
    bl_filter *filter = create_filter((bl_config){"scalable", 100});
    add_random(filter, 3, 5000);
    const size_t bytes = bl_bytes(filter);
    for (int i = 0; i < 20; i++) {
        add_random(filter, 3, 5000);
    }
    assert_int_equal(bl_bytes(filter), bytes);
    bl_free(filter);
}

static void test_add_unseen_equals_lookup_then_add(void **) {
    static const char *const SPECS[] = {"scalable",
                                        "simd",
                                        "classic",
                                        "cuckoo",
                                        "counting",
                                        "blocked",
                                        "simd:k=4,word_bits=64,blocks=2",
                                        "simd:k=5,word_bits=32,stride=1,blocks=3"};
    constexpr size_t count = 20'000;
    uint64_t *keys = make_random_keys(4, count);
    uint8_t *seen = malloc(count);
    for (size_t i = 0; i < count; i++) {
        keys[i] %= 8000;
    }
    for (size_t s = 0; s < COUNT_OF(SPECS); s++) {
        const bl_config config = {SPECS[s], s == 0 ? 1 : 8000, 0.1};
        bl_filter *batched = create_filter(config);
        bl_filter *single = create_filter(config);
        assert_ok(bl_add_unseen_keys(batched, (bl_keys){BL_KEY_U64, keys, count}, seen, nullptr));
        for (size_t i = 0; i < count; i++) {
            assert_int_equal(seen[i], bl_contains_u64(single, keys[i]));
            assert_ok(seen[i] ? BL_OK : bl_add_u64(single, keys[i]));
        }
        assert_near(get_health(batched).fill, get_health(single).fill, 0);
        bl_free(batched);
        bl_free(single);
    }
    free(seen);
    free(keys);
}

static void test_clone_grows_on_its_own(void **) {
    bl_filter *filter = create_filter((bl_config){"scalable", 100});
    bl_filter *copy = nullptr;
    add_random(filter, 5, 1000);
    assert_ok(bl_clone(filter, &copy));
    add_random(copy, 6, 10'000);
    assert_true(bl_bytes(copy) > bl_bytes(filter));
    assert_true(stream_keys(filter, 6, 0, 10'000, false) < 200);
    bl_free(filter);
    assert_int_equal(stream_keys(copy, 5, 0, 1000, false), 1000);
    bl_free(copy);
}

static void test_end_of_growth_names_the_hash_limit(void **) {
    bl_filter *filter = create_filter((bl_config){"scalable", 100, 1e-15});
    bl_status status = BL_OK;
    uint64_t count = 0;
    while (count < 100'000 && (status = bl_add_u64(filter, count)) == BL_OK) {
        count++;
    }
    assert_int_equal(status, BL_FULL);
    assert_non_null(strstr(bl_last_error(), "64-bit hash"));
    for (uint64_t key = 0; key < count; key++) {
        assert_true(bl_contains_u64(filter, key));
    }
    bl_free(filter);
}

static void test_grown_plan_has_the_bytes_of_the_grown_filter(void **) {
    const bl_config config = {"scalable", 1000};
    bl_filter *filter = create_filter(config);
    bl_info grown;
    add_random(filter, 7, 100'000);
    assert_ok(bl_plan_grown(&config, 100'000, &grown));
    assert_int_equal(grown.bytes, bl_bytes(filter));
    assert_near(grown.model_fpr, get_health(filter).fpr, 0.001);
    bl_free(filter);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_growth_keeps_the_target),
        cmocka_unit_test(test_model_follows_the_chain),
        cmocka_unit_test(test_present_keys_cause_no_growth),
        cmocka_unit_test(test_add_unseen_equals_lookup_then_add),
        cmocka_unit_test(test_clone_grows_on_its_own),
        cmocka_unit_test(test_end_of_growth_names_the_hash_limit),
        cmocka_unit_test(test_grown_plan_has_the_bytes_of_the_grown_filter),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
