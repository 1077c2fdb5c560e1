/* A key_format as command-line options. */
#include "harness/input/lines.h"
#include "harness/util/fatal.h"
#include "harness/util/numbers.h"

#include <string.h>

static bl_key_encoding parse_key_encoding(const char *name) {
    for (bl_key_encoding encoding = BL_ENCODING_STRING; encoding < BL_ENCODING_END; encoding++) {
        if (g_ascii_strcasecmp(name, bl_key_encoding_name(encoding)) == 0) {
            return encoding;
        }
    }
    fatal("--key-type takes string, lowercase, hex, u64, i64 or i32, not '%s'", name);
}

static void set_syntax(key_format *format, record_syntax syntax) {
    if (format->syntax != RECORD_WHOLE) {
        fatal("a key is one field; give only one of --field, --csv-column and --json-field");
    }
    format->syntax = syntax;
}

static const char *require_nonempty(const char *option, const char *text) {
    if (*text == '\0') {
        fatal("%s cannot be empty", option);
    }
    return text;
}

static bool is_decimal(const char *text) {
    return *text != '\0' && text[strspn(text, "0123456789")] == '\0';
}

static size_t parse_field_index(const char *option, const char *text) {
    if (!is_decimal(text)) {
        fatal("%s takes the number of one field, from 1, not '%s'", option, text);
    }
    return parse_count(option, text, 1, LINE_MAX_BYTES) - 1;
}

static char parse_delimiter(const char *text) {
    if (strcmp(text, "\\t") == 0) {
        return '\t';
    }
    if (strlen(text) != 1) {
        fatal("--delimiter takes one byte, or \\t for a tab, not '%s'", text);
    }
    return *text;
}

bool key_format_set_option(key_format *format, const char *option, const char *text) {
    if (g_str_equal(option, "key-type")) {
        format->encoding = parse_key_encoding(text);
    } else if (g_str_equal(option, "field")) {
        set_syntax(format, RECORD_FIELDS);
        format->field_index = parse_field_index("--field", text);
    } else if (g_str_equal(option, "delimiter")) {
        format->delimiter = parse_delimiter(text);
    } else if (g_str_equal(option, "csv-column")) {
        set_syntax(format, RECORD_CSV);
        if (is_decimal(text)) {
            format->field_index = parse_field_index("--csv-column", text);
        } else {
            format->field_name = require_nonempty("--csv-column", text);
        }
    } else if (g_str_equal(option, "json-field")) {
        set_syntax(format, RECORD_JSON);
        format->field_name = require_nonempty("--json-field", text);
    } else if (g_str_equal(option, "comment")) {
        format->comment_prefix = require_nonempty("--comment", text);
    } else if (g_str_equal(option, "zero-terminated")) {
        format->is_nul_terminated = true;
    } else {
        return false;
    }
    return true;
}

void key_format_validate(const key_format *format) {
    if (format->delimiter != 0 && format->syntax != RECORD_FIELDS && format->syntax != RECORD_CSV) {
        fatal("--delimiter needs --field or --csv-column");
    }
    if (format->syntax == RECORD_CSV && (format->is_nul_terminated || format->delimiter == '"')) {
        fatal("--csv-column cannot be used with -z, or with a quote as --delimiter");
    }
}

static void append_option(GString *options, const char *option, const char *text) {
    if (text != nullptr && *text != '\0') {
        g_autofree char *quoted = g_shell_quote(text);
        g_string_append_printf(options, " --%s %s", option, quoted);
    }
}

char *key_format_to_options(const key_format *format) {
    static const char *const field_options[] = {
        [RECORD_FIELDS] = "field", [RECORD_CSV] = "csv-column", [RECORD_JSON] = "json-field"};
    GString *options = g_string_new(format->is_nul_terminated ? " -z" : "");
    if (format->syntax != RECORD_WHOLE) {
        g_autofree char *number = g_strdup_printf("%zu", format->field_index + 1);
        append_option(options, field_options[format->syntax],
                      format->field_name != nullptr ? format->field_name : number);
    }
    append_option(options, "delimiter",
                  format->delimiter == '\t' ? "\\t" : (char[]){format->delimiter, 0});
    append_option(options, "comment", format->comment_prefix);
    append_option(options, "key-type", bl_key_encoding_name(format->encoding));
    return g_string_free(options, false);
}

void key_format_require_file(const key_format *format, const char *path) {
    g_autofree char *options = key_format_to_options(format);
    if (path == nullptr && *options != '\0') {
        fatal("--keys FILE is required with%s", options);
    }
}
