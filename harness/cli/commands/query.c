#include "harness/cli/operands.h"
#include "harness/cli/options.h"
#include "harness/filter_commands/filter_commands.h"
#include "harness/util/fatal.h"

#include <inttypes.h>
#include <stdlib.h>

extern const command query_command;

enum : int { OPTION_FORMAT = 0x100 };

typedef struct arguments {
    operands files;
    query_options options;
} arguments;

static const struct argp_option options[] = {
    {"invert", 'v', nullptr, 0, "Print the lines whose key is certainly absent instead"},
    {"count", 'c', nullptr, 0, "Print only how many there are"},
    {"format", OPTION_FORMAT, "FORMAT", 0, "Accept only native, or only parquet (default: either)"},
    {},
};

static error_t parse_option(int key, char *argument, struct argp_state *state) {
    arguments *args = state->input;
    switch (key) {
    case 'v':
        args->options.invert = true;
        return 0;
    case 'c':
        args->options.count_only = true;
        return 0;
    case OPTION_FORMAT:
        args->options.format = parse_file_format(argument);
        return 0;
    default:
        return parse_operands(key, argument, state, &args->files);
    }
}

static const struct argp argp = {
    .options = options,
    .parser = parse_option,
    .children = key_format_children,
    .args_doc = "FILTER [KEYS]...",
    .doc = "Print each line of KEYS (default: standard input) whose key may be in the "
           "filter. As with grep, the exit status is 1 if there are none.",
};

static int run_query(int argc, char **argv) {
    arguments args = {};
    parse_options(&query_command, argc, argv, &args);
    uint64_t match_count = query_filter_file(args.files.filter_path, args.files.keys, args.options);
    if (args.options.count_only) {
        printf("%" PRIu64 "\n", match_count);
    }
    return match_count != 0 ? EXIT_SUCCESS : EXIT_CHECK_FAILED;
}

const command query_command = {
    .name = "query",
    .summary = "Print the lines that may be in a filter",
    .group = GROUP_USE,
    .argp = &argp,
    .run = run_query,
};
