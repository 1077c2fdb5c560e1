/* The counting filter against an array of plain counters. */
#include "tests/library/filters.h"

static unsigned read_counter(const bl_filter *filter, size_t cell) {
    return (bl_table_bytes(filter)[cell / 2] >> (cell % 2 * 4)) & 15;
}

/* The oracle: all or nothing, and a counter at 15 stays there. */
static bool change_counters(const bl_filter *filter, uint8_t *counters, size_t cells, uint64_t key,
                            int step) {
    uint64_t positions[BL_MAX_POSITIONS];
    uint8_t changed[1001];
    memcpy(changed, counters, cells);
    for (size_t i = bl_positions(filter, &key, sizeof key, positions); i-- > 0;) {
        uint8_t *counter = &changed[positions[i]];
        if (*counter == 0 && step < 0) {
            return false;
        }
        *counter = (uint8_t)(*counter == 15 ? 15 : *counter + step);
    }
    memcpy(counters, changed, cells);
    return true;
}

static void run_random_batches(bl_isa isa, uint64_t seed) {
    constexpr size_t cells = 1001;
    uint8_t counters[cells] = {};
    bl_filter *filter = create_filter((bl_config){"counting:k=5", .bits = cells * 4, .isa = isa});
    for (uint64_t round = 0; round < 40; round++) {
        uint64_t keys[70];
        const uint64_t random_word = get_random_word(seed, round);
        const size_t count = scale_random_word(random_word, COUNT_OF(keys));
        const int step = random_word % 3 == 0 ? 1 : -1;
        size_t expected = 0;
        for (size_t i = 0; i < count; i++) {
            keys[i] = scale_random_word(get_random_word(random_word, i), 20 + (seed * 3));
        }
        while (expected < count && change_counters(filter, counters, cells, keys[expected], step)) {
            expected++;
        }
        size_t done = 0;
        const bl_status status = step > 0 ? bl_add_many_u64(filter, keys, count, &done)
                                          : bl_remove_many_u64(filter, keys, count, &done);
        assert_int_equal(status, expected == count ? BL_OK : BL_ABSENT);
        assert_int_equal(done, expected);
        for (size_t cell = 0; cell < cells; cell++) {
            assert_int_equal(read_counter(filter, cell), counters[cell]);
        }
    }
    bl_free(filter);
}

static void test_batches_match_plain_counters(void **) {
    FOR_EACH_ISA(isa) {
        for (uint64_t seed = 0; seed < 30; seed++) {
            run_random_batches(isa, seed);
        }
    }
}

static void test_counters_saturate_and_are_reported(void **) {
    bl_filter *filter = create_filter((bl_config){"counting:k=7", 1001});
    add_random(filter, 1, 1000);
    assert_int_equal(get_health(filter).stuck, 0);
    for (int i = 0; i < 20; i++) {
        assert_ok(bl_add(filter, "again", 5));
    }
    for (int i = 0; i < 19; i++) {
        assert_ok(bl_remove(filter, "again", 5));
    }
    assert_true(bl_contains(filter, "again", 5));
    assert_int_equal(stream_keys(filter, 1, 0, 1000, false), 1000);
    assert_int_equal(get_health(filter).stuck, 7);
    bl_free(filter);
}

static void test_merging_adds_counters_up_to_15(void **) {
    constexpr size_t cells = 3001;
    bl_filter *a = create_filter((bl_config){"counting:k=3", .bits = cells * 4});
    bl_filter *b = create_filter((bl_config){"counting:k=3", .bits = cells * 4});
    bl_filter *sum = nullptr;
    add_random(a, 1, 8000);
    add_random(b, 2, 6000);
    assert_ok(bl_clone(a, &sum));
    assert_ok(bl_merge(sum, b));
    for (size_t cell = 0; cell < cells; cell++) {
        const unsigned total = read_counter(a, cell) + read_counter(b, cell);
        assert_int_equal(read_counter(sum, cell), total < 15 ? total : 15);
    }
    bl_free(a);
    bl_free(b);
    bl_free(sum);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_batches_match_plain_counters),
        cmocka_unit_test(test_counters_saturate_and_are_reported),
        cmocka_unit_test(test_merging_adds_counters_up_to_15),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
