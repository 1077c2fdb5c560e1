#include "harness/cli/options.h"
#include "harness/filter_commands/filter_commands.h"
#include "harness/util/fatal.h"
#include "harness/util/numbers.h"

#include <stdlib.h>

extern const command merge_command;

enum : int { OPTION_FPR = 0x100 };

typedef struct arguments {
    const char *output_path;
    GPtrArray *input_paths;
    double target_fpr;
} arguments;

static const struct argp_option options[] = {
    {"output", 'o', "FILTER", 0, "The file to write, which may be one of the inputs"},
    {"fpr", OPTION_FPR, "P", 0, "The target FPR of Parquet filters, which store none"},
    {},
};

static error_t parse_option(int key, char *argument, struct argp_state *state) {
    arguments *args = state->input;
    switch (key) {
    case 'o':
        args->output_path = argument;
        return 0;
    case OPTION_FPR:
        args->target_fpr = parse_fpr("--fpr", argument);
        return 0;
    case ARGP_KEY_ARG:
        g_ptr_array_add(args->input_paths, argument);
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp argp = {
    .options = options,
    .parser = parse_option,
    .args_doc = "-o FILTER FILTER...",
    .doc = "Write the union of classic, blocked, simd or counting filters that have the same "
           "settings. Build each shard with -n set to the total key count.",
};

static int run_merge(int argc, char **argv) {
    g_autoptr(GPtrArray) input_paths = g_ptr_array_new();
    arguments args = {.input_paths = input_paths};
    parse_options(&merge_command, argc, argv, &args);
    if (args.output_path == nullptr || input_paths->len == 0) {
        fatal("-o FILTER and the filters to merge are required; see --help");
    }
    merge_filter_files(args.output_path, input_paths, args.target_fpr);
    return EXIT_SUCCESS;
}

const command merge_command = {
    .name = "merge",
    .summary = "Join filter files that have the same settings",
    .group = GROUP_USE,
    .argp = &argp,
    .run = run_merge,
};
