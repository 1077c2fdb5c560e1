/* Reused plans, bare tables, one key against many filters, and the caller's allocator. */
#include "tests/library/filters.h"

#include <bloomlab/inline.h>
#include <bloomlab/variant.h>

static size_t live_block_count;

static void *allocate_counted(size_t bytes) {
    live_block_count++;
    return malloc(bytes);
}

static void release_counted(void *memory) {
    live_block_count--;
    free(memory);
}

static void test_filter_from_a_plan_equals_one_from_its_config(void **) {
    for (size_t i = 0; bl_builtin_variant(i) != nullptr; i++) {
        const bl_config config = {bl_builtin_variant(i)->name, 300, .seed = 5};
        const bl_info plan = plan_filter(config);
        bl_filter *from_plan = nullptr;
        assert_int_equal(bl_create_from_plan(&plan, &from_plan),
                         plan.can_add ? BL_OK : BL_UNSUPPORTED);
        if (plan.can_add) {
            bl_filter *from_config = create_filter(config);
            add_random(from_plan, 1, 300);
            add_random(from_config, 1, 300);
            assert_near(count_false_positives(from_plan, 1, 20'000),
                        count_false_positives(from_config, 1, 20'000), 0);
            assert_int_equal(bl_bytes(from_plan), plan.bytes);
            bl_free(from_config);
        }
        bl_free(from_plan);
    }
}

/* The block has no spare byte, so that the sanitizer sees any access past the documented size. */
static void check_bare_table(const bl_filter *built, const uint64_t *keys, size_t count) {
    bl_info plan;
    bl_filter *filter = nullptr;
    bl_describe(built, &plan);
    const size_t bytes = (plan.bytes + 7) / 8 * 8;
    uint8_t *table = calloc(bytes, 1);
    assert_int_equal(bl_open_table(&plan, table, bytes - 1, &filter), BL_INVALID);
    assert_int_equal(bl_open_table(&plan, table + 1, bytes, &filter), BL_INVALID);
    if (plan.can_add) {
        assert_ok(bl_open_table(&plan, table, bytes, &filter));
        assert_ok(bl_add_many_u64(filter, keys, count, nullptr));
        bl_free(filter);
    } else {
        memcpy(table, bl_table_bytes(built), plan.bytes);
    }
    assert_ok(bl_view_table(&plan, table, bytes, &filter));
    assert_ptr_equal(bl_table_bytes(filter), table);
    assert_same_table(filter, built);
    assert_int_equal(count_found(filter, keys, count), count);
    assert_near(count_false_positives(filter, 2, 5000),
                count_false_positives((bl_filter *)built, 2, 5000), 0);
    assert_int_equal(bl_add_u64(filter, 1), BL_READ_ONLY);
    bl_free(filter);
    free(table);
}

static void test_filter_works_on_a_bare_table(void **) {
    uint64_t *keys = make_random_keys(2, 333);
    for (size_t i = 0; bl_builtin_variant(i) != nullptr; i++) {
        for (size_t count = 1; count <= 333; count += 83) {
            bl_filter *built = nullptr;
            assert_ok(bl_build_u64(&(bl_config){bl_builtin_variant(i)->name, .seed = 9}, keys,
                                   count, &built));
            if (bl_table_bytes(built) != nullptr) {
                check_bare_table(built, keys, count);
            }
            bl_free(built);
        }
    }
    free(keys);
}

static void test_many_filters_answer_as_each_does_alone(void **) {
    constexpr size_t filter_count = 150;
    bl_filter *filters[filter_count];
    uint64_t *keys = make_random_keys(3, filter_count + 40);
    for (size_t i = 0, variant = 0; i < filter_count; i++, variant++) {
        variant = bl_builtin_variant(variant) != nullptr ? variant : 0;
        const bl_config config = i % 10 == 3 ? (bl_config){.format = BL_FORMAT_PARQUET}
                                             : (bl_config){bl_builtin_variant(variant)->name,
                                                           .fpr = 0.2, .seed = i / 7 % 2};
        assert_ok(bl_build_u64(&config, keys + i, 40, &filters[i]));
    }
    for (size_t key = 0; key < filter_count + 40; key++) {
        uint8_t found[filter_count];
        bl_contains_in_filters((const bl_filter *const *)filters, filter_count, &keys[key], 8,
                               found);
        for (size_t i = 0; i < filter_count; i++) {
            assert_int_equal(found[i], key - i < 40 || bl_contains_u64(filters[i], keys[key]));
        }
    }
    for (size_t i = 0; i < filter_count; i++) {
        bl_free(filters[i]);
    }
    free(keys);
}

static void test_memory_comes_from_the_callers_allocator(void **) {
    bl_filter *filter = create_filter((bl_config){.capacity = 10'000'000});
    assert_int_equal(live_block_count, 2);
    assert_int_equal(bl_get_allocated_bytes(), bl_bytes(filter));
    assert_int_equal((uintptr_t)bl_table_bytes(filter) % 64, 0);
    bl_free(filter);
    assert_int_equal(live_block_count + bl_get_allocated_bytes(), 0);
}

static void test_inline_view_answers_as_the_library_does(void **) {
    FOR_EACH_ISA(isa) {
        bl_filter *filter = create_filter(
            (bl_config){"simd:k=8,word_bits=32", 1000, 0.2, .seed = 0x1234'5678'9abc, .isa = isa});
        bl_simd_view view;
        uint64_t *keys = make_random_keys(4, 5000);
        uint8_t found[5000];
        assert_ok(bl_get_simd_view(filter, &view));
        add_random(filter, 4, 1000);
        bl_contains_many_u64(filter, keys, 5000, found);
        for (size_t i = 0; i < 5000; i++) {
            assert_int_equal(bl_simd_contains_u64(&view, keys[i]), found[i]);
            assert_int_equal(bl_simd_contains_hash(&view, bl_hash(filter, &keys[i], 8)), found[i]);
        }
        bl_free(filter);
        free(keys);
    }
    static const bl_config OTHERS[] = {{"blocked", 10},
                                       {"simd:k=8,word_bits=32,stride=1", 10},
                                       {.capacity = 10, .format = BL_FORMAT_PARQUET}};
    for (size_t i = 0; i < COUNT_OF(OTHERS); i++) {
        bl_filter *filter = create_filter(OTHERS[i]);
        assert_int_equal(bl_get_simd_view(filter, &(bl_simd_view){}), BL_UNSUPPORTED);
        bl_free(filter);
    }
}

/* The sanitizers judge the accesses. Dense and sparse bytes reach different paths. */
static void check_garbage_table(const char *spec, bl_isa isa, uint64_t seed, const uint64_t *keys) {
    constexpr size_t count = 200;
    const bl_info plan = plan_filter((bl_config){spec, 2500, .isa = isa});
    const size_t words = (plan.bytes + 7) / 8;
    uint64_t *table = malloc(words * 8);
    for (size_t i = 0; i < words; i++) {
        const uint64_t word = get_random_word(seed, i);
        const uint64_t other = get_random_word(~seed, i);
        const uint64_t choices[] = {word, word | other, word & (other | (other >> 1)), UINT64_MAX};
        table[i] = choices[seed % COUNT_OF(choices)];
    }
    bl_filter *filter = nullptr;
    uint8_t found[count];
    assert_ok(bl_open_table(&plan, table, words * 8, &filter));
    bl_contains_many_u64(filter, keys, count, found);
    for (size_t i = 0; i < count; i++) {
        assert_int_equal(found[i], bl_contains_u64(filter, keys[i]));
    }
    for (size_t i = 0; i < count; i++) {
        (void)bl_add_u64(filter, keys[i]);
        (void)bl_remove_u64(filter, keys[count - 1 - i]);
    }
    (void)bl_add_many_u64(filter, keys, count, nullptr);
    assert_true(get_health(filter).fpr <= 1);
    bl_free(filter);
    free(table);
}

static void test_any_bytes_keep_every_kernel_in_bounds(void **) {
    static const char *const SPECS[] = {"classic",
                                        "blocked",
                                        "simd:k=5,word_bits=32,stride=1",
                                        "simd:k=5,word_bits=64,blocks=3",
                                        "counting",
                                        "cuckoo",
                                        "cuckoo:semi_sorted=1",
                                        "cuckoo:fp_bits=31,semi_sorted=1",
                                        "quotient:fp_bits=8",
                                        "quotient:fp_bits=16",
                                        "fuse:fp_bits=16",
                                        "ribbon",
                                        "ribbon:fp_bits=16.5",
                                        "window"};
    uint64_t *keys = make_random_keys(5, 200);
    FOR_EACH_ISA(isa) {
        for (size_t i = 0; i < 4 * COUNT_OF(SPECS); i++) {
            check_garbage_table(SPECS[i / 4], isa, i, keys);
        }
    }
    free(keys);
}

int main(void) {
    bl_set_allocator(allocate_counted, release_counted);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_filter_from_a_plan_equals_one_from_its_config),
        cmocka_unit_test(test_filter_works_on_a_bare_table),
        cmocka_unit_test(test_many_filters_answer_as_each_does_alone),
        cmocka_unit_test(test_memory_comes_from_the_callers_allocator),
        cmocka_unit_test(test_inline_view_answers_as_the_library_does),
        cmocka_unit_test(test_any_bytes_keep_every_kernel_in_bounds),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
