/* Bulk adds and threaded builds give the bytes of the plain calls. */
#include "tests/library/filters.h"

#include <bloomlab/variant.h>

/* The last quarter is copies of one key, which fill one partition again and again. */
static uint64_t *make_skewed_keys(size_t count) {
    uint64_t *keys = make_random_keys(1, count);
    for (size_t i = count - (count / 4); i < count; i++) {
        keys[i] = 7;
    }
    return keys;
}

static void check_bulk_add(bl_config config, bl_keys keys, bl_bulk_options options) {
    bl_filter *plain = create_filter(config);
    bl_filter *bulk = create_filter(config);
    assert_ok(bl_add_keys(plain, keys, nullptr));
    assert_ok(bl_add_bulk(bulk, keys, &options));
    assert_same_table(bulk, plain);
    bl_free(plain);
    bl_free(bulk);
}

static const char *const SPECS[] = {"classic",
                                    "blocked",
                                    "blocked:block_bits=64",
                                    "simd",
                                    "simd:k=5,word_bits=32,stride=1,blocks=2",
                                    "counting"};

static void test_threads_and_scratch_sizes_give_the_plain_bytes(void **) {
    constexpr size_t count = 200'003;
    static const bl_bulk_options OPTIONS[] = {{.threads = 2},
                                              {.threads = 3, .scratch_bytes = 600'000},
                                              {.threads = 2, .scratch_bytes = 1}};
    uint64_t *keys = make_skewed_keys(count);
    for (size_t i = 0; i < COUNT_OF(SPECS) * COUNT_OF(OPTIONS); i++) {
        check_bulk_add((bl_config){SPECS[i % COUNT_OF(SPECS)], count},
                       (bl_keys){BL_KEY_U64, keys, count}, OPTIONS[i / COUNT_OF(SPECS)]);
    }
    free(keys);
}

static void test_table_beyond_the_caches_gives_the_plain_bytes(void **) {
    constexpr size_t count = 900'001;
    uint64_t *keys = make_skewed_keys(count);
    FOR_EACH_ISA(isa) {
        check_bulk_add((bl_config){"classic:k=2", count, .bits = 420'000'001, .isa = isa},
                       (bl_keys){BL_KEY_HASH, keys, count}, (bl_bulk_options){});
        check_bulk_add((bl_config){"simd", count, .bits = 420'000'000, .isa = isa},
                       (bl_keys){BL_KEY_U64, keys, count}, (bl_bulk_options){});
    }
    free(keys);
}

static void test_threaded_builds_give_the_same_bytes(void **) {
    static const char *const STATIC_SPECS[] = {"fuse:arity=3", "fuse:arity=4", "ribbon"};
    constexpr size_t count = 1'100'000;
    uint64_t *keys = make_random_keys(2, count);
    for (size_t s = 0; s < COUNT_OF(STATIC_SPECS); s++) {
        bl_filter *serial = nullptr;
        bl_filter *parallel = nullptr;
        assert_ok(bl_build_u64(&(bl_config){STATIC_SPECS[s]}, keys, count, &serial));
        assert_ok(
            bl_build_u64(&(bl_config){STATIC_SPECS[s], .threads = 3}, keys, count, &parallel));
        assert_same_table(parallel, serial);
        assert_int_equal(count_found(parallel, keys, count), count);
        bl_free(serial);
        bl_free(parallel);
    }
    free(keys);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_threads_and_scratch_sizes_give_the_plain_bytes),
        cmocka_unit_test(test_table_beyond_the_caches_gives_the_plain_bytes),
        cmocka_unit_test(test_threaded_builds_give_the_same_bytes),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
