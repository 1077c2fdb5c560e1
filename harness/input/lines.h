/* Key files, read in batches: records, and the key of each.
 *
 * By default a record is a line without leading byte-order marks and trailing carriage returns,
 * empty lines are skipped, and the key is the whole record. Compressed files and UTF-16 are
 * decoded. Input that cannot be read, is not text or is also standard output is a fatal error that
 * names the cause, and so is a record that gives no key. */
#pragma once

#include <bloomlab.h>
#include <glib.h>

/* ---- File types. A path of NULL or "-" is standard input or output. ---- */

bool is_standard_stream(const char *path);
const char *get_input_name(const char *path);
/* Fatal if both paths name the same regular file. */
void require_distinct_files(const char *input_path, const char *output_path);

constexpr size_t FILTER_SIGNATURE_BYTES = 32;
/* Whether a file that starts with `head` is a filter, intact or not, of any format. */
bool has_filter_signature(const char *head, size_t length);

/* ---- Where a record's key is, and how it is encoded. Zero means whole lines as strings. ---- */

typedef enum record_syntax : int {
    RECORD_WHOLE,
    RECORD_FIELDS, /* split at `delimiter` or, without one, at runs of blanks */
    RECORD_CSV,
    RECORD_JSON,
} record_syntax;

typedef struct key_format {
    record_syntax syntax;
    const char *field_name; /* a JSON member or a CSV column; if NULL, field_index applies */
    size_t field_index;     /* from 0 */
    char delimiter;
    const char *comment_prefix;
    bool is_nul_terminated;
    bl_key_encoding encoding;
    /* The keys are the values of a Parquet column, so no string is trimmed or skipped: an empty
     * line is a key, and a byte-order mark or carriage return is fatal. Without an encoding, input
     * that has only integers is fatal at its end. */
    bool is_column;
} key_format;

/* Takes a long option without its dashes, and keeps `text`. Returns false for an option that is not
 * about keys. Invalid text is fatal. */
bool key_format_set_option(key_format *format, const char *option, const char *text);
/* Conflicting options are fatal. */
void key_format_validate(const key_format *format);
/* For a command with --keys FILE: any option is fatal if `path` is NULL. */
void key_format_require_file(const key_format *format, const char *path);
/* Its options for a shell, each after a space; for g_free. */
char *key_format_to_options(const key_format *format);

/* ---- Reading ---- */

constexpr size_t LINE_MAX_BYTES = 64 << 20;
constexpr size_t LINE_BATCH_KEYS = 4096;
/* Readable bytes after each record, so that a copy can use whole vectors. */
constexpr size_t LINE_PADDING_BYTES = 64;

typedef struct key_input {
    const char *const *paths; /* read in order */
    size_t path_count;        /* 0 for standard input */
    key_format format;
} key_input;

typedef struct line_reader line_reader;

line_reader *line_reader_open_input(key_input input);
/* One file of whole lines. */
line_reader *line_reader_open(const char *path);
void line_reader_close(line_reader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(line_reader, line_reader_close)

/* Reports progress from now on, if standard error is a terminal. */
void line_reader_enable_progress(line_reader *reader);

typedef struct wait_options {
    /* The input ends, after the complete lines already read, once this descriptor is readable. */
    int stop_fd;
    /* Optional. Called while line_reader_read_batch waits for input, on the caller's thread.
     * Returns the milliseconds until it is to be called again, or -1 for no limit. */
    int (*on_idle)(void *data);
    void *data;
} wait_options;

/* Call it before the first read. */
void line_reader_set_wait_options(line_reader *reader, wait_options options);

/* The next 1 to LINE_BATCH_KEYS keys (items are bl_key), valid until the next call; none at the
 * end. It blocks only while it has no complete record, so a slow producer is answered per record.
 * The keys before a bad record are returned first. */
bl_keys line_reader_read_batch(line_reader *reader);
/* The record of each key in the latest batch, and the byte that ends a record. */
const bl_key *line_reader_get_records(const line_reader *reader);
char line_reader_get_terminator(const line_reader *reader);
/* The CSV header of the latest batch, if it differs from the last that was taken; otherwise NULL.
 */
const GString *line_reader_take_header(line_reader *reader);

/* The check of key_format.is_column for integers, on the records read so far. */
void line_reader_require_unambiguous(const line_reader *reader);

/* For messages. `index` is that of a key in the latest batch; line numbers start at 1. */
const char *line_reader_get_name(const line_reader *reader);
uint64_t line_reader_get_line_number(const line_reader *reader, size_t index);
/* Fatal, with "line N of NAME, 'RECORD', " before the message. */
[[noreturn, gnu::format(printf, 3, 4)]] void
line_reader_fail(const line_reader *reader, size_t index, const char *format, ...);
