/* The oracle is the algorithm of the Parquet specification (BloomFilter.md), in plain C. */
#include "tests/files/samples.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

static const uint8_t header_end[] = {0x1c, 0x1c, 0, 0, 0x1c, 0x1c, 0, 0, 0x1c, 0x1c, 0, 0, 0};

static void oracle_add(uint8_t *table, uint64_t blocks, uint64_t key) {
    static const uint32_t salts[] = {0x47b6137b, 0x44974d91, 0x8824ad5b, 0xa2b7289d,
                                     0x705495c7, 0x2df1424b, 0x9efc4947, 0x5c6bfb31};
    uint64_t hash = XXH64(&key, sizeof key, 0);
    uint8_t *block = table + (32 * (((hash >> 32) * blocks) >> 32));
    for (size_t word = 0; word < 8; word++) {
        uint32_t bit = ((uint32_t)hash * salts[word]) >> 27;
        block[(4 * word) + (bit / 8)] |= (uint8_t)(1 << (bit % 8));
    }
}

/* Holds the integers below `keys`. `size` is the table's size as Thrift writes it. */
static image make_oracle_file(const char *size, size_t table_bytes, uint64_t keys) {
    size_t size_bytes = strlen(size);
    size_t start = 1 + size_bytes + sizeof header_end;
    image file = new_image(start + table_bytes);
    memset(file.data, 0, file.bytes);
    file.data[0] = 0x15;
    for (size_t i = 0; i < size_bytes; i++) {
        file.data[1 + i] = (uint8_t)size[i];
    }
    memcpy(file.data + 1 + size_bytes, header_end, sizeof header_end);
    for (uint64_t key = 0; key < keys; key++) {
        oracle_add(file.data + start, table_bytes / 32, key);
    }
    return file;
}

static void assert_saves_as(const bl_filter *filter, image expected) {
    image saved = save_image(filter);
    assert_int_equal(saved.bytes, expected.bytes);
    assert_memory_equal(saved.data, expected.data, saved.bytes);
    free(saved.data);
    free(expected.data);
}

static void test_ours_is_the_specifications(void **) {
    uint64_t keys[5000];
    for (size_t i = 0; i < 5000; i++) {
        keys[i] = i;
    }
    for (bl_isa isa = BL_ISA_SCALAR; isa < BL_ISA_END; isa++) {
        if (bl_isa_available(isa)) {
            bl_config config = {.format = BL_FORMAT_PARQUET, .isa = isa};
            bl_filter *filter;
            assert_int_equal(bl_build_u64(&config, keys, 5000, &filter), BL_OK);
            assert_saves_as(filter, make_oracle_file("\x80\x80\x01", 8192, 5000));
            bl_free(filter);
        }
    }
}

static void check_foreign_file(const char *size, size_t table_bytes, uint64_t keys) {
    image file = make_oracle_file(size, table_bytes, keys);
    bl_filter *filter;
    assert_int_equal(load_as_stream(file, &filter), BL_OK);
    for (uint64_t key = 0; key < keys; key++) {
        assert_true(bl_contains_u64(filter, key));
    }
    assert_int_equal(bl_add_u64(filter, keys), BL_OK);
    assert_saves_as(filter, make_oracle_file(size, table_bytes, keys + 1));
    bl_free(filter);

    assert_int_equal(bl_view_memory(file.data, file.bytes, &filter), BL_OK);
    assert_int_equal(bl_add_u64(filter, keys), BL_READ_ONLY);
    assert_saves_as(filter, file);
    bl_free(filter);
}

static void test_any_number_of_blocks_is_read(void **) {
    check_foreign_file("\x40", 32, 10);
    check_foreign_file("\xc0\x01", 96, 50);
    check_foreign_file("\x80\xf4\x03", 32'000, 20'000);
}

static void assert_refused(image file, const char *cause) {
    bl_filter *filter;
    assert_int_equal(bl_load_memory(file.data, file.bytes, &filter), BL_DAMAGED);
    assert_cause(cause);
    assert_int_equal(load_as_stream(file, &filter), BL_DAMAGED);
    assert_cause(cause);
}

static void test_bad_headers_and_cuts_are_refused(void **) {
    static const char *const sizes[][2] = {
        {"\x41", "numBytes="},                 /* negative */
        {"\x42", "numBytes="},                 /* not whole blocks */
        {"\x80\x80\x80\x80\x10", "numBytes="}, /* past 32 bits */
        {"\x80\x80\x80\x80\x80\x01", "damaged"},
        {"\x80\x80\x80\x80\x08", "cut short"}, /* 1 GiB */
    };
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        image file = make_oracle_file(sizes[i][0], 32, 1);
        assert_refused(file, sizes[i][1]);
        free(file.data);
    }
    image file = make_oracle_file("\x40", 32, 1);
    for (size_t length = 1; length < file.bytes; length++) {
        assert_refused((image){file.data, length}, "cut short");
    }
    file.data[7] = 0x2c; /* the second member of the union of hashes */
    assert_refused(file, "xxHash");
    free(file.data);
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_ours_is_the_specifications),
        cmocka_unit_test(test_any_number_of_blocks_is_read),
        cmocka_unit_test(test_bad_headers_and_cuts_are_refused),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
