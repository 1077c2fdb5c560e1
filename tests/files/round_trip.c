#include "tests/files/checksums.h"
#include "tests/files/samples.h"
#include "tests/files/scratch.h"

constexpr size_t PROBES = 2000;

/* Frees the copy. */
static void check_copy(const bl_filter *original, size_t count, bl_filter *copy, bool read_only) {
    assert_same_image(original, copy);
    for (uint64_t key = 0; key < count + PROBES; key++) {
        assert_int_equal(bl_contains_u64(copy, key), key < count || bl_contains_u64(original, key));
    }
    bl_info info;
    bl_describe(original, &info);
    if (info.can_add) {
        assert_int_equal(bl_add_u64(copy, UINT64_MAX), read_only ? BL_READ_ONLY : BL_OK);
        assert_true(read_only || bl_contains_u64(copy, UINT64_MAX));
        assert_int_equal(bl_clear(copy), read_only ? BL_READ_ONLY : BL_OK);
    }
    bl_free(copy);
}

static void check_every_route(const char *spec, size_t count) {
    bl_filter *original = build_sample(spec, count);
    image saved = save_image(original);
    assert_int_equal(bl_save(original, "filter"), BL_OK);

    bl_filter *copy;
    assert_int_equal(bl_load_memory(saved.data, saved.bytes, &copy), BL_OK);
    check_copy(original, count, copy, false);
    assert_int_equal(load_as_stream(saved, &copy), BL_OK);
    check_copy(original, count, copy, false);
    assert_int_equal(bl_load("filter", &copy), BL_OK);
    check_copy(original, count, copy, false);
    assert_int_equal(bl_view_memory(saved.data, saved.bytes, &copy), BL_OK);
    check_copy(original, count, copy, true);
    assert_int_equal(bl_map("filter", &copy), BL_OK);
    check_copy(original, count, copy, true);
    free(saved.data);
    bl_free(original);
}

static void test_every_variant_survives_every_route(void **) {
    static const size_t counts[] = {0, 1, 2, 20'011};
    for (size_t spec = 0; spec < SAMPLE_SPECS; spec++) {
        for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) {
            check_every_route(sample_specs[spec], counts[i]);
        }
    }
}

static void test_loaded_chain_grows_as_the_original_does(void **) {
    bl_filter *original = build_sample("scalable", 500);
    image saved = save_image(original);
    bl_filter *copy;
    assert_int_equal(bl_load_memory(saved.data, saved.bytes, &copy), BL_OK);
    size_t bytes_before = bl_bytes(copy);
    for (uint64_t key = 500; key < 20'000; key++) {
        assert_int_equal(bl_add_u64(original, key), BL_OK);
        assert_int_equal(bl_add_u64(copy, key), BL_OK);
    }
    assert_true(bl_bytes(copy) > 10 * bytes_before);
    assert_same_image(original, copy);
    free(saved.data);
    bl_free(copy);
    bl_free(original);
}

static void test_stream_holds_several_filters(void **) {
    FILE *stream = tmpfile();
    assert_non_null(stream);
    bl_filter *filters[SAMPLE_SPECS];
    for (size_t i = 0; i < SAMPLE_SPECS; i++) {
        filters[i] = build_sample(sample_specs[i], 100);
        assert_int_equal(bl_save_stream(filters[i], stream), BL_OK);
    }
    assert_int_equal(fseek(stream, 0, SEEK_SET), 0);
    for (size_t i = 0; i < SAMPLE_SPECS; i++) {
        bl_filter *copy;
        assert_int_equal(bl_load_stream(stream, &copy), BL_OK);
        check_copy(filters[i], 100, copy, false);
        bl_free(filters[i]);
    }
    assert_int_equal(getc(stream), EOF);
    assert_int_equal(fclose(stream), 0);
}

static void test_ranges_are_those_of_the_stream(void **) {
    constexpr size_t range_bytes = 13;
    for (size_t i = 0; i < SAMPLE_SPECS; i++) {
        bl_filter *filter = build_sample(sample_specs[i], 200);
        char *file = nullptr;
        size_t file_bytes = 0;
        FILE *stream = open_memstream(&file, &file_bytes);
        assert_int_equal(bl_save_stream(filter, stream), BL_OK);
        assert_int_equal(fclose(stream), 0);
        uint8_t range[range_bytes];
        for (size_t offset = 0; offset + range_bytes <= file_bytes; offset++) {
            assert_int_equal(bl_save_range(filter, offset, range, range_bytes), BL_OK);
            assert_memory_equal(range, file + offset, range_bytes);
        }
        assert_int_equal(bl_save_range(filter, file_bytes - 1, range, 2), BL_INVALID);
        assert_int_equal(bl_save_range(filter, SIZE_MAX, range, 2), BL_INVALID);
        free(file);
        bl_free(filter);
    }
}

static void test_view_is_no_copy_and_must_be_aligned(void **) {
    bl_filter *original = build_sample("simd", 100);
    image saved = save_image(original);
    bl_filter *copy;
    assert_int_equal(bl_view_memory(saved.data, saved.bytes, &copy), BL_OK);
    assert_ptr_equal(bl_table_bytes(copy), saved.data + AT_FIRST_TABLE);
    bl_free(copy);

    image shifted = new_image(saved.bytes + 1);
    assert_int_equal(bl_save_memory(original, shifted.data + 1, saved.bytes - 1), BL_INVALID);
    assert_int_equal(bl_save_memory(original, shifted.data + 1, saved.bytes), BL_OK);
    assert_int_equal(bl_view_memory(shifted.data + 1, saved.bytes, &copy), BL_INVALID);
    assert_cause("aligned");
    assert_int_equal(bl_load_memory(shifted.data + 1, saved.bytes, &copy), BL_OK);
    check_copy(original, 100, copy, false);
    free(shifted.data);
    free(saved.data);
    bl_free(original);
}

static void test_map_outlives_a_save_over_its_file(void **) {
    bl_filter *first = build_sample("simd", 10'000);
    bl_filter *second = build_sample("classic", 1);
    bl_filter *mapped;
    assert_int_equal(bl_save(first, "filter"), BL_OK);
    assert_int_equal(bl_map("filter", &mapped), BL_OK);
    assert_int_equal(bl_save(second, "filter"), BL_OK);
    check_copy(first, 10'000, mapped, true);
    bl_free(second);
    bl_free(first);
}

static void assert_saved_with(const bl_filter *filter, uint8_t version, bl_key_encoding encoding) {
    image saved = save_image(filter);
    bl_filter *loaded;
    bl_info info;
    assert_int_equal(saved.data[AT_VERSION], version);
    assert_int_equal(bl_load_memory(saved.data, saved.bytes, &loaded), BL_OK);
    bl_describe(loaded, &info);
    assert_int_equal(info.key_encoding, encoding);
    bl_free(loaded);
    free(saved.data);
}

static void test_key_encoding_is_kept_and_needs_version_2(void **) {
    static const char *const specs[] = {"simd", "scalable"};
    for (size_t i = 0; i < 2; i++) {
        bl_filter *filter;
        assert_int_equal(bl_create(&(bl_config){specs[i], 10}, &filter), BL_OK);
        assert_saved_with(filter, 1, BL_ENCODING_UNRECORDED);
        assert_int_equal(bl_set_key_encoding(filter, BL_ENCODING_HEX), BL_OK);
        assert_int_equal(bl_set_key_encoding(filter, BL_ENCODING_I32), BL_MISMATCH);
        assert_cause("hex and i32");
        assert_saved_with(filter, 2, BL_ENCODING_HEX);
        bl_free(filter);
        filter = build_sample(specs[i], 10);
        assert_saved_with(filter, 2, BL_ENCODING_U64);
        bl_free(filter);
    }
}

static void test_merge_refuses_conflicting_key_encodings(void **) {
    bl_filter *filters[3];
    for (bl_key_encoding encoding = 0; encoding < 3; encoding++) {
        assert_int_equal(
            bl_create(&(bl_config){.capacity = 10, .key_encoding = encoding}, &filters[encoding]),
            BL_OK);
    }
    assert_int_equal(bl_merge(filters[1], filters[2]), BL_MISMATCH);
    assert_int_equal(bl_merge(filters[1], filters[0]), BL_OK);
    assert_int_equal(bl_merge(filters[0], filters[2]), BL_OK);
    assert_saved_with(filters[0], 2, BL_ENCODING_LOWERCASE);
    for (size_t i = 0; i < 3; i++) {
        bl_free(filters[i]);
    }
}

int main() {
    const struct CMUnitTest tests[] = {
        scratch_test(test_every_variant_survives_every_route),
        cmocka_unit_test(test_loaded_chain_grows_as_the_original_does),
        cmocka_unit_test(test_stream_holds_several_filters),
        cmocka_unit_test(test_ranges_are_those_of_the_stream),
        cmocka_unit_test(test_view_is_no_copy_and_must_be_aligned),
        scratch_test(test_map_outlives_a_save_over_its_file),
        cmocka_unit_test(test_key_encoding_is_kept_and_needs_version_2),
        cmocka_unit_test(test_merge_refuses_conflicting_key_encodings),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
