/* Numbers and tables, as people type and read them. */
#include "harness/util/format.h"
#include "harness/util/numbers.h"
#include "harness/util/table.h"
#include "tests/support/unit.h"

#include <stdlib.h>

static uint64_t read_count(const char *text) {
    return parse_count("-n", text, 0, UINT64_MAX);
}

static void reads_counts(void **) {
    static const char *const spellings[] = {"10M",    "1e7",   "10_000_000", "10,000,000",
                                            "10000k", "0.01G", " 10 m "};
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++) {
        assert_int_equal(read_count(spellings[i]), 10'000'000);
    }
    assert_int_equal(read_count("127.78M"), 127'780'000);
    assert_int_equal(read_count("010"), 10);
    assert_int_equal(read_count("18446744073709551615"), UINT64_MAX);
    assert_int_equal(read_count("0xfffffffffffffffe"), UINT64_MAX - 1);
}

static void reads_units(void **) {
    assert_near(parse_fpr("--fpr", "1%"), 0.01, 0);
    assert_near(parse_fraction("--hit-rate", "100%"), 1, 0);
    assert_int_equal(parse_bytes("--memory", "300MB"), 300'000'000);
    assert_int_equal(parse_bytes("--memory", "4GiB"), UINT64_C(4) << 30);
    assert_int_equal(parse_bytes("--memory", "64B"), 64);
    assert_near(parse_duration("--cost", "100us"), 1e-4, 1e-18);
    assert_near(parse_quantity("value", "11.5MiB"), 11.5 * 1024 * 1024, 0);
    assert_near(parse_quantity("value", "512B"), 512, 0);
}

static void formats_numbers(void **) {
    assert_string_equal(format_integer(UINT64_MAX).text, "18,446,744,073,709,551,615");
    assert_string_equal(format_count(999'999).text, "1M");
    assert_string_equal(format_bytes(11'991'194).text, "11.4 MiB");
    assert_string_equal(format_rate(0.000844).text, "0.0844%");
    assert_string_equal(format_rate(7.42e-7).text, "7.42e-7");
    assert_string_equal(format_duration(1.25e-9).text, "1.25 ns");
    assert_string_equal(format_rate(NAN).text, "-");
}

static void aligns_any_text(void **) {
    g_autoptr(text_table) table = text_table_new("key|>n");
    static const char *const cells[] = {"\u65e5\u672c", "1", "a\n\xff", "22"};
    for (size_t i = 0; i < G_N_ELEMENTS(cells); i++) {
        text_table_add_cell(table, "%s", cells[i]);
    }
    char text[100] = {};
    FILE *stream = fmemopen(text, sizeof text, "w");
    text_table_print(table, stream);
    fclose(stream);
    assert_string_equal(text, "key         n\n"
                              "\u65e5\u672c        1\n"
                              "a\\x0a\\xff  22\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_counts),
        cmocka_unit_test(reads_units),
        cmocka_unit_test(formats_numbers),
        cmocka_unit_test(aligns_any_text),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
