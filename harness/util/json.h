/* Conversions and accessors on top of Jansson. */
#pragma once

#include <jansson.h>
#include <stdint.h>

/* null for NaN and infinity, which JSON cannot hold. */
json_t *json_new_number(double value);

/* null for a null pointer. Bytes that are not UTF-8 become U+FFFD. */
json_t *json_new_text(const char *text);

/* An array of the texts, up to their null pointer. */
json_t *json_new_text_array(char *const texts[]);

/* Set a member of an object, with the conversions above. */
void json_set_number(json_t *object, const char *name, double value);
void json_set_count(json_t *object, const char *name, uint64_t value);
void json_set_text(json_t *object, const char *name, const char *text);
void json_set_flag(json_t *object, const char *name, bool value);

/* A member of an object, which may be null; 0 or an interned "" if it is missing. */
uint64_t json_get_count(const json_t *object, const char *name);
const char *json_get_text(const json_t *object, const char *name);

/* Prints the document on standard output and releases it. */
void print_json(json_t *document);
