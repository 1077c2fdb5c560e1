/* The models against values worked out apart from them. */
#include "tests/library/filters.h"

static double get_model_fpr(const char *spec, uint64_t bits, uint64_t keys) {
    const bl_info info = plan_filter((bl_config){.variant = spec, .capacity = 1, .bits = bits});
    return bl_model_fpr(&info, keys);
}

/* Follows the distribution of set bits, probe by probe. */
static double enumerate_fpr(size_t bits, size_t keys, size_t probes) {
    double *chance = calloc(bits + 1, sizeof *chance);
    chance[0] = 1;
    for (size_t probe = 0; probe < keys * probes; probe++) {
        for (size_t set = bits; set > 0; set--) {
            chance[set] =
                ((chance[set] * (double)set) + (chance[set - 1] * (double)(bits - set + 1))) /
                (double)bits;
        }
        chance[0] = 0;
    }
    double sum = 0;
    for (size_t set = 1; set <= bits; set++) {
        sum += chance[set] * pow((double)set / (double)bits, (double)probes);
    }
    free(chance);
    return sum;
}

static void test_classic_equals_enumeration(void **) {
    static const size_t CASES[][3] = {
        {1, 1, 1},      {2, 1, 5},      {32, 8, 3},     {34, 1, 24},     {100, 2, 64},
        {1024, 20, 16}, {1200, 128, 7}, {1200, 129, 7}, {4000, 130, 20}, {300, 400, 2}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        char spec[32];
        snprintf(spec, sizeof spec, "classic:k=%zu", CASES[i][2]);
        const double expected = enumerate_fpr(CASES[i][0], CASES[i][1], CASES[i][2]);
        assert_near(get_model_fpr(spec, CASES[i][0], CASES[i][1]), expected, expected * 1e-3);
    }
}

static void test_reference_rates(void **) {
    constexpr uint64_t n = 51'200'000;
    assert_near(get_model_fpr("classic:k=7", 9'585'059, 1'000'000), 0.010039, 5e-7);
    assert_near(get_model_fpr("classic:k=7", 9'585'059, 2'000'000), 0.157, 5e-4);
    assert_near(get_model_fpr("classic:k=3", 32, 8), 0.15574, 5e-6);
    assert_near(get_model_fpr("blocked:k=6", 10 * n, n), 0.009665, 5e-7);
    assert_near(get_model_fpr("blocked:k=9", 16 * n, n), 0.000844, 5e-7);
    assert_near(get_model_fpr("blocked:k=11", 20 * n, n), 0.000198, 5e-7);
    assert_near(get_model_fpr("blocked:k=5,block_bits=64", 12 * n, n), 0.01035, 5e-6);
    assert_near(get_model_fpr("simd:k=8,word_bits=32", 21 * n / 2, n), 0.01013, 5e-6);
}

static void test_reference_sizes(void **) {
    static const double TARGETS[] = {1e-2, 1e-3, 1e-4};
    static const struct {
        const char *spec;
        double bits[3];
        double k[3];
    } TABLE[] = {{"classic", {9.59, 14.38, 19.17}, {7, 10, 13}},
                 {"counting", {38.37, 57.51, 76.69}, {7, 10, 13}},
                 {"blocked", {9.92, 15.55, 22.03}, {6, 9, 12}},
                 {"blocked:block_bits=64", {12.14, 24.00, 45.48}, {5, 7, 9}},
                 {"simd:k=8,word_bits=32", {10.53, 16.89, 26.34}, {8, 8, 8}},
                 {"simd:word_bits=64", {10.10, 15.72, 23.61}, {8, 8, 8}},
                 {"simd:k=16", {12.46, 17.24, 23.01}, {16, 16, 16}},
                 {"simd", {10.53, 16.89, 23.01}, {8, 8, 16}}};
    for (size_t i = 0; i < COUNT_OF(TABLE); i++) {
        for (size_t t = 0; t < COUNT_OF(TARGETS); t++) {
            const bl_info info = plan_filter(
                (bl_config){.variant = TABLE[i].spec, .capacity = 10'000'000, .fpr = TARGETS[t]});
            assert_near((double)info.bytes * 8 / 1e7, TABLE[i].bits[t], 0.006);
            assert_near(info.shape.params[0], TABLE[i].k[t], 0);
        }
    }
}

static void test_blocks_want_fewer_probes_than_classic(void **) {
    bl_config config = {.variant = "blocked", .capacity = 1'000'000, .bits_per_key = 20};
    assert_string_equal(plan_filter(config).spec, "blocked:k=11,block_bits=512");
    config.variant = "classic";
    assert_string_equal(plan_filter(config).spec, "classic:k=14");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_classic_equals_enumeration),
        cmocka_unit_test(test_reference_rates),
        cmocka_unit_test(test_reference_sizes),
        cmocka_unit_test(test_blocks_want_fewer_probes_than_classic),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
