/* What a file is: a standard stream, the same file as another, a filter, or what libmagic names. */
#include "harness/input/text_stream.h"
#include "harness/util/fatal.h"

#include <magic.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool is_standard_stream(const char *path) {
    return path == nullptr || strcmp(path, "-") == 0;
}

const char *get_input_name(const char *path) {
    return is_standard_stream(path) ? "standard input" : path;
}

static bool stat_regular_file(const char *path, int standard_fd, struct stat *file) {
    int result = is_standard_stream(path) ? fstat(standard_fd, file) : stat(path, file);
    return result == 0 && S_ISREG(file->st_mode);
}

void require_distinct_files(const char *input_path, const char *output_path) {
    struct stat input;
    struct stat output;
    if (stat_regular_file(input_path, STDIN_FILENO, &input) &&
        stat_regular_file(output_path, STDOUT_FILENO, &output) && input.st_dev == output.st_dev &&
        input.st_ino == output.st_ino) {
        fatal("%s is an input and also the output; write to another file",
              get_input_name(input_path));
    }
}

static bool has_prefix(const char *head, size_t length, const char *prefix, size_t prefix_length) {
    return length >= prefix_length && memcmp(head, prefix, prefix_length) == 0;
}

bool has_filter_signature(const char *head, size_t length) {
    /* Parquet's Thrift header: a field tag, the size in 1 to 5 bytes, then three fixed unions. */
    static const char unions[] = "\x1c\x1c\0\0\x1c\x1c\0\0\x1c\x1c\0\0";
    return has_prefix(head, length, "\211BLOOM\r\n", 8) ||
           (has_prefix(head, length, "\x15", 1) &&
            memmem(head, MIN(length, FILTER_SIGNATURE_BYTES), unions, sizeof unions) != nullptr);
}

/* Text is never given to libmagic, which would take a list that starts with PAR1 for Parquet. */
static bool has_control_bytes(const char *head, size_t length, char terminator) {
    for (size_t i = 0; i < MIN(length, 4096); i++) {
        bool ends_record = head[i] == terminator && i > 0 && head[i - 1] != terminator;
        if (g_ascii_iscntrl(head[i]) && !g_ascii_isspace(head[i]) && !ends_record) {
            return true;
        }
    }
    return false;
}

/* Keys may hold any bytes, and libmagic names many a random string, so only these are refused. */
static const char refused_types[] =
    "^(SQLite|DuckDB|Berkeley DB|Apache (Parquet|Avro|ORC|Arrow)|Microsoft "
    "(Access|Excel|Word|OOXML)|"
    "Composite Document|OpenDocument|PDF|PostgreSQL|Redis RDB|Hierarchical Data|compress'd|LZMA|"
    "lzip|lzop)|\\b(tar|Zip|7-zip|RAR|cpio|ar) archive";

static file_type identify_binary_type(const char *head, size_t length, char **cause) {
    magic_t magic = magic_open(MAGIC_NO_CHECK_TEXT | MAGIC_NO_CHECK_ENCODING);
    if (magic == nullptr || magic_load(magic, nullptr) != 0) {
        fatal("cannot load libmagic's database of file types");
    }
    const char *result = magic_buffer(magic, head, length);
    g_autofree char *type = result ? g_strndup(result, strcspn(result, ",(")) : g_strdup("data");
    magic_close(magic);
    if (g_str_has_prefix(type, "gzip ")) {
        return FILE_GZIP;
    }
    if (g_regex_match_simple("^(bzip2|LZ4|XZ|Zstandard) compressed", type, G_REGEX_RAW, 0)) {
        return FILE_COMPRESSED;
    }
    if (g_regex_match_simple(refused_types, type, G_REGEX_RAW, 0)) {
        *cause = g_strdup_printf("is not a list of keys (its type is %s); extract or export the "
                                 "keys as text",
                                 g_strchomp(type));
        return FILE_REFUSED;
    }
    return FILE_TEXT;
}

file_type identify_file_type(const char *head, size_t length, char terminator, char **cause) {
    if (has_filter_signature(head, length)) {
        *cause = g_strdup("is a filter, not a list of keys");
        return FILE_REFUSED;
    }
    if (has_prefix(head, length, "\xff\xfe\0\0", 4) ||
        has_prefix(head, length, "\0\0\xfe\xff", 4)) {
        return FILE_UTF32;
    }
    /* A binary key may start like a byte-order mark, but a newline in UTF-16 has a zero byte. */
    if (has_prefix(head, length, "\xff\xfe", 2) || has_prefix(head, length, "\xfe\xff", 2)) {
        bool is_utf16 = memchr(head, 0, length) != nullptr || memchr(head, '\n', length) == nullptr;
        return is_utf16 ? FILE_UTF16 : FILE_TEXT;
    }
    if (terminator != 0 && length >= 4 &&
        ((head[0] | head[2]) == 0) != ((head[1] | head[3]) == 0)) {
        *cause = g_strdup_printf("starts like UTF-16 text without a byte-order mark; pipe it "
                                 "through iconv -f UTF-16%s -t UTF-8",
                                 (head[1] | head[3]) == 0 ? "LE" : "BE");
        return FILE_REFUSED;
    }
    return has_control_bytes(head, length, terminator) ? identify_binary_type(head, length, cause)
                                                       : FILE_TEXT;
}
