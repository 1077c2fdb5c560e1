#include "harness/cli/options.h"
#include "harness/plot/chart.h"
#include "harness/reproduce/findings.h"
#include "harness/results/directory.h"
#include "harness/util/fatal.h"

#include "harness/util/numbers.h"

#include <stdlib.h>

extern const command reproduce_command;

enum : int { OPTION_LIST = 256, OPTION_FULL, OPTION_CLAIMS, OPTION_OUT, OPTION_SEED };

typedef struct reproduce_options {
    bool list;
    reproduction mode;
    const char *claims_path;
    const char *out;
    char **ids;
    size_t id_count;
} reproduce_options;

static const struct argp_option option_list[] = {
    {"list", OPTION_LIST, nullptr, 0, "Show the claims, and measure nothing"},
    {"full", OPTION_FULL, nullptr, 0, "Use the sources' own sizes, and many more probes"},
    {"claims", OPTION_CLAIMS, "FILE", 0, "Take the claims from your own CSV file"},
    {"out", OPTION_OUT, "DIR", 0, "Write the run here (default: a new directory in results/)"},
    {"seed", OPTION_SEED, "S", 0, "Use other keys and hash seeds (default 0)"},
    {},
};

static error_t parse_option(int key, char *argument, struct argp_state *state) {
    reproduce_options *options = state->input;
    switch (key) {
    case OPTION_LIST:
        options->list = true;
        return 0;
    case OPTION_FULL:
        options->mode.full = true;
        return 0;
    case OPTION_CLAIMS:
        options->claims_path = argument;
        return 0;
    case OPTION_OUT:
        options->out = argument;
        return 0;
    case OPTION_SEED:
        options->mode.seed = parse_count("--seed", argument, 0, UINT64_MAX);
        return 0;
    case ARGP_KEY_ARGS:
        options->ids = state->argv + state->next;
        options->id_count = state->argc - state->next;
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp argp = {
    .options = option_list,
    .parser = parse_option,
    .args_doc = "[ID...]",
    .doc = "Measure published figures again, and give each a verdict: reproduced, differs, "
           "same-order, inconclusive, input or not-run.\vAn ID also selects the ids that start "
           "with it and a hyphen, so `parquet` is "
           "a whole source; --list ends with the sources and their ids. The exit status is 1 if a "
           "verdict is not the one recorded for it.",
};

static int run_reproduce(int argc, char **argv) {
    reproduce_options options = {};
    bool json = parse_options(&reproduce_command, argc, argv, &options).json;
    g_autoptr(GArray) claims = claims_read(options.claims_path);
    claims_select(claims, options.ids, options.id_count);
    if (options.list) {
        print_claims(claims, json);
        return EXIT_SUCCESS;
    }
    chart_require_gnuplot();
    const char *directory = create_run_directory(options.out, "reproduce");
    g_autoptr(GPtrArray) findings = reproduce_claims(claims, options.mode, directory);
    const char *page = write_claims_report(findings, options.mode, get_plot_directory(directory));
    print_findings(findings, options.id_count > 0 || options.claims_path, json);
    fflush(stdout);
    print_notice("the report is %s", page);
    int status = EXIT_SUCCESS;
    FOR_EACH_POINTER(const finding, found, findings) {
        if (found->is_unexpected) {
            print_notice("%s: '%s' is not the verdict recorded in its column 'expected'",
                         found->claim->id, verdict_names[found->verdict]);
            status = EXIT_CHECK_FAILED;
        }
    }
    return status;
}

const command reproduce_command = {
    .name = "reproduce",
    .summary = "Measure published figures again, with a verdict on each",
    .group = GROUP_MEASURE,
    .argp = &argp,
    .takes_json = true,
    .takes_plugins = true,
    .run = run_reproduce,
};
