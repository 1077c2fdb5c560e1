#include "harness/input/records.h"

#include "harness/util/format.h"

#include <simde/x86/sse2.h>

record_parser *record_parser_new(key_format format) {
    if (format.syntax == RECORD_WHOLE && format.comment_prefix == nullptr && !format.is_column &&
        is_verbatim_encoding(format.encoding)) {
        return nullptr;
    }
    record_parser *parser = g_new0(record_parser, 1);
    parser->format = format;
    parser->strings = g_string_chunk_new(64 << 10);
    parser->encoded = g_byte_array_new();
    if (format.syntax == RECORD_CSV) {
        parser->csv = csv_reader_new(parser);
    } else if (format.syntax == RECORD_JSON) {
        parser->json_path = g_strsplit(format.field_name, ".", -1);
    }
    return parser;
}

void record_parser_free(record_parser *parser) {
    g_clear_pointer(&parser->csv, csv_reader_free);
    g_strfreev(parser->json_path);
    g_string_chunk_free(parser->strings);
    g_byte_array_unref(parser->encoded);
    g_free(parser->error);
    g_free(parser);
}

bool reject_record(record_parser *parser, const char *format, ...) {
    g_free(parser->error);
    parser->error = FORMAT_VARIADIC(format);
    return false;
}

bl_key copy_to_batch(record_parser *parser, const char *text, size_t length) {
    return (bl_key){g_string_chunk_insert_len(parser->strings, length ? text : "", (gssize)length),
                    length};
}

/* ---- --field ---- */

/* Reads up to 15 bytes of the padding past `end`. */
static const char *find_blank(const char *text, const char *end) {
    for (; text < end; text += sizeof(simde__m128i)) {
        simde__m128i bytes = simde_mm_loadu_si128(text);
        simde__m128i blanks = simde_mm_cmpeq_epi8(bytes, simde_mm_set1_epi8(' ')) |
                              simde_mm_cmpeq_epi8(bytes, simde_mm_set1_epi8('\t')) |
                              simde_mm_cmpeq_epi8(bytes, simde_mm_set1_epi8('\n'));
        unsigned mask = (unsigned)simde_mm_movemask_epi8(blanks);
        if (mask != 0) {
            return MIN(text + __builtin_ctz(mask), end);
        }
    }
    return end;
}

/* As take_field, for fields between runs of blanks. *rest has no blank at either end. */
static bl_key take_word(bl_key *rest) {
    const char *first = rest->data;
    const char *end = first + rest->length;
    const char *blank = find_blank(first, end);
    const char *next = blank;
    while (next < end && is_blank(*next)) {
        next++;
    }
    *rest = (bl_key){next < end ? next : nullptr, (size_t)(end - next)};
    return (bl_key){first, (size_t)(blank - first)};
}

static bool select_field(record_parser *parser, bl_key rest) {
    const key_format *format = &parser->format;
    bl_key field = {};
    for (size_t i = 0; i <= format->field_index; i++) {
        if (rest.data == nullptr) {
            return reject_record(parser, "has no field %zu%s", format->field_index + 1,
                                 format->comment_prefix ? "" : "; --comment skips comment lines");
        }
        field = format->delimiter != 0 ? take_field(&rest, format->delimiter) : take_word(&rest);
    }
    parser->keys[parser->count] = field;
    return true;
}

/* ---- Records ---- */

/* A line that was not trimmed lies between two newlines. */
static bool require_untrimmed(record_parser *parser, const line_chunk *chunk, bl_key line) {
    const char *text = line.data;
    bool has_bom = text != chunk->text && text[-1] != '\n';
    return (!has_bom && text[line.length] == '\n') ||
           reject_record(parser,
                         "has a %s, which may or may not belong to the Parquet value. If it does "
                         "not, strip it (dos2unix); if it does, use the C library",
                         has_bom ? "byte-order mark" : "carriage return");
}

static bool is_comment(bl_key text, const char *prefix) {
    return prefix != nullptr && text.length != 0 && *(const char *)text.data == *prefix &&
           text.length >= strlen(prefix) && memcmp(text.data, prefix, strlen(prefix)) == 0;
}

/* Returns true if the line completes entry `count`. */
static bool parse_line(record_parser *parser, const line_chunk *chunk, bl_key line) {
    const key_format *format = &parser->format;
    bool is_verbatim = is_verbatim_encoding(format->encoding);
    bool forbids_trimming = format->is_column && is_verbatim && !format->is_nul_terminated;
    if (parser->csv != nullptr && csv_reader_is_in_quotes(parser->csv)) {
        return csv_reader_parse_line(parser->csv);
    }
    bl_key text = trim_blanks(line);
    if (is_comment(text, format->comment_prefix)) {
        return false;
    }
    switch (format->syntax) {
    case RECORD_WHOLE:
        parser->keys[parser->count] = line;
        return (line.length != 0 || (format->is_column && is_verbatim)) &&
               (!forbids_trimming || require_untrimmed(parser, chunk, line));
    case RECORD_FIELDS:
        return text.length != 0 && (!forbids_trimming || require_untrimmed(parser, chunk, line)) &&
               select_field(parser, format->delimiter != 0 ? line : text);
    case RECORD_CSV:
        return csv_reader_parse_line(parser->csv);
    case RECORD_JSON:
        return text.length != 0 && select_json_member(parser);
    }
    return false;
}

void parse_records(record_parser *parser, const line_chunk *chunk, size_t first, size_t count) {
    parser->count = 0;
    g_string_chunk_clear(parser->strings);
    for (size_t i = first; i < first + count && parser->error == nullptr; i++) {
        parser->records[parser->count] = chunk->lines[i];
        parser->line_numbers[parser->count] = chunk->first_line_number + i;
        bool is_complete = parse_line(parser, chunk, chunk->lines[i]);
        parser->count += is_complete;
    }
    if (chunk->ends_file && parser->csv != nullptr && parser->error == nullptr) {
        csv_reader_end_file(parser->csv);
    }
    encode_keys(parser);
}
