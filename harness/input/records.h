/* Internal to the line reader: from lines to records, fields and encoded keys. */
#pragma once

#include "harness/input/line_chunk.h"

#include <string.h>

typedef struct csv_reader csv_reader;

typedef struct record_parser {
    key_format format;
    csv_reader *csv;
    char **json_path;

    /* The latest batch. Entry `count` is the record being parsed or, after an error, the bad one.
     */
    size_t count;
    bl_key records[LINE_BATCH_KEYS + 1];
    bl_key keys[LINE_BATCH_KEYS + 1];
    uint64_t line_numbers[LINE_BATCH_KEYS + 1];
    char *error;           /* completes "line N of NAME, 'RECORD', " */
    GStringChunk *strings; /* records and fields that are not part of a line */
    GByteArray *encoded;   /* the keys, unless they are strings */

    /* Of a Parquet column without an encoding. */
    bool has_header_value; /* the first value is text */
    bool has_integer_value;
    bool has_text_value;
} record_parser;

/* NULL if each line is its own key. */
record_parser *record_parser_new(key_format format);
void record_parser_free(record_parser *parser);
/* Replaces the batch with the records of `count` lines, up to the first error. The chunk must keep
 * its empty lines. */
void parse_records(record_parser *parser, const line_chunk *chunk, size_t first, size_t count);

/* ---- For the steps of parse_records ---- */

/* Sets the error of entry `count`, and returns false. */
[[gnu::format(printf, 2, 3)]] bool reject_record(record_parser *parser, const char *format, ...);
/* A copy that lasts as long as the batch. */
bl_key copy_to_batch(record_parser *parser, const char *text, size_t length);

static inline bool is_blank(char byte) {
    return byte == ' ' || byte == '\t' || byte == '\n';
}

static inline bl_key trim_blanks(bl_key text) {
    const char *first = text.data;
    const char *end = first + text.length;
    while (first < end && is_blank(*first)) {
        first++;
    }
    while (first < end && is_blank(end[-1])) {
        end--;
    }
    return (bl_key){first, (size_t)(end - first)};
}

/* Removes the first field from *rest. After the last field, rest->data is NULL. */
static inline bl_key take_field(bl_key *rest, char delimiter) {
    bl_key field = *rest;
    const char *end = memchr(field.data, delimiter, field.length);
    if (end != nullptr) {
        field.length = (size_t)(end - (const char *)field.data);
    }
    *rest = end != nullptr ? (bl_key){end + 1, rest->length - field.length - 1} : (bl_key){};
    return field;
}

csv_reader *csv_reader_new(record_parser *parser);
void csv_reader_free(csv_reader *reader);
/* Whether the latest line ended inside a quoted field. */
bool csv_reader_is_in_quotes(const csv_reader *reader);
/* Takes the line in entry `count`. Returns true if it completes a row that has a key. */
bool csv_reader_parse_line(csv_reader *reader);
void csv_reader_end_file(csv_reader *reader);
const GString *csv_reader_take_header(csv_reader *reader);

/* Sets the key of entry `count` from its record. Returns false after an error. */
bool select_json_member(record_parser *parser);

/* Whether keys of this encoding are the bytes of the text. */
bool is_verbatim_encoding(bl_key_encoding encoding);
/* Converts the batch's keys from text. At a bad one, it shortens the batch and sets the error. */
void encode_keys(record_parser *parser);
