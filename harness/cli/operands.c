#include "harness/cli/operands.h"

#include "harness/util/fatal.h"

enum : int {
    OPTION_KEY_TYPE = 0x100,
    OPTION_FIELD,
    OPTION_DELIMITER,
    OPTION_CSV_COLUMN,
    OPTION_JSON_FIELD,
    OPTION_COMMENT,
};

/* record_format_children skips the first entry. */
const struct argp_option key_format_options[] = {
    {"key-type", OPTION_KEY_TYPE, "ENCODING", 0,
     "string, lowercase, hex, u64, i64 or i32; a filter records it for later commands"},
    {"field", OPTION_FIELD, "N", 0, "The key is field N, from 1, between blanks or --delimiter"},
    {"delimiter", OPTION_DELIMITER, "C", 0, "The byte between fields or CSV columns; \\t is a tab"},
    {"csv-column", OPTION_CSV_COLUMN, "NAME|N", 0,
     "The key is the CSV column with this header or, in a file with no header, column N"},
    {"json-field", OPTION_JSON_FIELD, "NAME", 0,
     "The key is this member of each line's JSON object, as in id or user.id"},
    {"comment", OPTION_COMMENT, "PREFIX", 0, "Skip the lines that start with PREFIX"},
    {"zero-terminated", 'z', nullptr, 0, "Records end with a zero byte instead of a newline"},
    {},
};

const char *get_key_option_name(int key) {
    const struct argp_option *option = key_format_options;
    while (option->name != nullptr && option->key != key) {
        option++;
    }
    return option->name;
}

static error_t parse_format_option(int key, char *argument, struct argp_state *state) {
    if (key == ARGP_KEY_SUCCESS) {
        key_format_validate(state->input);
    }
    const char *name = get_key_option_name(key);
    return name != nullptr && key_format_set_option(state->input, name, argument)
               ? 0
               : ARGP_ERR_UNKNOWN;
}

static const struct argp key_argp = {.options = key_format_options, .parser = parse_format_option};
static const struct argp record_argp = {.options = key_format_options + 1,
                                        .parser = parse_format_option};

const struct argp_child key_format_children[] = {{&key_argp, 0, "Reading keys:", 100}, {}};
const struct argp_child record_format_children[] = {{&record_argp, 0, "Reading keys:", 100}, {}};

error_t parse_key_operands(int key, struct argp_state *state, key_input *out) {
    if (key == ARGP_KEY_INIT) {
        state->child_inputs[0] = &out->format;
        return 0;
    }
    if (key != ARGP_KEY_ARGS) {
        return ARGP_ERR_UNKNOWN;
    }
    out->paths = (const char *const *)state->argv + state->next;
    out->path_count = (size_t)(state->argc - state->next);
    return 0;
}

static bool reads_standard_input(key_input keys) {
    for (size_t i = 0; i < keys.path_count; i++) {
        if (is_standard_stream(keys.paths[i])) {
            return true;
        }
    }
    return keys.path_count == 0;
}

error_t parse_operands(int key, const char *argument, struct argp_state *state, operands *out) {
    if (key == ARGP_KEY_ARG && out->filter_path == nullptr) {
        out->filter_path = argument;
        return 0;
    }
    if (key == ARGP_KEY_SUCCESS && out->filter_path == nullptr) {
        fatal("a FILTER file is required; see --help");
    }
    if (key == ARGP_KEY_SUCCESS && is_standard_stream(out->filter_path) &&
        reads_standard_input(out->keys)) {
        fatal("the filter and the keys cannot both come from standard input");
    }
    return parse_key_operands(key, state, &out->keys);
}
