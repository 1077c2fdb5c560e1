#include "tests/files/checksums.h"
#include "tests/files/samples.h"

static void assert_refused(image bad, bl_status expected, const char *cause) {
    bl_filter *filter;
    assert_int_equal(bl_load_memory(bad.data, bad.bytes, &filter), expected);
    assert_null(filter);
    assert_cause(cause);
    assert_int_equal(bl_view_memory(bad.data, bad.bytes, &filter), expected);
    assert_null(filter);
    assert_cause(cause);
    assert_int_equal(load_as_stream(bad, &filter), expected);
    assert_null(filter);
    assert_cause(cause);
}

static image make_sample_image(const char *spec) {
    bl_filter *filter = build_sample(spec, 30);
    image saved = save_image(filter);
    bl_free(filter);
    return saved;
}

static void test_cut_at_any_length_is_refused(void **) {
    for (size_t spec = 0; spec < SAMPLE_SPECS; spec++) {
        image saved = make_sample_image(sample_specs[spec]);
        for (size_t length = 0; length < saved.bytes; length++) {
            image cut = new_image(length);
            memcpy(cut.data, saved.data, length);
            assert_refused(cut, BL_DAMAGED, length == 0 ? "empty" : "cut short");
            free(cut.data);
        }
        free(saved.data);
    }
}

static void test_flip_of_any_bit_is_refused(void **) {
    for (size_t spec = 0; spec < SAMPLE_SPECS; spec++) {
        image saved = make_sample_image(sample_specs[spec]);
        for (size_t bit = 0; bit < 8 * saved.bytes; bit++) {
            saved.data[bit / 8] ^= (uint8_t)(1 << (bit % 8));
            assert_refused(saved, BL_DAMAGED, bit / 8 < AT_VERSION ? "not a filter" : "checksum");
            saved.data[bit / 8] ^= (uint8_t)(1 << (bit % 8));
        }
        free(saved.data);
    }
}

static void test_bytes_after_the_end_are_refused(void **) {
    image saved = make_sample_image("simd");
    image longer = new_image(saved.bytes + 1);
    memcpy(longer.data, saved.data, saved.bytes);
    longer.data[saved.bytes] = '\n';
    bl_filter *filter;
    assert_int_equal(bl_load_memory(longer.data, longer.bytes, &filter), BL_DAMAGED);
    assert_cause("more follows");
    assert_int_equal(bl_view_memory(longer.data, longer.bytes, &filter), BL_DAMAGED);
    free(longer.data);
    free(saved.data);
}

static void check_forgery(const char *spec, size_t at, const void *value, size_t bytes,
                          bl_status expected, const char *cause) {
    image saved = make_sample_image(spec);
    memcpy(saved.data + at, value, bytes);
    fix_checksums(saved.data, saved.bytes);
    assert_refused(saved, expected, cause);
    free(saved.data);
}

static void test_newer_version_is_named(void **) {
    check_forgery("simd", AT_VERSION, &(uint32_t){3}, 4, BL_NEWER_FORMAT, "version 3");
}

/* A loader that believed these would fail for want of memory instead, or crash. */
static void test_huge_numbers_under_a_valid_checksum_are_refused(void **) {
    static const uint64_t huge[] = {UINT64_C(1) << 46, UINT64_C(1) << 63, UINT64_MAX - 63,
                                    UINT64_MAX};
    for (size_t spec = 0; spec < SAMPLE_SPECS; spec++) {
        const char *name = sample_specs[spec];
        size_t record = strcmp(name, "scalable") == 0 ? AT_LAST_STAGE_KEYS + 8 - AT_SPEC : 0;
        for (size_t i = 0; i < sizeof huge / sizeof *huge; i++) {
            check_forgery(name, AT_FILE_BYTES, &huge[i], 8, BL_DAMAGED, "cut short");
            check_forgery(name, record + AT_BITS, &huge[i], 8, BL_DAMAGED, "damaged");
            check_forgery(name, record + AT_TABLE_BYTES, &huge[i], 8, BL_DAMAGED, "damaged");
            check_forgery(name, AT_CAPACITY, &huge[i], 8, BL_DAMAGED, "damaged");
        }
        check_forgery(name, AT_STAGE_COUNT, &(uint32_t){UINT32_MAX}, 4, BL_DAMAGED, "damaged");
    }
}

static void test_impossible_settings_under_a_valid_checksum_are_refused(void **) {
    static const char *const specs[] = {"", "sim", "simd:k=0", "simd\033[2J", "scalable"};
    for (size_t i = 0; i < sizeof specs / sizeof *specs; i++) {
        check_forgery("simd", AT_SPEC, specs[i], strlen(specs[i]) + 1, BL_DAMAGED, "damaged");
    }
    char endless[AT_CAPACITY - AT_SPEC];
    memset(endless, 'a', sizeof endless);
    check_forgery("simd", AT_SPEC, endless, sizeof endless, BL_DAMAGED, "not text");
    check_forgery("simd", AT_KEY_ENCODING, &(uint64_t){7}, 8, BL_DAMAGED, "key_encoding=7");
    check_forgery("simd", AT_FPR, &(double){NAN}, 8, BL_DAMAGED, "damaged");
    check_forgery("simd", AT_BITS, &(uint64_t){0}, 8, BL_DAMAGED, "damaged");
    check_forgery("simd", AT_VERSION, &(uint32_t){0}, 4, BL_DAMAGED, "damaged");
    check_forgery("scalable", AT_STAGE_COUNT, &(uint32_t){0}, 4, BL_DAMAGED, "damaged");
    check_forgery("scalable", AT_SEED, &(uint64_t){1}, 8, BL_DAMAGED, "damaged");
    check_forgery("scalable", AT_LAST_STAGE_KEYS, &(uint64_t){UINT64_MAX}, 8, BL_DAMAGED,
                  "damaged");
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_cut_at_any_length_is_refused),
        cmocka_unit_test(test_flip_of_any_bit_is_refused),
        cmocka_unit_test(test_bytes_after_the_end_are_refused),
        cmocka_unit_test(test_newer_version_is_named),
        cmocka_unit_test(test_huge_numbers_under_a_valid_checksum_are_refused),
        cmocka_unit_test(test_impossible_settings_under_a_valid_checksum_are_refused),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
