/* The bit layouts as docs/file-format.md states them, written out again without the kernels. Stored
 * filters depend on these, so a failure here is a change of format. */
#include "tests/library/filters.h"

typedef unsigned __int128 wide;
constexpr size_t KEYS = 500;

static uint64_t get_salt(uint64_t i) {
    return get_random_word(0, i) | 1;
}

static uint64_t reduce(uint64_t hash, uint64_t size) {
    return (uint64_t)(((wide)hash * size) >> 64);
}

static uint64_t remix(uint64_t hash) {
    return hash * 0xE9C5AAA5;
}

static uint32_t get_salted_half(uint64_t hash, uint64_t i) {
    return (uint32_t)(remix(hash) >> (i % 2 * 32)) * (uint32_t)get_salt(i);
}

static uint64_t get_classic_bit(uint64_t hash, uint64_t i, uint64_t bits) {
    return reduce(hash * get_salt(i), bits);
}

static uint64_t get_double_hashing_bit(uint64_t hash, uint64_t i, uint64_t bits) {
    return reduce(hash + (i * hash * get_salt(0)), bits);
}

static uint64_t get_line_bit(uint64_t hash, uint64_t i, uint64_t bits) {
    return (reduce(hash, bits / 512) * 512) + (get_salted_half(hash, i) >> 23);
}

static uint64_t get_word_bit(uint64_t hash, uint64_t i, uint64_t bits) {
    uint64_t pattern = remix(hash);
    for (; i >= 10; i -= 10) {
        pattern = remix((pattern << 32) | (pattern >> 32));
    }
    return (reduce(hash, bits / 64) * 64) + ((pattern >> (58 - (6 * i))) % 64);
}

static uint64_t get_parquet_bit(uint64_t hash, uint64_t i, uint64_t bits) {
    static const uint32_t SALTS[] = {0x47b6137b, 0x44974d91, 0x8824ad5b, 0xa2b7289d,
                                     0x705495c7, 0x2df1424b, 0x9efc4947, 0x5c6bfb31};
    return ((((hash >> 32) * (bits / 256)) >> 32) * 256) + (i * 32) +
           (((uint32_t)hash * SALTS[i]) >> 27);
}

static uint64_t get_split16x32_bit(uint64_t hash, uint64_t i, uint64_t bits) {
    return (reduce(hash, bits / 512) * 512) + (i * 32) + (get_salted_half(hash, i) >> 27);
}

static uint64_t get_split8x64_bit(uint64_t hash, uint64_t i, uint64_t bits) {
    return (reduce(hash, bits / 512) * 512) + (i * 64) + ((remix(hash) >> (58 - (6 * i))) % 64);
}

static uint64_t get_overlapping_6x32_bit(uint64_t hash, uint64_t i, uint64_t bits) {
    return (8 * reduce(hash, (bits / 8) - 32 + 1)) + (get_parquet_bit(hash, i, 256) % 256);
}

static uint64_t get_two_5x64_bit(uint64_t hash, uint64_t i, uint64_t bits) {
    hash = i < 5 ? hash : hash * get_salt(1);
    return (320 * reduce(hash, (((bits / 8) - 64) / 40) + 1)) + get_split8x64_bit(hash, i % 5, 512);
}

static void test_bit_arrays(void **) {
    static const struct {
        const char *spec;
        uint64_t k;
        uint64_t (*bit)(uint64_t hash, uint64_t i, uint64_t bits);
    } LAYOUTS[] = {{"classic:k=7", 7, get_classic_bit},
                   {"classic:k=64", 64, get_classic_bit},
                   {"classic:k=5,probes=double", 5, get_double_hashing_bit},
                   {"blocked:k=1", 1, get_line_bit},
                   {"blocked:k=6", 6, get_line_bit},
                   {"blocked:k=35", 35, get_line_bit},
                   {"blocked:k=23,block_bits=64", 23, get_word_bit},
                   {"simd:k=8,word_bits=32", 8, get_parquet_bit},
                   {"simd:k=16", 16, get_split16x32_bit},
                   {"simd:word_bits=64", 8, get_split8x64_bit},
                   {"simd:k=6,word_bits=32,stride=1", 6, get_overlapping_6x32_bit},
                   {"simd:k=5,word_bits=64,blocks=2", 10, get_two_5x64_bit}};
    constexpr uint64_t bits = 512 * 215;
    uint64_t *hashes = make_random_keys(1, KEYS);
    for (size_t l = 0; l < COUNT_OF(LAYOUTS); l++) {
        uint8_t expected[bits / 8] = {};
        for (size_t i = 0; i < KEYS * LAYOUTS[l].k; i++) {
            const uint64_t bit = LAYOUTS[l].bit(hashes[i % KEYS], i / KEYS, bits);
            expected[bit / 8] |= (uint8_t)(1 << (bit % 8));
        }
        FOR_EACH_ISA(isa) {
            bl_filter *filter =
                create_filter((bl_config){LAYOUTS[l].spec, .bits = bits, .isa = isa});
            assert_ok(bl_add_many_hash(filter, hashes, KEYS, nullptr));
            assert_memory_equal(bl_table_bytes(filter), expected, sizeof expected);
            bl_free(filter);
        }
    }
    free(hashes);
}

static uint64_t read_slot(const bl_filter *filter, uint64_t index, uint64_t width) {
    uint64_t value = 0;
    for (uint64_t i = 0, bit = index * width; i < width; i++, bit++) {
        value |= (uint64_t)((bl_table_bytes(filter)[bit / 8] >> (bit % 8)) & 1) << i;
    }
    return value;
}

static uint64_t get_other_bucket(uint64_t first, uint64_t fingerprint, uint64_t buckets) {
    const uint64_t product = fingerprint * 0x9E3779B1;
    const uint32_t mixed = (uint32_t)(product ^ (product >> 16)) * 0x85EBCA6B;
    return (((mixed * buckets) >> 32) + buckets - first) % buckets;
}

static void test_cuckoo_buckets(void **) {
    constexpr uint64_t buckets = 301;
    constexpr uint64_t width = 19;
    uint64_t *hashes = make_random_keys(2, KEYS);
    bl_filter *filter =
        create_filter((bl_config){"cuckoo:fp_bits=19", .bits = (buckets * 4 * width) + 512});
    assert_ok(bl_add_many_hash(filter, hashes, KEYS, nullptr));
    for (size_t i = 0; i < KEYS; i++) {
        const uint64_t fingerprint =
            (((remix(hashes[i]) & UINT32_MAX) * ((1 << width) - 1)) >> 32) + 1;
        const uint64_t first = reduce(hashes[i], buckets);
        const uint64_t second = get_other_bucket(first, fingerprint, buckets);
        bool stored = false;
        for (uint64_t j = 0; j < 4; j++) {
            stored |= read_slot(filter, (first * 4) + j, width) == fingerprint ||
                      read_slot(filter, (second * 4) + j, width) == fingerprint;
        }
        assert_true(stored);
    }
    bl_free(filter);
    free(hashes);
}

static void test_fuse_slots(void **) {
    constexpr uint64_t width = 13;
    constexpr uint64_t log = 7; /* for 500 keys, 3-wise */
    uint64_t *hashes = make_random_keys(3, KEYS);
    bl_filter *filter = nullptr;
    assert_ok(bl_build_hash(&(bl_config){"fuse:fp_bits=13"}, hashes, KEYS, &filter));
    const uint64_t slots = (bl_bytes(filter) - 8) * 8 / width;
    uint64_t trailer = 0;
    memcpy(&trailer, bl_table_bytes(filter) + bl_bytes(filter) - 8, 8);
    assert_int_equal(trailer >> 16, KEYS);
    const uint64_t attempt = trailer & 0xFFFF;
    for (size_t i = 0; i < KEYS && attempt == 0; i++) {
        const uint64_t first = reduce(hashes[i], slots - (2 << log));
        uint64_t sum = read_slot(filter, first, width);
        for (uint64_t j = 1; j < 3; j++) {
            const uint64_t moved = (remix(hashes[i]) >> (64 - (j * log))) % (1 << log);
            sum ^= read_slot(filter, (first + (j << log)) ^ moved, width);
        }
        assert_int_equal(sum, (hashes[i] ^ (hashes[i] >> 32)) % (1 << width));
    }
    assert_int_equal(attempt, 0);
    bl_free(filter);
    free(hashes);
}

static void test_window_lines(void **) {
    constexpr uint64_t segment_lines = 23;
    uint32_t expected[(3 * segment_lines * 16) + 2] = {};
    uint64_t *hashes = make_random_keys(4, KEYS);
    bl_filter *filter =
        create_filter((bl_config){"window:lines=3", 600, .bits = 8 * sizeof expected});
    assert_ok(bl_add_many_hash(filter, hashes, KEYS, nullptr));
    for (size_t key = 0; key < KEYS; key++) {
        uint64_t remixed = hashes[key];
        for (uint64_t j = 0; j < 3; j++, remixed = remix(remixed)) {
            for (uint64_t i = 0; i < 4; i++) {
                const uint64_t word =
                    (16 * ((j * segment_lines) + reduce(remixed, segment_lines))) +
                    (2 * (key / 200)) + (i % 2) + (i / 2 * 8);
                expected[word] |= 1U << ((uint32_t)(hashes[key] * get_salt((4 * j) + i)) >> 27);
            }
        }
    }
    expected[COUNT_OF(expected) - 2] = (100 << 2) | 2;
    assert_memory_equal(bl_table_bytes(filter), expected, sizeof expected);
    bl_free(filter);
    free(hashes);
}

/* With 500 keys there is one layer, of 576 starts; four of its groups are narrow. */
static void test_ribbon_equations(void **) {
    uint64_t *hashes = make_random_keys(5, KEYS);
    bl_filter *filter = nullptr;
    assert_ok(bl_build_hash(&(bl_config){"ribbon:fp_bits=9.5"}, hashes, KEYS, &filter));
    assert_int_equal(read_slot(filter, (bl_bytes(filter) / 8) - 1, 64), KEYS << 16);
    for (size_t key = 0; key < KEYS; key++) {
        const uint64_t hash = hashes[key];
        const uint64_t start = reduce(hash, 576);
        const uint64_t fingerprint =
            ((uint64_t)(uint32_t)(hash ^ (hash >> 32)) * 0x9E3779B1) ^ (remix(hash) >> 32);
        for (uint64_t column = 0; column < (start / 64 < 4 ? 9U : 10U); column++) {
            uint64_t sum = 0;
            for (uint64_t j = 0; j < 64; j++) {
                const uint64_t group = (start + j) / 64;
                const uint64_t word = (9 * group) + (group > 4 ? group - 4 : 0) + column;
                sum ^= (((hash * get_salt(1)) | 1) >> j) &
                       read_slot(filter, (64 * word) + ((start + j) % 64), 1);
            }
            assert_int_equal(sum, (fingerprint >> column) & 1);
        }
    }
    bl_free(filter);
    free(hashes);
}

static void test_quotient_blocks(void **) {
    constexpr uint64_t blocks = 13;
    uint64_t *hashes = make_random_keys(6, KEYS);
    bl_filter *filter =
        create_filter((bl_config){"quotient:fp_bits=8", KEYS, .bits = 512 * blocks});
    assert_ok(bl_add_many_hash(filter, hashes, KEYS, nullptr));
    for (size_t key = 0; key < KEYS; key++) {
        const uint64_t fingerprint = ((remix(hashes[key]) & UINT32_MAX) * 80 * 256) >> 32;
        const uint64_t first = reduce(hashes[key], blocks);
        const uint64_t choices[] = {first, get_other_bucket(first, fingerprint, blocks)};
        bool stored = false;
        for (size_t c = 0; c < 2; c++) {
            for (uint64_t bit = 0, zeros = 0; bit < 128; bit++) {
                if (read_slot(filter, (512 * choices[c]) + bit, 1) == 0) {
                    zeros++;
                } else {
                    stored |=
                        ((zeros - 1) << 8 |
                         read_slot(filter, (64 * choices[c]) + 16 + bit - zeros, 8)) == fingerprint;
                }
            }
        }
        assert_true(stored);
    }
    bl_free(filter);
    free(hashes);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_bit_arrays),       cmocka_unit_test(test_cuckoo_buckets),
        cmocka_unit_test(test_fuse_slots),       cmocka_unit_test(test_window_lines),
        cmocka_unit_test(test_ribbon_equations), cmocka_unit_test(test_quotient_blocks),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
