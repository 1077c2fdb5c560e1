#include "harness/cli/operands.h"
#include "harness/cli/options.h"
#include "harness/filter_commands/filter_commands.h"
#include "harness/util/fatal.h"
#include "harness/util/numbers.h"

#include <stdlib.h>

extern const command build_command;

enum : int {
    OPTION_VARIANT = 0x100,
    OPTION_FPR,
    OPTION_BITS_PER_KEY,
    OPTION_MEMORY,
    OPTION_SEED,
    OPTION_FORMAT,
    OPTION_THREADS,
};

typedef struct arguments {
    bl_config config;
    const char *output_path;
    key_input keys;
} arguments;

static const struct argp_option options[] = {
    {"output", 'o', "FILTER", 0, "The file to write, or - for standard output"},
    {"variant", OPTION_VARIANT, "SPEC", 0, "The variant, as in classic:k=7 (default: simd)"},
    {"capacity", 'n', "N", 0, "Plan for N keys (default: as many as given)"},
    {"fpr", OPTION_FPR, "P", 0, "The target false-positive rate (default: 1%)"},
    {"bits-per-key", OPTION_BITS_PER_KEY, "B", 0, "Size the filter by bits per key instead"},
    {"memory", OPTION_MEMORY, "SIZE", 0, "Give the table's size instead, as in 300MB"},
    {"seed", OPTION_SEED, "S", 0, "The hash's seed (default: 0)"},
    {"format", OPTION_FORMAT, "FORMAT", 0, "native (the default) or parquet"},
    {"threads", OPTION_THREADS, "N", 0,
     "Threads that fill the table; any N gives the same file (default: 1)"},
    {},
};

static error_t parse_option(int key, char *argument, struct argp_state *state) {
    arguments *args = state->input;
    bl_config *config = &args->config;
    switch (key) {
    case 'o':
        args->output_path = argument;
        return 0;
    case 'n':
        config->capacity = parse_count("-n", argument, 0, BL_MAX_CAPACITY);
        config->capacity = MAX(config->capacity, 1);
        return 0;
    case OPTION_VARIANT:
        config->variant = argument;
        return 0;
    case OPTION_FPR:
        config->fpr = parse_fpr("--fpr", argument);
        return 0;
    case OPTION_BITS_PER_KEY:
        config->bits_per_key = parse_positive("--bits-per-key", argument);
        return 0;
    case OPTION_MEMORY:
        config->bits = 8 * parse_bytes("--memory", argument);
        return 0;
    case OPTION_SEED:
        config->seed = parse_count("--seed", argument, 0, UINT64_MAX);
        return 0;
    case OPTION_FORMAT:
        config->format = parse_file_format(argument)->id;
        return 0;
    case OPTION_THREADS:
        config->threads = (unsigned)parse_count("--threads", argument, 1, 1024);
        return 0;
    default:
        return parse_key_operands(key, state, &args->keys);
    }
}

static const struct argp argp = {
    .options = options,
    .parser = parse_option,
    .children = key_format_children,
    .args_doc = "-o FILTER [KEYS]...",
    .doc = "Make a filter file from KEYS, which has one key per line (default: standard input). "
           "Without -n it is sized for the distinct keys given; a variant that can remove keys "
           "stores each repeat, and is sized for all lines.",
};

static int run_build(int argc, char **argv) {
    arguments args = {};
    parse_options(&build_command, argc, argv, &args);
    const bl_config *config = &args.config;
    if (args.output_path == nullptr) {
        fatal("-o FILTER is required: the file to write");
    }
    if ((config->fpr != 0) + (config->bits_per_key != 0) + (config->bits != 0) > 1) {
        fatal("give only one of --fpr, --bits-per-key and --memory");
    }
    build_filter_file(args.output_path, args.keys, args.config);
    return EXIT_SUCCESS;
}

const command build_command = {
    .name = "build",
    .summary = "Make a filter file from lines",
    .group = GROUP_USE,
    .argp = &argp,
    .run = run_build,
};
