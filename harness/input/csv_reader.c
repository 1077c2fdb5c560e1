/* --csv-column. A row is split at the delimiter unless its quotes do more than enclose fields. Then
 * libcsv parses it, which takes several times as long. */
#include "harness/input/records.h"

#include <csv.h>

typedef struct csv_row {
    size_t field_count;
    size_t filled_count; /* up to the last field that is not empty */
    size_t name_count;   /* header fields that equal field_name */
    size_t end_count;    /* times that libcsv ended the row */
    bl_key key;
} csv_row;

struct csv_reader {
    record_parser *parser;
    struct csv_parser library;

    /* Of the current file. */
    char delimiter; /* 0 before its first row */
    bool expects_header;
    size_t column_index;
    size_t max_field_count;

    csv_row row;
    GString *quoted_key;
    GString *partial_row; /* the lines so far, while a quoted field continues */
    uint64_t first_line_number;

    GString *header;
    bool is_header_new;
};

static int is_never_space(unsigned char) {
    return false;
}

static void start_file(csv_reader *self) {
    const key_format *format = &self->parser->format;
    self->delimiter = 0;
    self->expects_header = format->field_name != nullptr;
    self->column_index = format->field_index;
    self->max_field_count = SIZE_MAX;
}

csv_reader *csv_reader_new(record_parser *parser) {
    csv_reader *self = g_new(csv_reader, 1);
    *self = (csv_reader){.parser = parser,
                         .quoted_key = g_string_new(""),
                         .partial_row = g_string_new(""),
                         .header = g_string_new("")};
    csv_init(&self->library, CSV_STRICT);
    /* libcsv grows its buffer by this much at a time. */
    csv_set_blk_size(&self->library, 1 << 20);
    if (parser->format.is_column) {
        csv_set_space_func(&self->library, is_never_space);
    }
    start_file(self);
    return self;
}

void csv_reader_free(csv_reader *reader) {
    csv_free(&reader->library);
    g_string_free(reader->quoted_key, true);
    g_string_free(reader->partial_row, true);
    g_string_free(reader->header, true);
    g_free(reader);
}

bool csv_reader_is_in_quotes(const csv_reader *reader) {
    return reader->partial_row->len != 0;
}

const GString *csv_reader_take_header(csv_reader *reader) {
    bool is_new = reader->is_header_new;
    reader->is_header_new = false;
    return is_new ? reader->header : nullptr;
}

/* ---- Fields ---- */

/* Returns true if the field is the key. */
static bool add_field(csv_reader *self, bl_key field) {
    size_t index = self->row.field_count++;
    if (field.length != 0) {
        self->row.filled_count = index + 1;
    }
    const char *name = self->parser->format.field_name;
    if (self->expects_header && field.length == strlen(name) &&
        memcmp(field.data, name, field.length) == 0) {
        self->column_index = index;
        self->row.name_count++;
    }
    return index == self->column_index;
}

/* Returns false if the row needs libcsv. */
static bool split_plain_row(csv_reader *self, bl_key rest) {
    bool keeps_blanks = self->parser->format.is_column;
    bool has_quote = memchr(rest.data, '"', rest.length) != nullptr;
    self->row = (csv_row){};
    while (rest.data != nullptr) {
        bl_key field = take_field(&rest, self->delimiter);
        field = keeps_blanks ? field : trim_blanks(field);
        const char *text = field.data;
        if (field.length >= 2 && text[0] == '"' && text[field.length - 1] == '"') {
            field = (bl_key){text + 1, field.length - 2};
        }
        if (has_quote && memchr(field.data, '"', field.length) != nullptr) {
            self->row = (csv_row){};
            return false;
        }
        if (add_field(self, field)) {
            self->row.key = field;
        }
    }
    return true;
}

static void handle_field(void *text, size_t length, void *data) {
    csv_reader *self = data;
    if (add_field(self, (bl_key){text, length})) {
        g_string_append_len(g_string_truncate(self->quoted_key, 0), text, (gssize)length);
    }
}

static void handle_row_end(int, void *data) {
    ((csv_reader *)data)->row.end_count++;
}

/* Makes the lines in partial_row the current record. */
static void use_partial_row(csv_reader *self) {
    static const char padding[LINE_PADDING_BYTES] = {};
    record_parser *parser = self->parser;
    GString *text = g_string_append_len(self->partial_row, padding, sizeof padding);
    parser->records[parser->count] = copy_to_batch(parser, text->str, text->len);
    parser->records[parser->count].length -= sizeof padding + 1;
    parser->line_numbers[parser->count] = self->first_line_number;
    g_string_truncate(text, 0);
}

/* Returns true if the line completes a row. */
static bool split_quoted_row(csv_reader *self, bl_key line) {
    record_parser *parser = self->parser;
    bool is_valid = csv_parse(&self->library, line.data, line.length, handle_field, handle_row_end,
                              self) == line.length &&
                    self->row.end_count == 0 &&
                    csv_parse(&self->library, "\n", 1, handle_field, handle_row_end, self) == 1;
    bool is_complete = self->row.end_count != 0;
    if (!csv_reader_is_in_quotes(self)) {
        self->first_line_number = parser->line_numbers[parser->count];
    }
    if (!is_complete || csv_reader_is_in_quotes(self)) {
        g_string_append_len(self->partial_row, line.data, (gssize)line.length);
        g_string_append_c(self->partial_row, '\n');
        is_valid &= self->partial_row->len <= LINE_MAX_BYTES;
        /* The line's carriage return, if it has one, is then inside the quoted field. */
        bool has_lost_byte = !is_complete && ((const char *)line.data)[line.length] != '\n';
        if (is_valid && parser->format.is_column && has_lost_byte) {
            return reject_record(parser, "has a carriage return in a quoted field, which may or "
                                         "may not belong to the Parquet value");
        }
        if (is_complete || !is_valid) {
            use_partial_row(self);
        }
    }
    if (!is_valid) {
        return reject_record(parser,
                             "is not CSV with the delimiter '%c': a quote must enclose a whole "
                             "field, and is doubled inside it",
                             self->delimiter);
    }
    if (is_complete) {
        self->row.key = copy_to_batch(parser, self->quoted_key->str, self->quoted_key->len);
    }
    return is_complete;
}

/* ---- Rows ---- */

static size_t count_unquoted(bl_key line, char delimiter) {
    const char *text = line.data;
    size_t count = 0;
    bool is_quoted = false;
    for (size_t i = 0; i < line.length; i++) {
        is_quoted ^= text[i] == '"';
        count += !is_quoted && text[i] == delimiter;
    }
    return count;
}

/* Takes a file's first line. Returns false unless it is a row. */
static bool choose_delimiter(csv_reader *self, bl_key line) {
    const char *text = line.data;
    char requested = self->parser->format.delimiter;
    bool is_directive = line.length == 5 && memcmp(text, "sep=", 4) == 0; /* as Excel reads it */
    char implied = (char)(is_directive ? text[4] : ',');
    self->delimiter = (char)(requested != 0 ? requested : implied);
    csv_set_delim(&self->library, (unsigned char)self->delimiter);
    for (const char *other = ";\t|"; requested == 0 && !is_directive && *other != 0; other++) {
        if (count_unquoted(line, *other) >= MAX(count_unquoted(line, ','), 1)) {
            return reject_record(self->parser,
                                 "may not be separated by commas; give --delimiter '%s', or "
                                 "--delimiter ,",
                                 *other == '\t' ? "\\t" : (char[]){*other, 0});
        }
    }
    return !is_directive;
}

static void accept_header(csv_reader *self, bl_key record) {
    const char *name = self->parser->format.field_name;
    if (self->row.name_count == 0) {
        reject_record(self->parser,
                      "is not a header with a column '%s' (the delimiter is '%c'). To skip title "
                      "lines, use --comment or tail -n +N",
                      name, self->delimiter);
        return;
    }
    if (self->row.name_count > 1) {
        reject_record(self->parser, "has %zu columns named '%s'", self->row.name_count, name);
        return;
    }
    self->expects_header = false;
    self->max_field_count = self->row.field_count;
    GString *header = self->header;
    if (header->len != record.length || memcmp(header->str, record.data, record.length) != 0) {
        g_string_append_len(g_string_truncate(header, 0), record.data, (gssize)record.length);
        self->is_header_new = true;
    }
}

static bool accept_row(csv_reader *self) {
    record_parser *parser = self->parser;
    const csv_row *row = &self->row;
    bl_key record = parser->records[parser->count];
    /* A spreadsheet saves an empty row as delimiters. "" alone is a value. */
    if (row->filled_count == 0 && (row->field_count > 1 || trim_blanks(record).length == 0) &&
        (!parser->format.is_column || self->expects_header || record.length == 0)) {
        return false;
    }
    if (self->expects_header) {
        accept_header(self, record);
        return false;
    }
    if (row->field_count <= self->column_index) {
        return reject_record(parser, "has no column %zu (the delimiter is '%c')",
                             self->column_index + 1, self->delimiter);
    }
    if (row->filled_count > self->max_field_count) {
        return reject_record(parser,
                             "has %zu fields, but the header has %zu; a field that contains '%c' "
                             "needs quotes",
                             row->filled_count, self->max_field_count, self->delimiter);
    }
    parser->keys[parser->count] = row->key;
    return true;
}

bool csv_reader_parse_line(csv_reader *reader) {
    bl_key line = reader->parser->records[reader->parser->count];
    if (reader->delimiter == 0 &&
        (trim_blanks(line).length == 0 || !choose_delimiter(reader, line))) {
        return false;
    }
    bool is_plain = !csv_reader_is_in_quotes(reader) && split_plain_row(reader, line);
    return (is_plain || split_quoted_row(reader, line)) && accept_row(reader);
}

void csv_reader_end_file(csv_reader *reader) {
    if (csv_reader_is_in_quotes(reader)) {
        use_partial_row(reader);
        reject_record(reader->parser, "has a quote that is never closed");
    }
    start_file(reader);
}
