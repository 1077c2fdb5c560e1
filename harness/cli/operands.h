/* Arguments of the commands that read keys. */
#pragma once

#include "harness/input/lines.h"

#include <argp.h>

/* For argp.children: the options that fill a key_format, which is the child's input. */
extern const struct argp_child key_format_children[];
/* The same without --key-type, for a command that has its own. */
extern const struct argp_child record_format_children[];
/* The options themselves, for a command that stores their text. The name is NULL for another key.
 */
extern const struct argp_option key_format_options[];
const char *get_key_option_name(int key);

/* FILTER [KEYS]... */
typedef struct operands {
    const char *filter_path;
    key_input keys;
} operands;

/* For the default case of a parser with key_format_children: [KEYS]... */
error_t parse_key_operands(int key, struct argp_state *state, key_input *out);
/* The same, after FILTER. */
error_t parse_operands(int key, const char *argument, struct argp_state *state, operands *out);
