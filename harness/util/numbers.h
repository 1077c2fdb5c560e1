/* Parses option values. Invalid text is fatal, with a message that names `option` (such as
 * "--fpr"), the text and what is accepted. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* A whole number from min to max: 10M, 1e7, 10_000_000, 10,000,000, 0x2a. */
uint64_t parse_count(const char *option, const char *text, uint64_t min, uint64_t max);
/* Above 0 and below 1: 1%, 0.01, 1e-4. */
double parse_fpr(const char *option, const char *text);
/* From 0 to 1, both included: 90%, 0.9. */
double parse_fraction(const char *option, const char *text);
/* Finite and above 0. */
double parse_positive(const char *option, const char *text);
/* Above 0, with any suffix of a rate, a count or a size: 1.26%, 127.78M, 11.4MiB. */
double parse_quantity(const char *option, const char *text);
/* In bytes, from 1 to 2^60: 4096, 300MB, 4GiB. A bare k, M, G or T is decimal. */
uint64_t parse_bytes(const char *option, const char *text);
/* In seconds, from 0; the unit is required: 30ns, 100us, 5ms, 2s, 1min. */
double parse_duration(const char *option, const char *text);

/* The items of a list such as "1M,10M", for g_strfreev. Thousands commas are refused. */
GStrv parse_list(const char *option, const char *text);

/* An array of names, or of structs whose first member is the name. */
typedef struct choice_list {
    const void *items;
    size_t count, item_size;
} choice_list;

#define CHOICES(array) ((choice_list){array, G_N_ELEMENTS(array), sizeof *(array)})

const char *get_choice_name(choice_list choices, size_t index);
/* The index of `text`, ignoring case, or -1. */
int find_choice(choice_list choices, const char *text);
int parse_choice(const char *option, const char *text, choice_list choices);
