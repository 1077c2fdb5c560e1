#include "harness/cli/operands.h"
#include "harness/cli/options.h"
#include "harness/filter_commands/filter_commands.h"
#include "harness/util/numbers.h"

#include <stdlib.h>

extern const command add_command;

enum : int { OPTION_FPR = 0x100 };

typedef struct arguments {
    operands files;
    double target_fpr;
} arguments;

static const struct argp_option options[] = {
    {"fpr", OPTION_FPR, "P", 0, "The target FPR of a Parquet filter, which stores none"},
    {},
};

static error_t parse_option(int key, char *argument, struct argp_state *state) {
    arguments *args = state->input;
    if (key == OPTION_FPR) {
        args->target_fpr = parse_fpr("--fpr", argument);
        return 0;
    }
    return parse_operands(key, argument, state, &args->files);
}

static const struct argp argp = {
    .options = options,
    .parser = parse_option,
    .children = key_format_children,
    .args_doc = "FILTER [KEYS]...",
    .doc = "Add KEYS, one per line (default: standard input), to a filter file. If the filter "
           "refuses a key or would exceed its target false-positive rate, the file is unchanged.",
};

static int run_add(int argc, char **argv) {
    arguments args = {};
    parse_options(&add_command, argc, argv, &args);
    add_to_filter_file(args.files.filter_path, args.files.keys, args.target_fpr);
    return EXIT_SUCCESS;
}

const command add_command = {
    .name = "add",
    .summary = "Add lines to a filter file",
    .group = GROUP_USE,
    .argp = &argp,
    .run = run_add,
};
