#include "harness/cli/operands.h"
#include "harness/cli/options.h"
#include "harness/filter_commands/filter_commands.h"

#include <stdlib.h>

extern const command remove_command;

static error_t parse_option(int key, char *argument, struct argp_state *state) {
    return parse_operands(key, argument, state, state->input);
}

static const struct argp argp = {
    .parser = parse_option,
    .children = key_format_children,
    .args_doc = "FILTER [KEYS]...",
    .doc = "Take one copy of each of KEYS (default: standard input) out of a counting, cuckoo or "
           "quotient "
           "filter. If any is absent, the file is unchanged. Remove only keys that were added: "
           "removing a false positive erases another key.",
};

static int run_remove(int argc, char **argv) {
    operands files = {};
    parse_options(&remove_command, argc, argv, &files);
    remove_from_filter_file(files.filter_path, files.keys);
    return EXIT_SUCCESS;
}

const command remove_command = {
    .name = "remove",
    .summary = "Remove lines from a filter file that supports it",
    .group = GROUP_USE,
    .argp = &argp,
    .run = run_remove,
};
