#include "harness/util/json.h"

#include "harness/util/fatal.h"
#include "harness/util/progress.h"

#include <glib.h>
#include <math.h>

json_t *json_new_number(double value) {
    return isfinite(value) ? json_real(value) : json_null();
}

json_t *json_new_text(const char *text) {
    if (!text) {
        return json_null();
    }
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string(valid);
}

json_t *json_new_text_array(char *const texts[]) {
    json_t *list = json_array();
    for (; *texts; texts++) {
        json_array_append_new(list, json_new_text(*texts));
    }
    return list;
}

void json_set_number(json_t *object, const char *name, double value) {
    json_object_set_new(object, name, json_new_number(value));
}

void json_set_count(json_t *object, const char *name, uint64_t value) {
    json_object_set_new(object, name, json_integer((json_int_t)value));
}

void json_set_text(json_t *object, const char *name, const char *text) {
    json_object_set_new(object, name, json_new_text(text));
}

void json_set_flag(json_t *object, const char *name, bool value) {
    json_object_set_new(object, name, json_boolean(value));
}

uint64_t json_get_count(const json_t *object, const char *name) {
    return (uint64_t)json_integer_value(json_object_get(object, name));
}

const char *json_get_text(const json_t *object, const char *name) {
    const char *text = json_string_value(json_object_get(object, name));
    return g_intern_string(text ? text : "");
}

void print_json(json_t *document) {
    if (!document) {
        fatal("the result cannot be written as JSON");
    }
    progress_clear();
    json_dumpf(document, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
    putchar('\n');
    json_decref(document);
}
