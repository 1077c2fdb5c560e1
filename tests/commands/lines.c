/* The line reader and the count of distinct lines, against plain loops and GLib's hash table. */
#include "harness/filter_commands/hash_list.h"
#include "harness/util/random.h"
#include "tests/files/scratch.h"
#include "tests/support/unit.h"

#include <fcntl.h>

typedef struct line {
    size_t offset;
    size_t length;
    uint64_t number;
} line;

/* Random lines with byte-order marks, carriage returns and empty lines, and their keys. */
static GString *generate_text(uint64_t seed, size_t max_length, GArray *expected) {
    /* A large file is read on a second thread. */
    size_t bytes = seed % 2 == 0 ? 600'000 : 2'000'000;
    GString *text = g_string_new("first\n");
    g_array_append_val(expected, ((line){0, 5, 1}));
    for (uint64_t number = 2; text->len < bytes; number++) {
        uint64_t word = get_random_word(seed, number);
        g_string_append(text, word % 50 == 0 ? "\xef\xbb\xbf" : "");
        line key = {text->len, scale_random_word(word, max_length + 1), number};
        for (size_t i = 0; i < key.length; i++) {
            uint8_t byte = (uint8_t)get_random_word(word, i);
            bool would_be_trimmed =
                (i == 0 && byte == 0xef) || (i + 1 == key.length && byte == '\r');
            g_string_append_c(text, (char)(byte == '\n' || would_be_trimmed ? 0 : byte));
        }
        if (key.length != 0) {
            g_array_append_val(expected, key);
        }
        g_string_append(text, &"\r\r\n"[word % 3]);
    }
    return g_string_truncate(text, text->len - (seed % 2));
}

static line_reader *open_text(const GString *text) {
    assert_true(g_file_set_contents("keys", text->str, (gssize)text->len, nullptr));
    return line_reader_open("keys");
}

static void check_line_splitting(uint64_t seed, size_t max_length) {
    g_autoptr(GArray) expected = g_array_new(false, false, sizeof(line));
    g_autoptr(GString) text = generate_text(seed, max_length, expected);
    g_autoptr(line_reader) reader = open_text(text);
    size_t key_count = 0;
    for (bl_keys keys; (keys = line_reader_read_batch(reader)).count != 0;
         key_count += keys.count) {
        assert_in_range(keys.count, 1, MIN(LINE_BATCH_KEYS, expected->len - key_count));
        const line *lines = &g_array_index(expected, line, key_count);
        for (size_t i = 0; i < keys.count; i++) {
            bl_key key = ((const bl_key *)keys.items)[i];
            assert_int_equal(key.length, lines[i].length);
            assert_memory_equal(key.data, text->str + lines[i].offset, key.length);
        }
        assert_int_equal(line_reader_get_line_number(reader, keys.count - 1),
                         lines[keys.count - 1].number);
    }
    assert_int_equal(key_count, expected->len);
}

static void test_splits_random_lines(void **) {
    static const size_t max_length[] = {1, 4, 30, 130, 5000, 400'000};
    for (uint64_t seed = 0; seed < 2 * G_N_ELEMENTS(max_length); seed++) {
        check_line_splitting(seed, max_length[seed / 2]);
    }
}

static void test_closes_before_end_of_input(void **) {
    g_autoptr(GArray) expected = g_array_new(false, false, sizeof(line));
    g_autoptr(GString) text = generate_text(1, 30, expected);
    g_autoptr(line_reader) reader = open_text(text);
    assert_int_equal(line_reader_read_batch(reader).count, LINE_BATCH_KEYS);
}

static void assert_next_key(line_reader *reader, const char *expected) {
    bl_keys keys = line_reader_read_batch(reader);
    assert_int_equal(keys.count, 1);
    assert_int_equal(((const bl_key *)keys.items)->length, strlen(expected));
    assert_memory_equal(((const bl_key *)keys.items)->data, expected, strlen(expected));
}

static void test_returns_complete_lines_until_stopped(void **) {
    int input[2];
    int stop[2];
    assert_int_equal(pipe2(input, O_NONBLOCK) | pipe(stop), 0);
    assert_int_equal(dup2(input[0], STDIN_FILENO), STDIN_FILENO);
    g_autoptr(line_reader) reader = line_reader_open("-");
    line_reader_set_wait_options(reader, (wait_options){.stop_fd = stop[0]});
    assert_int_equal(write(input[1], "a\nb", 3), 3);
    assert_next_key(reader, "a");
    assert_int_equal(write(input[1], "c\r\nd", 4), 4);
    assert_next_key(reader, "bc");
    assert_int_equal(write(stop[1], "", 1), 1);
    assert_int_equal(line_reader_read_batch(reader).count, 0);
}

static void check_distinct_hashes(size_t lines, uint64_t values, unsigned hot_percent) {
    bl_filter *hasher;
    assert_int_equal(bl_create(&(bl_config){.capacity = 1}, &hasher), BL_OK);
    g_autoptr(GHashTable) expected = g_hash_table_new(nullptr, nullptr);
    g_autoptr(GString) text = g_string_new("");
    for (size_t i = 0; i < lines; i++) {
        uint64_t word = get_random_word(values, i);
        char key[24];
        int length =
            snprintf(key, sizeof key, "%zu",
                     (size_t)(word % 100 < hot_percent ? 0 : scale_random_word(word, values)));
        g_string_append_c(g_string_append(text, key), '\n');
        g_hash_table_add(expected, GSIZE_TO_POINTER(bl_hash(hasher, key, (size_t)length)));
    }
    g_autoptr(line_reader) reader = open_text(text);
    g_auto(hash_list) distinct = hash_distinct_lines(reader, hasher);
    assert_int_equal(distinct.count, g_hash_table_size(expected));
    for (size_t i = 0; i < distinct.count; i++) {
        assert_true(g_hash_table_remove(expected, GSIZE_TO_POINTER(distinct.hashes[i])));
    }
    assert_true(distinct.capacity <= 4 * (distinct.count + 200'000));
    bl_free(hasher);
}

static void test_hashes_distinct_lines_once(void **) {
    check_distinct_hashes(0, 1, 0);
    check_distinct_hashes(121, 60, 0);
    check_distinct_hashes(400'000, 10'000'000, 0);
    check_distinct_hashes(1'200'000, 20'000, 0);
    check_distinct_hashes(1'200'000, UINT32_MAX, 97);
}

int main() {
    const struct CMUnitTest tests[] = {
        scratch_test(test_splits_random_lines),
        scratch_test(test_closes_before_end_of_input),
        cmocka_unit_test(test_returns_complete_lines_until_stopped),
        scratch_test(test_hashes_distinct_lines_once),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
