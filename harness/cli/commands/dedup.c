#include "harness/cli/operands.h"
#include "harness/cli/options.h"
#include "harness/filter_commands/filter_commands.h"
#include "harness/util/fatal.h"
#include "harness/util/numbers.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

extern const command dedup_command;

enum : int { OPTION_FPR = 0x100, OPTION_STATE, OPTION_WINDOW, OPTION_SEED, OPTION_CHECKPOINT };

typedef struct arguments {
    dedup_options options;
    bool has_checkpoint;
    key_input keys;
} arguments;

static const struct argp_option options[] = {
    {"fpr", OPTION_FPR, "P", 0, "The maximum fraction of new lines that may be lost; required"},
    {"state", OPTION_STATE, "FILTER", 0, "Remember the lines in this file from run to run"},
    {"capacity", 'n', "N", 0, "The capacity before the filter first grows (default: 500k)"},
    {"window", OPTION_WINDOW, "N", 0, "Remember only the previous N lines, in fixed memory"},
    {"checkpoint", OPTION_CHECKPOINT, "TIME", 0,
     "Save --state at this interval, or 'never' (default: 1min)"},
    {"seed", OPTION_SEED, "S", 0, "The hash's seed (default: that of --state, or 0)"},
    {"invert", 'v', nullptr, 0, "Print the lines that would be dropped instead"},
    {},
};

static error_t parse_option(int key, char *argument, struct argp_state *state) {
    arguments *args = state->input;
    switch (key) {
    case OPTION_FPR:
        args->options.fpr = parse_fpr("--fpr", argument);
        return 0;
    case OPTION_STATE:
        if (is_standard_stream(argument)) {
            fatal("--state takes a file, not '-'");
        }
        args->options.state_path = argument;
        return 0;
    case 'n':
        args->options.capacity = parse_count("-n", argument, 1, BL_MAX_CAPACITY);
        return 0;
    case OPTION_WINDOW:
        args->options.window = parse_count("--window", argument, 1, BL_MAX_CAPACITY);
        return 0;
    case OPTION_CHECKPOINT:
        args->options.checkpoint_seconds =
            strcmp(argument, "never") == 0 ? INFINITY : parse_duration("--checkpoint", argument);
        args->has_checkpoint = true;
        return 0;
    case OPTION_SEED:
        args->options.seed = parse_count("--seed", argument, 0, UINT64_MAX);
        args->options.has_seed = true;
        return 0;
    case 'v':
        args->options.invert = true;
        return 0;
    default:
        return parse_key_operands(key, state, &args->keys);
    }
}

static const struct argp argp = {
    .options = options,
    .parser = parse_option,
    .children = key_format_children,
    .args_doc = "--fpr P [KEYS]...",
    .doc = "Print each line of KEYS (default: standard input) whose key is new. A repeat is never "
           "printed, but each false positive loses a new line. The state is saved at each "
           "checkpoint, at the end of input, and on SIGINT, SIGTERM or SIGHUP, once all of the "
           "output so far has been read.",
};

static int run_dedup(int argc, char **argv) {
    arguments args = {.options.checkpoint_seconds = 60};
    parse_options(&dedup_command, argc, argv, &args);
    if (args.options.fpr == 0) {
        fatal("--fpr is required, as in --fpr 1e-6: up to that fraction of new lines is lost, so "
              "there is no default");
    }
    if (args.options.window != 0 && args.options.capacity != 0) {
        fatal("give -n or --window, not both: a window has a fixed size");
    }
    if (args.has_checkpoint && args.options.state_path == nullptr) {
        fatal("--checkpoint needs --state FILTER, the file to save");
    }
    dedup_lines(args.keys, args.options);
    return EXIT_SUCCESS;
}

const command dedup_command = {
    .name = "dedup",
    .summary = "Drop repeated lines, in little memory",
    .group = GROUP_USE,
    .argp = &argp,
    .run = run_dedup,
};
