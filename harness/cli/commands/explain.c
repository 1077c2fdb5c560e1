#include "harness/cli/options.h"
#include "harness/explain/trace.h"
#include "harness/util/numbers.h"

#include <stdlib.h>

extern const command explain_command;

static constexpr uint64_t max_bits = 100'000'000;

enum : int { OPTION_ADD = 0x100, OPTION_QUERY, OPTION_SEARCH, OPTION_SEED, OPTION_VARIANT };

typedef struct explain_arguments {
    trace_config config;
    GPtrArray *adds;
    GPtrArray *queries;
    const char *word_list;
} explain_arguments;

static const struct argp_option options[] = {
    {"variant", OPTION_VARIANT, "SPEC", 0,
     "classic (the default), blocked, simd, counting or cuckoo"},
    {"bits", 'm', "BITS", 0,
     "The table's size, cut to whole blocks, counters or buckets (default 32 for classic)"},
    {"hashes", 'k', "K", 0, "The bits that each key sets (default 3; 8 for simd)"},
    {"add", OPTION_ADD, "KEY", 0, "Add a key; may be repeated"},
    {"query", OPTION_QUERY, "KEY", 0, "Look a key up, after all adds; may be repeated"},
    {"find-false-positive", OPTION_SEARCH, "FILE", 0,
     "Search a word list, one word a line (- is standard input), for a false positive"},
    {"seed", OPTION_SEED, "S", 0, "The hash's seed (default 0)"},
    {},
};

static error_t parse_option(int key, char *argument, struct argp_state *state) {
    explain_arguments *arguments = state->input;
    switch (key) {
    case OPTION_VARIANT:
        arguments->config.spec = argument;
        return 0;
    case 'm':
        arguments->config.bits = parse_count("-m", argument, 1, max_bits);
        return 0;
    case 'k':
        arguments->config.hashes = parse_count("-k", argument, 1, BL_MAX_POSITIONS);
        return 0;
    case OPTION_ADD:
        g_ptr_array_add(arguments->adds, argument);
        return 0;
    case OPTION_QUERY:
        g_ptr_array_add(arguments->queries, argument);
        return 0;
    case OPTION_SEARCH:
        arguments->word_list = argument;
        return 0;
    case OPTION_SEED:
        arguments->config.seed = parse_count("--seed", argument, 0, UINT64_MAX);
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp argp = {
    .options = options,
    .parser = parse_option,
    .doc = "Draw a small filter: what each key changes, and why a lookup gets its "
           "answer.\vExamples:\n"
           "  bloomlab explain -m 32 -k 3 --add cat --add dog --query ram\n"
           "  bloomlab explain --variant cuckoo --add cat --add dog --query ram\n"
           "  bloomlab explain --add cat --find-false-positive /usr/share/dict/words\n\n"
           "bloomlab.html, installed with the docs, shows the same bits in a browser.",
};

static int run_explain(int argc, char **argv) {
    g_autoptr(GPtrArray) adds = g_ptr_array_new();
    g_autoptr(GPtrArray) queries = g_ptr_array_new();
    explain_arguments arguments = {.config = {.spec = "classic"}, .adds = adds, .queries = queries};
    common_options common = parse_options(&explain_command, argc, argv, &arguments);

    g_autoptr(trace) self = trace_new(&arguments.config);
    for (size_t i = 0; i < adds->len; i++) {
        trace_add_key(self, adds->pdata[i]);
    }
    for (size_t i = 0; i < queries->len; i++) {
        trace_query_key(self, queries->pdata[i]);
    }
    if (arguments.word_list) {
        trace_search_false_positive(self, arguments.word_list);
    }
    if (common.json) {
        print_trace_json(self);
    } else {
        print_trace(self);
    }
    return EXIT_SUCCESS;
}

const command explain_command = {
    .name = "explain",
    .summary = "Draw a small filter, and show why a lookup gets its answer",
    .group = GROUP_CHOOSE,
    .argp = &argp,
    .takes_json = true,
    .run = run_explain,
};
