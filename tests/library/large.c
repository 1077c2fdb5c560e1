/* The tests that take minutes or gigabytes. */
#include "tests/library/churn.h"

static void test_every_small_capacity_holds_for_many_seeds(void **) {
    for (uint64_t n = 1; n <= 2000; n++) {
        for (uint64_t seed = 0; seed < 100; seed++) {
            assert_holds_through_churn(TWO_CHOICE_SPECS[seed % COUNT_OF(TWO_CHOICE_SPECS)], n,
                                       get_random_word(n, seed), seed < 8 || n < 200 ? 20 * n : 0);
        }
    }
}

static void test_large_tables_hold_through_churn(void **) {
    for (size_t s = 0; s < COUNT_OF(TWO_CHOICE_SPECS); s++) {
        assert_holds_through_churn(TWO_CHOICE_SPECS[s], 10'000'000, s, 50'000'000);
    }
}

static void test_rates_hold_at_half_a_billion_keys(void **) {
    static const char *const SPECS[] = {"classic",
                                        "blocked",
                                        "blocked:block_bits=64",
                                        "simd:k=8,word_bits=32",
                                        "simd:word_bits=64",
                                        "simd:k=16",
                                        "counting",
                                        "cuckoo",
                                        "fuse",
                                        "cuckoo:semi_sorted=1",
                                        "quotient",
                                        "ribbon",
                                        "window"};
    for (size_t s = 0; s < COUNT_OF(SPECS); s++) {
        assert_on_model((bl_config){SPECS[s], 500'000'000, .bits_per_key = 12}, 1, 50'000'000);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_every_small_capacity_holds_for_many_seeds),
        cmocka_unit_test(test_large_tables_hold_through_churn),
        cmocka_unit_test(test_rates_hold_at_half_a_billion_keys),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
