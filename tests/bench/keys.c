#include "harness/workload/keys.h"
#include "tests/support/unit.h"

#include <bloomlab/variant.h>

static void free_bytes(gpointer bytes) {
    g_bytes_unref(bytes);
}

static void keys_are_distinct(void **) {
    const key_range ranges[] = {
        {0, 20'000}, {UINT64_C(1) << 32, 5000}, {GENERATED_KEYS - 5000, 5000}};
    for (key_kind kind = 0; kind < KEYS_FILE; kind++) {
        key_source source = make_key_source(kind, 7);
        g_autoptr(GHashTable) seen =
            g_hash_table_new_full(g_bytes_hash, g_bytes_equal, free_bytes, nullptr);
        g_auto(key_buffer) buffer = {};
        for (size_t r = 0; r < G_N_ELEMENTS(ranges); r++) {
            bl_keys keys = generate_key_range(&buffer, &source, ranges[r]);
            for (size_t i = 0; i < keys.count; i++) {
                bl_key key = bl_key_at(keys, i);
                assert_true(g_hash_table_add(seen, g_bytes_new(key.data, key.length)));
            }
        }
        assert_int_equal(g_hash_table_size(seen), 30'000);
    }
}

static void index_always_gives_the_same_key(void **) {
    for (key_kind kind = 0; kind < KEYS_FILE; kind++) {
        key_source source = make_key_source(kind, 1);
        g_auto(key_buffer) first = {};
        g_auto(key_buffer) second = {};
        bl_key in_range = bl_key_at(generate_key_range(&first, &source, (key_range){990, 20}), 13);
        bl_key picked =
            bl_key_at(generate_indexed_keys(&second, &source, (uint64_t[]){5, 1003}, 2), 1);
        assert_int_equal(in_range.length, picked.length);
        assert_memory_equal(in_range.data, picked.data, picked.length);
    }
}

static void expect_lengths(key_kind kind, size_t expected_min, size_t expected_max) {
    key_source source = make_key_source(kind, 0);
    g_auto(key_buffer) buffer = {};
    bl_keys keys = generate_key_range(&buffer, &source, (key_range){0, 10'000});
    size_t min_length = SIZE_MAX;
    size_t max_length = 0;
    for (size_t i = 0; i < keys.count; i++) {
        min_length = MIN(min_length, bl_key_at(keys, i).length);
        max_length = MAX(max_length, bl_key_at(keys, i).length);
    }
    assert_int_equal(min_length, expected_min);
    assert_int_equal(max_length, expected_max);
}

static void strings_have_their_stated_lengths(void **) {
    expect_lengths(KEYS_WORDS, 6, 14);
    expect_lengths(KEYS_URLS, 30, 100);
    expect_lengths(KEYS_DIGESTS, 32, 32);
    expect_lengths(KEYS_DECIMAL, 1, 4);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keys_are_distinct),
        cmocka_unit_test(index_always_gives_the_same_key),
        cmocka_unit_test(strings_have_their_stated_lengths),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
