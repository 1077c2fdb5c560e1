/* Every path to a hash gives what the xxHash library gives. */
#include "tests/library/filters.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

static const uint64_t SEEDS[] = {0, 1, 0xFFFF'FFFF, 0x0123'4567'89AB'CDEF, UINT64_MAX};

static void test_integers_hash_as_their_bytes(void **) {
    constexpr size_t count = 1003;
    uint64_t *keys = make_random_keys(1, count);
    keys[0] = 0;
    keys[1] = UINT64_MAX;
    FOR_EACH_ISA(isa) {
        for (size_t s = 0; s < COUNT_OF(SEEDS); s++) {
            bl_filter *filter =
                create_filter((bl_config){.capacity = 1, .seed = SEEDS[s], .isa = isa});
            uint64_t hashes[count];
            bl_hash_keys(filter, (bl_keys){BL_KEY_U64, keys, count}, hashes);
            for (size_t i = 0; i < count; i++) {
                assert_int_equal(hashes[i], XXH3_64bits_withSeed(&keys[i], 8, SEEDS[s]));
            }
            bl_free(filter);
        }
    }
    free(keys);
}

/* Each key is a heap block of its own, so that the sanitizer sees a read past either end. */
static void check_strings(const bl_filter *filter, uint64_t seed, size_t shortest, size_t longest) {
    constexpr size_t count = 700;
    bl_key keys[count];
    uint64_t hashes[count];
    for (size_t i = 0; i < count; i++) {
        size_t length = shortest + scale_random_word(get_random_word(2, i), longest - shortest + 1);
        uint8_t *bytes = length > 0 ? malloc(length) : nullptr;
        for (size_t j = 0; j < length; j++) {
            bytes[j] = (uint8_t)get_random_word(i, j);
        }
        keys[i] = (bl_key){bytes, length};
    }
    bl_hash_keys(filter, (bl_keys){BL_KEY_BYTES, keys, count}, hashes);
    for (size_t i = 0; i < count; i++) {
        const uint64_t expected = XXH3_64bits_withSeed(keys[i].data, keys[i].length, seed);
        assert_int_equal(hashes[i], expected);
        assert_int_equal(bl_hash(filter, keys[i].data, keys[i].length), expected);
        free((void *)keys[i].data);
    }
}

static void test_strings_of_any_mix_of_lengths(void **) {
    static const size_t RANGES[][2] = {{0, 20}, {30, 100}, {32, 32}, {0, 300}, {200, 2000}};
    FOR_EACH_ISA(isa) {
        for (size_t s = 0; s < COUNT_OF(SEEDS); s++) {
            bl_filter *filter =
                create_filter((bl_config){.capacity = 1, .seed = SEEDS[s], .isa = isa});
            for (size_t r = 0; r < COUNT_OF(RANGES); r++) {
                check_strings(filter, SEEDS[s], RANGES[r][0], RANGES[r][1]);
            }
            bl_free(filter);
        }
    }
}

static void test_keys_address_does_not_matter(void **) {
    alignas(8) uint8_t text[80];
    for (size_t i = 0; i < sizeof text; i++) {
        text[i] = (uint8_t)get_random_word(3, i);
    }
    FOR_EACH_ISA(isa) {
        bl_filter *filter = create_filter((bl_config){.capacity = 1, .seed = 1, .isa = isa});
        for (size_t offset = 1; offset < 8; offset++) {
            bl_key keys[66];
            uint64_t hashes[COUNT_OF(keys)];
            for (size_t length = 0; length < COUNT_OF(keys); length++) {
                keys[length] = (bl_key){text + offset, length};
            }
            bl_hash_keys(filter, (bl_keys){BL_KEY_BYTES, keys, COUNT_OF(keys)}, hashes);
            for (size_t length = 0; length < COUNT_OF(keys); length++) {
                alignas(8) uint8_t aligned[sizeof text] = {};
                memcpy(aligned, text + offset, length);
                assert_int_equal(hashes[length], XXH3_64bits_withSeed(aligned, length, 1));
                assert_int_equal(bl_hash(filter, text + offset, length), hashes[length]);
            }
        }
        bl_free(filter);
    }
}

static void test_parquet_filters_use_xxh64(void **) {
    bl_filter *filter = create_filter((bl_config){.capacity = 100, .format = BL_FORMAT_PARQUET});
    const uint64_t key = 42;
    assert_int_equal(bl_hash(filter, "hello", 5), XXH64("hello", 5, 0));
    assert_ok(bl_add_u64(filter, key));
    assert_true(bl_contains_hash(filter, XXH64(&key, sizeof key, 0)));
    assert_ok(bl_concurrent_add(filter, "hello", 5));
    assert_true(bl_contains_hash(filter, XXH64("hello", 5, 0)));
    assert_true(bl_concurrent_contains_u64(filter, key));
    bl_free(filter);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_integers_hash_as_their_bytes),
        cmocka_unit_test(test_strings_of_any_mix_of_lengths),
        cmocka_unit_test(test_keys_address_does_not_matter),
        cmocka_unit_test(test_parquet_filters_use_xxh64),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
