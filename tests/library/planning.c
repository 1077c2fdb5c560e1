/* Specs, sizes and their errors. */
#include "tests/library/filters.h"

#include <bloomlab/variant.h>

static void assert_refused(bl_config config, bl_status status, const char *cause) {
    bl_filter *filter = (bl_filter *)&config;
    assert_int_equal(bl_create(&config, &filter), status);
    assert_null(filter);
    if (strstr(bl_last_error(), cause) == nullptr) {
        fail_msg("'%s' does not mention '%s'", bl_last_error(), cause);
    }
}

static void test_bad_specs_name_the_cause(void **) {
    static const char *const CASES[][2] = {{"bloom", "unknown variant 'bloom'"},
                                           {"classic:", "param=value"},
                                           {"classic:k", "param=value"},
                                           {"classic:k=0", "from 1 to 64"},
                                           {"classic:k=65", "from 1 to 64"},
                                           {"classic:k=2.5", "whole"},
                                           {"classic:k=3x", "'3x'"},
                                           {"classic:k=-1", "'-1'"},
                                           {"classic:k=3,k=4", "twice"},
                                           {"classic:j=3", "it has k, probes"},
                                           {"classic:probes=2", "independent, double"},
                                           {"cuckoo:bucket=3", "1, 2, 4, 8"},
                                           {"simd:k=16,word_bits=64", "no layout"},
                                           {"scalable:tighten=1", "0.99"}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        assert_refused((bl_config){.variant = CASES[i][0]}, BL_INVALID, CASES[i][1]);
    }
}

static void test_given_parameters_stay(void **) {
    static const char *const SPECS[] = {"classic:k=2",
                                        "classic:k=40,probes=double",
                                        "blocked:k=20,block_bits=64",
                                        "cuckoo:fp_bits=5,bucket=8",
                                        "fuse:fp_bits=31,arity=4",
                                        "scalable:growth=1.5,tighten=0.905"};
    for (size_t i = 0; i < COUNT_OF(SPECS); i++) {
        const bl_info info = plan_filter((bl_config){.variant = SPECS[i], .capacity = 1000});
        assert_string_equal(info.spec, SPECS[i]);
        assert_true(info.model_fpr <= 0.01);
    }
}

static void test_bad_numbers_name_the_field(void **) {
    static const double RATES[] = {1, 2, -0.1, NAN, INFINITY};
    for (size_t i = 0; i < COUNT_OF(RATES); i++) {
        assert_refused((bl_config){.fpr = RATES[i]}, BL_INVALID, "fpr must be above 0 and below 1");
    }
    assert_refused((bl_config){.bits_per_key = -1}, BL_INVALID, "bits_per_key");
    assert_refused((bl_config){.fpr = 0.1, .bits_per_key = 8}, BL_INVALID, "only one");
    assert_refused((bl_config){.capacity = UINT64_C(1) << 63}, BL_INVALID, "limit");
    assert_refused((bl_config){.capacity = 1000, .bits_per_key = 1e300}, BL_INVALID, "at most");
    assert_refused((bl_config){.variant = "fuse"}, BL_UNSUPPORTED, "static");
}

static void test_impossible_requests_say_why(void **) {
    for (size_t i = 0; bl_builtin_variant(i) != nullptr; i++) {
        bl_config config = {bl_builtin_variant(i)->name, .capacity = 500'000'000, .fpr = 1e-12};
        assert_refused(config, BL_IMPOSSIBLE, "floor of 2.7e-11");
    }
    assert_refused((bl_config){"cuckoo:fp_bits=16", 100'000, .bits_per_key = 8}, BL_IMPOSSIBLE,
                   "needs at least");
    assert_refused((bl_config){"fuse:fp_bits=4", 1000, .fpr = 0.01}, BL_IMPOSSIBLE, "any size");
}

static void test_sizes_pass_32_bits(void **) {
    const bl_info info = plan_filter((bl_config){"classic", UINT64_C(1) << 30, .fpr = 0.001});
    assert_near((double)info.bytes, 1.93e9, 0.005e9);
    for (size_t i = 0; bl_builtin_variant(i) != nullptr; i++) {
        const bl_info huge =
            plan_filter((bl_config){bl_builtin_variant(i)->name, 1'000'000'000'000});
        assert_in_range(huge.bytes, 0.8e12, 5e12);
        assert_true(huge.model_fpr <= 0.01);
    }
}

static void test_classic_takes_any_count_of_bits(void **) {
    for (uint64_t bits = 1; bits <= 130; bits++) {
        bl_filter *filter = create_filter((bl_config){"classic:k=3", .bits = bits});
        add_random(filter, bits, 2000);
        assert_int_equal(bl_bytes(filter), (bits + 7) / 8);
        for (uint64_t bit = 0; bit < bl_bytes(filter) * 8; bit++) {
            assert_int_equal((bl_table_bytes(filter)[bit / 8] >> (bit % 8)) & 1, bit < bits);
        }
        bl_free(filter);
    }
}

static void test_degenerate_sizes_work(void **) {
    static const bl_config SIZES[] = {{.capacity = 0},
                                      {.capacity = 1},
                                      {.capacity = 2},
                                      {.capacity = 3, .fpr = 0.99},
                                      {.capacity = 2, .bits_per_key = 8}};
    const uint64_t keys[] = {0, UINT64_MAX, 7};
    for (size_t i = 0; bl_builtin_variant(i) != nullptr; i++) {
        for (size_t s = 0; s < COUNT_OF(SIZES); s++) {
            bl_config config = SIZES[s];
            config.variant = bl_builtin_variant(i)->name;
            bl_filter *filter = nullptr;
            assert_ok(bl_build_u64(&config, keys, config.capacity, &filter));
            assert_int_equal(count_found(filter, keys, config.capacity), config.capacity);
            assert_in_range(bl_bytes(filter), 1, 256);
            assert_false(get_health(filter).overfull);
            bl_free(filter);
        }
    }
}

/* For random requests: the target is met, no smaller table meets it, and the inverse agrees. */
static void test_plans_are_least_and_invert(void **) {
    size_t variant_count = 0;
    while (bl_builtin_variant(variant_count) != nullptr) {
        variant_count++;
    }
    for (uint64_t trial = 0; trial < 20 * variant_count; trial++) {
        const bl_variant *variant = bl_builtin_variant(trial % variant_count);
        const double keys = exp2((double)scale_random_word(get_random_word(1, trial), 3000) / 100);
        const double fpr =
            exp2(-1 - ((double)scale_random_word(get_random_word(2, trial), 1500) / 100));
        const bl_info info = plan_filter((bl_config){variant->name, (uint64_t)keys, .fpr = fpr});
        assert_true(info.model_fpr <= fpr);
        if (variant->size != nullptr) {
            continue; /* it has its own rule, which may give more than the least memory */
        }

        bl_info smaller;
        bl_config config = {info.spec, (uint64_t)keys, .bits = info.shape.bits - 1};
        if (config.bits > 0 && bl_plan(&config, &smaller) == BL_OK) {
            assert_true(smaller.shape.fpr > fpr);
        }

        const bl_info most =
            plan_filter((bl_config){info.spec, .fpr = fpr, .bits = info.shape.bits});
        assert_true(most.shape.capacity >= (uint64_t)keys && most.shape.bits <= info.shape.bits);
        config = (bl_config){info.spec, most.shape.capacity + 1, .fpr = fpr};
        assert_true(plan_filter(config).shape.bits > info.shape.bits);
    }
}

static void test_parquet_sizes_are_powers_of_two(void **) {
    assert_int_equal(plan_filter((bl_config){.capacity = 1000, .format = BL_FORMAT_PARQUET}).bytes,
                     2048);
    assert_int_equal(plan_filter((bl_config){.bits = 16000, .format = BL_FORMAT_PARQUET}).bytes,
                     1024);
    assert_refused((bl_config){"classic", .format = BL_FORMAT_PARQUET}, BL_INVALID, "Parquet");
    assert_refused((bl_config){.seed = 1, .format = BL_FORMAT_PARQUET}, BL_INVALID, "seed 0");
}

static void test_parquet_plans_meet_their_target_and_the_readers_limit(void **) {
    const bl_info info =
        plan_filter((bl_config){.fpr = 0.01, .bits = 8'000'000, .format = BL_FORMAT_PARQUET});
    assert_int_equal(info.shape.bits, 1 << 22);
    assert_true(info.model_fpr <= 0.01 && info.model_fpr > 0.0099);
    assert_refused((bl_config){.capacity = 110'000'000, .format = BL_FORMAT_PARQUET}, BL_IMPOSSIBLE,
                   "128 MiB");
    assert_int_equal(plan_filter((bl_config){.capacity = 110'000'000,
                                             .bits = UINT64_C(1) << 31,
                                             .format = BL_FORMAT_PARQUET})
                         .bytes,
                     256 << 20);
}

static void test_bits_per_key_round_up_in_small_tables(void **) {
    for (size_t i = 0; bl_builtin_variant(i) != nullptr; i++) {
        const bl_variant *variant = bl_builtin_variant(i);
        const bl_info large =
            plan_filter((bl_config){variant->name, 1'000'000, .bits_per_key = 12});
        for (uint64_t keys = 1; keys < 2700; keys += 1 + (keys / 5)) {
            const bl_info info = plan_filter((bl_config){variant->name, keys, .bits_per_key = 12});
            /* A fingerprint has a whole number of bits, and small tables hold fewer keys per slot.
             */
            const bool has_minimum = variant->holds != nullptr || variant->size != nullptr;
            assert_true(has_minimum || (double)info.shape.bits >= 0.99 * 12 * (double)keys);
            if (has_minimum && info.model_fpr > 2.01 * large.shape.fpr) {
                fail_msg("%s for %zu keys has an FPR of %g", info.spec, (size_t)keys,
                         info.model_fpr);
            }
        }
    }
}

static void test_useless_filters_are_refused(void **) {
    assert_refused((bl_config){}, BL_INVALID, "capacity");
    assert_refused((bl_config){.fpr = 0.001}, BL_INVALID, "capacity");
    assert_refused((bl_config){.capacity = 100'000, .bits = 8000}, BL_IMPOSSIBLE, "FPR of 100");
    bl_free(create_filter((bl_config){"scalable"}));
    /* With a size alone, k must suit the keys that fit, and not a single key. */
    const bl_info info = plan_filter((bl_config){"classic", .bits = 9'592'955});
    assert_string_equal(info.spec, "classic:k=7");
    assert_near((double)info.shape.capacity, 1e6, 2);
}

static void test_default_parameters_give_way_to_a_far_smaller_layout(void **) {
    static const char *const SPECS[] = {"cuckoo:bucket=1", "cuckoo:bucket=2", "cuckoo:bucket=8",
                                        "fuse:arity=4", "blocked:block_bits=64"};
    for (size_t i = 0; i < COUNT_OF(SPECS); i++) {
        char name[16] = {};
        memcpy(name, SPECS[i], strcspn(SPECS[i], ":"));
        for (int exponent = 1; exponent <= 9; exponent++) {
            const double fpr = pow(10, -exponent);
            const bl_info by_default = plan_filter((bl_config){name, 1'000'000, fpr});
            const bl_info other = plan_filter((bl_config){SPECS[i], 1'000'000, fpr});
            assert_true((double)other.bytes >= 0.9 * (double)by_default.bytes);
        }
    }
    assert_string_equal(plan_filter((bl_config){"cuckoo", 1'000'000, 1e-9}).spec,
                        "cuckoo:fp_bits=32,bucket=2");
    assert_string_equal(plan_filter((bl_config){"cuckoo:bucket=4", 1'000'000, 1e-9}).spec,
                        "cuckoo:fp_bits=32,bucket=4");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_bad_specs_name_the_cause),
        cmocka_unit_test(test_given_parameters_stay),
        cmocka_unit_test(test_bad_numbers_name_the_field),
        cmocka_unit_test(test_impossible_requests_say_why),
        cmocka_unit_test(test_sizes_pass_32_bits),
        cmocka_unit_test(test_classic_takes_any_count_of_bits),
        cmocka_unit_test(test_degenerate_sizes_work),
        cmocka_unit_test(test_plans_are_least_and_invert),
        cmocka_unit_test(test_parquet_sizes_are_powers_of_two),
        cmocka_unit_test(test_parquet_plans_meet_their_target_and_the_readers_limit),
        cmocka_unit_test(test_bits_per_key_round_up_in_small_tables),
        cmocka_unit_test(test_useless_filters_are_refused),
        cmocka_unit_test(test_default_parameters_give_way_to_a_far_smaller_layout),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
