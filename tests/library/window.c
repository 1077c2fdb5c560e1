/* The window filter against the stream that it was given. */
#include "tests/library/filters.h"

/* Keys repeat often, so that renewal matters. The oracle is each key's latest index in the stream.
 */
static void check_stream(bl_config config, uint64_t seed) {
    constexpr size_t count = 6000;
    const uint64_t distinct = 3 * config.capacity;
    uint64_t *keys = make_random_keys(seed, count);
    size_t *latest = calloc(distinct, sizeof *latest);
    uint8_t seen[count];
    bl_filter *batched = create_filter(config);
    bl_filter *single = create_filter(config);
    for (size_t i = 0; i < count; i++) {
        keys[i] %= distinct;
    }
    for (size_t first = 0, length; first < count; first += length) {
        length = 1 + scale_random_word(get_random_word(seed + 1, first),
                                       count - first < 300 ? count - first : 300);
        assert_ok(bl_add_unseen_keys(batched, (bl_keys){BL_KEY_U64, keys + first, length},
                                     seen + first, nullptr));
    }
    for (size_t i = 0; i < count; i++) {
        const size_t previous = latest[keys[i]];
        assert_int_equal(seen[i], bl_contains_u64(single, keys[i]));
        if (previous != 0 && i + 1 - previous <= config.capacity) {
            assert_true(seen[i]);
        }
        if (previous == 0 || i + 1 - previous > 2 * config.capacity) {
            assert_false(seen[i]); /* at an FPR of 1e-9 */
        }
        assert_ok(bl_add_u64(single, keys[i]));
        latest[keys[i]] = i + 1;
    }
    assert_same_table(batched, single);
    assert_ok(bl_clear(batched));
    assert_ok(bl_add_many_u64(batched, keys, count, nullptr));
    assert_same_table(batched, single);
    bl_free(batched);
    bl_free(single);
    free(latest);
    free(keys);
}

static void test_recent_keys_are_found_and_old_ones_are_not(void **) {
    FOR_EACH_ISA(isa) {
        for (uint64_t capacity = 1; capacity < 1000; capacity += 1 + (capacity / 3)) {
            check_stream((bl_config){"window", capacity, 1e-9, .isa = isa}, capacity);
        }
    }
}

static void test_fpr_stays_on_the_model_and_under_the_target(void **) {
    constexpr uint64_t capacity = 150'000;
    constexpr uint64_t step = capacity / 6;
    constexpr uint64_t probes = 400'000;
    const bl_config config = {"window", capacity, 0.01};
    const bl_info plan = plan_filter(config);
    bl_filter *filter = create_filter(config);
    for (uint64_t added = step; added <= 3 * capacity; added += step) {
        stream_keys(filter, 1, added - step, step, true);
        const double expected = bl_model_fpr(&plan, added) * probes;
        /* Twice the probes' variance, for the table's own. */
        assert_near(count_false_positives(filter, 1, probes), expected,
                    (SIGMAS * sqrt(2 * expected)) + 2);
        assert_near(get_health(filter).fpr * probes, expected, (SIGMAS * sqrt(expected)) + 2);
        assert_true(expected <= config.fpr * probes);
        assert_false(get_health(filter).overfull);
    }
    assert_int_equal(stream_keys(filter, 1, 2 * capacity, capacity, false), capacity);
    assert_int_equal(bl_bytes(filter), plan.bytes);
    bl_free(filter);
}

static void test_window_is_smaller_than_the_age_partitioned_filter(void **) {
    assert_true((double)plan_filter((bl_config){"window", 1'000'000, 0.01}).shape.bits <= 18.5e6);
    assert_true((double)plan_filter((bl_config){"window", 1'000'000, 0.001}).shape.bits <= 28e6);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_recent_keys_are_found_and_old_ones_are_not),
        cmocka_unit_test(test_fpr_stays_on_the_model_and_under_the_target),
        cmocka_unit_test(test_window_is_smaller_than_the_age_partitioned_filter),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
