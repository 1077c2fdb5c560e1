/* The cuckoo and quotient filters hold their capacity, and never lose a key. */
#include "tests/library/churn.h"

/* large.c has churn at every capacity, with more seeds. */
static void test_every_small_capacity_holds_through_churn(void **) {
    for (uint64_t n = 1; n <= 2000; n++) {
        for (size_t s = 0; s < COUNT_OF(TWO_CHOICE_SPECS); s++) {
            assert_holds_through_churn(TWO_CHOICE_SPECS[s], n, n,
                                       n < 200 || n % 50 == 0 ? 20 * n : 0);
        }
    }
}

/* Returns how many keys the filter took, and moves them to the front. */
static size_t fill_until_refusals(bl_filter *filter, uint64_t *keys, size_t count, size_t batch) {
    size_t taken = 0;
    for (size_t next = 0, refusals = 0; refusals < 100;) {
        assert_true(next + batch <= count);
        size_t added = 0;
        const bl_status status = bl_add_many_u64(filter, keys + next, batch, &added);
        assert_true(status == BL_OK ? added == batch : status == BL_FULL && added < batch);
        memmove(keys + taken, keys + next, added * sizeof *keys);
        taken += added;
        next += added + (status != BL_OK);
        refusals += status != BL_OK;
    }
    return taken;
}

static void test_refusal_loses_nothing(void **) {
    static const char *const SPECS[] = {"cuckoo",
                                        "cuckoo:bucket=2",
                                        "cuckoo:fp_bits=23,bucket=8",
                                        "cuckoo:fp_bits=32,bucket=1",
                                        "cuckoo:semi_sorted=1",
                                        "cuckoo:fp_bits=25,semi_sorted=1",
                                        "quotient:fp_bits=8",
                                        "quotient:fp_bits=16"};
    static const size_t BATCHES[] = {1, 16, 1000};
    constexpr size_t count = 10'000;
    for (size_t s = 0; s < COUNT_OF(SPECS); s++) {
        for (size_t b = 0; b < COUNT_OF(BATCHES); b++) {
            uint64_t *keys = make_random_keys(s, count);
            bl_filter *filter = create_filter((bl_config){SPECS[s], 3000});
            const size_t taken = fill_until_refusals(filter, keys, count, BATCHES[b]);
            assert_true(taken >= 3000);
            assert_int_equal(count_found(filter, keys, taken), taken);
            assert_near(get_health(filter).estimated_keys, (double)taken, 0);

            assert_ok(bl_remove_many_u64(filter, keys, taken / 2, nullptr));
            assert_int_equal(count_found(filter, keys + (taken / 2), taken - (taken / 2)),
                             taken - (taken / 2));
            assert_ok(bl_add_many_u64(filter, keys, taken / 4, nullptr));
            assert_ok(bl_remove_many_u64(filter, keys, taken / 4, nullptr));
            assert_ok(bl_remove_many_u64(filter, keys + (taken / 2), taken - (taken / 2), nullptr));
            assert_near(get_health(filter).estimated_keys, 0, 0);
            bl_free(filter);
            free(keys);
        }
    }
}

static void test_repeats_have_their_own_status(void **) {
    uint64_t *keys = make_random_keys(6, 1500);
    uint64_t repeats[100] = {};
    bl_filter *filter = create_filter((bl_config){"cuckoo:fp_bits=16", 1600});
    size_t copies = 0;
    assert_ok(bl_add_many_u64(filter, keys, 1000, nullptr));
    assert_int_equal(bl_add_many_u64(filter, repeats, 100, &copies), BL_TOO_MANY_COPIES);
    assert_in_range(copies, 8, 9);
    assert_ok(bl_add_many_u64(filter, keys + 1000, 500, nullptr));
    size_t removed = 0;
    assert_int_equal(bl_remove_many_u64(filter, repeats, 100, &removed), BL_ABSENT);
    assert_int_equal(removed, copies);
    assert_int_equal(count_found(filter, keys, 1500), 1500);
    bl_free(filter);
    free(keys);
}

static void test_build_makes_room_for_copies(void **) {
    constexpr size_t count = 30'000;
    uint64_t *keys = make_random_keys(7, count);
    for (size_t i = 0; i < count; i++) {
        keys[i] = keys[i - (i % 3)];
    }
    bl_filter *filter = nullptr;
    assert_ok(bl_build_u64(&(bl_config){"cuckoo"}, keys, count, &filter));
    assert_ok(bl_remove_many_u64(filter, keys, count, nullptr));
    bl_free(filter);
    free(keys);
}

static void test_any_number_of_buckets_works(void **) {
    static const uint64_t BUCKETS[] = {1, 3, 5, 1000, 1025};
    for (size_t i = 0; i < COUNT_OF(BUCKETS); i++) {
        bl_filter *filter =
            create_filter((bl_config){"cuckoo:fp_bits=12", .bits = 512 + (48 * BUCKETS[i])});
        const uint64_t count = BUCKETS[i] * 4 * 9 / 10;
        assert_int_equal(bl_bytes(filter), 64 + (6 * BUCKETS[i]));
        add_random(filter, i, count);
        assert_int_equal(stream_keys(filter, i, 0, count, false), count);
        bl_free(filter);
    }
    assert_near((double)plan_filter((bl_config){"cuckoo", 1'100'000}).bytes /
                    (double)plan_filter((bl_config){"cuckoo", 1'000'000}).bytes,
                1.1, 0.002);
}

static void test_every_width_and_bucket_is_on_the_model(void **) {
    for (int bucket = 1; bucket <= 8; bucket *= 2) {
        for (int bits = 4; bits <= 32; bits++) {
            char spec[40];
            snprintf(spec, sizeof spec, "cuckoo:fp_bits=%d,bucket=%d", bits, bucket);
            assert_on_model((bl_config){spec, 1000, .fpr = 0.99}, 12, 4096);
        }
    }
}

/* Five keys can share a fingerprint and both of their buckets of two. With 7 bits that is rare
 * enough for the stash; with 4 the table must be larger. */
static void test_short_fingerprints_hold_their_capacity(void **) {
    static const bl_config CONFIGS[] = {{"cuckoo:fp_bits=7,bucket=2", 16'000'000, 0.5},
                                        {"cuckoo:fp_bits=4,bucket=2", 1'000'000, 0.5}};
    for (size_t i = 0; i < COUNT_OF(CONFIGS); i++) {
        bl_filter *filter = create_filter(CONFIGS[i]);
        add_random(filter, 8, CONFIGS[i].capacity);
        assert_int_equal(stream_keys(filter, 8, 0, CONFIGS[i].capacity, false),
                         CONFIGS[i].capacity);
        bl_free(filter);
    }
}

static void test_removing_an_absent_key_changes_nothing(void **) {
    bl_filter *filter = create_filter((bl_config){"cuckoo", 1000});
    bl_filter *before = nullptr;
    add_random(filter, 9, 1000);
    assert_ok(bl_clone(filter, &before));
    for (uint64_t key = 0; key < 1000; key++) {
        if (!bl_contains_u64(filter, key)) {
            assert_int_equal(bl_remove_u64(filter, key), BL_ABSENT);
        }
    }
    assert_same_table(filter, before);
    bl_free(filter);
    bl_free(before);
}

static void test_build_gives_the_real_limit_of_copies(void **) {
    constexpr size_t distinct = 1000;
    uint64_t keys[5 * distinct];
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        keys[i] = i % distinct;
    }
    bl_filter *filter = nullptr;
    assert_ok(bl_build_u64(&(bl_config){"cuckoo"}, keys, 4 * distinct, &filter));
    bl_free(filter);
    assert_int_equal(
        bl_build_u64(&(bl_config){"cuckoo", 5 * distinct}, keys, 5 * distinct, &filter), BL_FULL);
    assert_non_null(strstr(bl_last_error(), "`bucket` copies of every key"));
}

static void test_semi_sorting_saves_a_bit_at_every_width(void **) {
    for (int bits = 4; bits <= 32; bits++) {
        char plain[40];
        char sorted[60];
        snprintf(plain, sizeof plain, "cuckoo:fp_bits=%d,bucket=4", bits);
        snprintf(sorted, sizeof sorted, "%s,semi_sorted=1", plain);
        const uint64_t slots =
            (plan_filter((bl_config){plain, 1000, 0.99}).shape.bits - 512) / bits;
        assert_int_equal(plan_filter((bl_config){sorted, 1000, 0.99}).shape.bits - 512,
                         slots * (bits - 1));
        assert_on_model((bl_config){sorted, 1000, .fpr = 0.99}, 12, 4096);
    }
}

static void test_quotient_meets_its_size_at_half_a_percent(void **) {
    assert_true((double)plan_filter((bl_config){"quotient", 1'000'000, 0.005}).bytes * 8 <= 12.2e6);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_every_small_capacity_holds_through_churn),
        cmocka_unit_test(test_refusal_loses_nothing),
        cmocka_unit_test(test_repeats_have_their_own_status),
        cmocka_unit_test(test_build_makes_room_for_copies),
        cmocka_unit_test(test_any_number_of_buckets_works),
        cmocka_unit_test(test_every_width_and_bucket_is_on_the_model),
        cmocka_unit_test(test_short_fingerprints_hold_their_capacity),
        cmocka_unit_test(test_removing_an_absent_key_changes_nothing),
        cmocka_unit_test(test_build_gives_the_real_limit_of_copies),
        cmocka_unit_test(test_semi_sorting_saves_a_bit_at_every_width),
        cmocka_unit_test(test_quotient_meets_its_size_at_half_a_percent),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
