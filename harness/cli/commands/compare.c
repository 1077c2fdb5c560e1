#include "harness/bench/report/report.h"
#include "harness/cli/options.h"
#include "harness/results/directory.h"
#include "harness/util/fatal.h"

#include <stdlib.h>

extern const command compare_command;

enum : int { OPTION_NO_PLOTS = 256 };

typedef struct compare_options {
    const char *runs[2];
    const char *out;
    bool no_plots;
} compare_options;

static error_t parse_option(int key, char *argument, struct argp_state *state) {
    compare_options *options = state->input;
    switch (key) {
    case 'o':
        options->out = argument;
        return 0;
    case OPTION_NO_PLOTS:
        options->no_plots = true;
        return 0;
    case ARGP_KEY_ARG:
        if (state->arg_num < 2) {
            options->runs[state->arg_num] = argument;
        }
        return 0;
    case ARGP_KEY_END:
        if (state->arg_num != 2) {
            fatal("name the directories of two runs, not %u", state->arg_num);
        }
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp argp = {
    .options =
        (const struct argp_option[]){
            {"out", 'o', "DIR", 0, "Where the plot goes; by default, among the second run's plots"},
            {"no-plots", OPTION_NO_PLOTS, nullptr, 0, "Only print"},
            {}},
    .parser = parse_option,
    .args_doc = "RUN RUN",
    .doc = "Give the ratio of each case of the second run (B) to the first (A), with its interval."
           "\vA ratio that noise or drift between runs can explain is \"no difference\".",
};

static int run_compare(int argc, char **argv) {
    compare_options options = {};
    bool json = parse_options(&compare_command, argc, argv, &options).json;
    g_autoptr(run) before = run_read(&options.runs[0], 1);
    g_autoptr(run) after = run_read(&options.runs[1], 1);
    const char *directory =
        options.out
            ? options.out
            : intern_printf("%s/against-%s", get_plot_directory(options.runs[1]), before->name);
    const char *page = report_compare(before, after, json, options.no_plots ? nullptr : directory);
    if (page) {
        fprintf(stderr, "\nReport: %s\n", page);
    }
    return EXIT_SUCCESS;
}

const command compare_command = {
    .name = "compare",
    .summary = "Show what changed between two runs",
    .group = GROUP_MEASURE,
    .argp = &argp,
    .takes_json = true,
    .run = run_compare,
};
