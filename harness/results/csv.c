#include "harness/results/csv.h"

#include "harness/util/fatal.h"

#include <csv.h>

struct csv_row {
    const char *name;
    size_t number;       /* from 1, the header included */
    GHashTable *columns; /* heading -> its position in `fields`, plus 1 */
    size_t width;
    GPtrArray *fields;
    GString *location;
    void (*handle_row)(const csv_row *row, void *context);
    void *context;
};

const char *csv_get_field(const csv_row *row, const char *heading) {
    size_t position = GPOINTER_TO_SIZE(g_hash_table_lookup(row->columns, heading));
    return position ? row->fields->pdata[position - 1] : nullptr;
}

GList *csv_list_columns(const csv_row *row) {
    return g_hash_table_get_keys(row->columns);
}

const char *csv_get_location(const csv_row *row) {
    g_string_printf(row->location, "%s, row %zu", row->name, row->number);
    return row->location->str;
}

static void end_field(void *text, size_t length, void *data) {
    csv_row *row = data;
    g_ptr_array_add(row->fields, g_strndup(length ? text : "", length));
}

static bool is_row_empty(const csv_row *row) {
    for (guint i = 0; i < row->fields->len; i++) {
        if (*(const char *)row->fields->pdata[i]) {
            return false;
        }
    }
    return true;
}

static void parse_header(csv_row *row) {
    row->width = row->fields->len;
    for (size_t i = 0; i < row->width; i++) {
        char *heading = g_strstrip(g_ascii_strdown(row->fields->pdata[i], -1));
        if (*heading && csv_get_field(row, heading)) {
            fatal("%s: two columns are named '%s'", csv_get_location(row), heading);
        }
        g_hash_table_insert(row->columns, heading, GSIZE_TO_POINTER(i + 1));
    }
}

static void dispatch_row(csv_row *row) {
    if (row->width == 0) {
        parse_header(row);
    } else if (row->fields->len == row->width) {
        row->handle_row(row, row->context);
    } else {
        fatal("%s: %u fields, where the header (the first row) has %zu", csv_get_location(row),
              row->fields->len, row->width);
    }
}

static void end_row(int, void *data) {
    csv_row *row = data;
    if (!is_row_empty(row)) {
        dispatch_row(row);
    }
    g_ptr_array_set_size(row->fields, 0);
    row->number++;
}

/* Spreadsheets also write semicolons and tabs. No column name holds one, so the first decides. */
static unsigned char detect_separator(const char *text, size_t length) {
    for (size_t i = 0; i < length; i++) {
        if (strchr(",;\t", text[i])) {
            return text[i];
        }
    }
    return ',';
}

void csv_read_text(const char *name, const char *text, size_t length,
                   void (*handle_row)(const csv_row *row, void *context), void *context) {
    if (!g_utf8_validate_len(text, length, nullptr)) {
        fatal("%s is not UTF-8 text; save it as CSV in UTF-8", name);
    }
    size_t start = length >= 3 && memcmp(text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    bool names_separator = length > start + 4 && g_ascii_strncasecmp(text + start, "sep=", 4) == 0;
    unsigned char separator = names_separator ? text[start + 4] : detect_separator(text, length);
    start += names_separator ? strlen("sep=,") : 0;

    g_autoptr(GHashTable) columns = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    g_autoptr(GPtrArray) fields = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) location = g_string_new(nullptr);
    csv_row row = {.name = name,
                   .number = 1,
                   .columns = columns,
                   .fields = fields,
                   .location = location,
                   .handle_row = handle_row,
                   .context = context};
    struct csv_parser parser;
    csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI);
    csv_set_delim(&parser, separator);
    if (csv_parse(&parser, text + start, length - start, end_field, end_row, &row) !=
            length - start ||
        csv_fini(&parser, end_field, end_row, &row) != 0) {
        fatal("%s: a quotation mark is unbalanced or inside an unquoted field",
              csv_get_location(&row));
    }
    csv_free(&parser);
}

void csv_append_text(GString *out, const char *text) {
    bool formula = *text && strchr("=+-@\t\r", *text);
    g_autofree char *safe = g_strconcat(formula ? "'" : "", text, nullptr);
    size_t start = out->len;
    size_t length = csv_write(nullptr, 0, safe, strlen(safe));
    g_string_set_size(out, start + length);
    csv_write(out->str + start, length, safe, strlen(safe));
}
