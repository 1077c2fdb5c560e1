/* --json-field. */
#include "harness/input/records.h"

#include <jansson.h>

/* A member whose own name has dots takes precedence over a nested one. */
static json_t *find_member(const record_parser *parser, json_t *object) {
    json_t *member = json_object_get(object, parser->format.field_name);
    if (member != nullptr) {
        return member;
    }
    for (char **name = parser->json_path; *name != nullptr; name++) {
        object = json_object_get(object, *name);
    }
    return object;
}

static bool use_member(record_parser *parser, const json_t *member) {
    const char *name = parser->format.field_name;
    bl_key *key = &parser->keys[parser->count];
    if (json_is_string(member)) {
        *key = copy_to_batch(parser, json_string_value(member), json_string_length(member));
        return true;
    }
    if (json_is_integer(member)) {
        char text[24];
        int length = snprintf(text, sizeof text, "%lld", json_integer_value(member));
        *key = copy_to_batch(parser, text, (size_t)length);
        return true;
    }
    return member == nullptr
               ? reject_record(parser, "has no member '%s'", name)
               : reject_record(parser, "has a member '%s' that is not a string or an integer",
                               name);
}

/* Jansson refuses an integer beyond 63 bits, such as a large ID, so those become strings. */
static json_t *load_with_long_integers(bl_key record, json_error_t *error) {
    static GRegex *long_integer;
    if (long_integer == nullptr) {
        long_integer = g_regex_new(
            "\"(?:[^\"\\\\]++|\\\\.)*+\"(*SKIP)(*FAIL)|(?<![-+.eE0-9])-?[1-9][0-9]{18,}+(?![.eE])",
            G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, nullptr);
    }
    g_autofree char *text =
        g_regex_replace(long_integer, record.data, (gssize)record.length, 0, "\"\\0\"", 0, nullptr);
    return json_loads(text, JSON_ALLOW_NUL, error);
}

bool select_json_member(record_parser *parser) {
    bl_key record = parser->records[parser->count];
    json_error_t error;
    json_t *object = json_loadb(record.data, record.length, JSON_ALLOW_NUL, &error);
    if (object == nullptr && json_error_code(&error) == json_error_numeric_overflow) {
        object = load_with_long_integers(record, &error);
    }
    bool is_selected =
        json_is_object(object)
            ? use_member(parser, find_member(parser, object))
            : reject_record(parser, "is not one JSON object (%s); jq -c writes one on each line",
                            object != nullptr ? "it is an array" : error.text);
    json_decref(object);
    return is_selected;
}
