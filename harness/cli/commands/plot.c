#include "harness/bench/report/report.h"
#include "harness/cli/options.h"
#include "harness/results/directory.h"
#include "harness/util/fatal.h"
#include "harness/util/numbers.h"

#include <stdlib.h>

extern const command plot_command;

enum : int { OPTION_PAPER = 256, OPTION_FORMAT };

static const char *const format_names[] = {
    [EXPORT_CSV] = "csv", [EXPORT_LATEX] = "latex", [EXPORT_GBENCH] = "gbench"};

typedef struct plot_options {
    const char *const *runs;
    size_t run_count;
    const char *out;
    bool for_paper;
    bool has_format;
    export_format format;
} plot_options;

static error_t parse_option(int key, char *argument, struct argp_state *state) {
    plot_options *options = state->input;
    switch (key) {
    case 'o':
        options->out = argument;
        return 0;
    case OPTION_PAPER:
        options->for_paper = true;
        return 0;
    case OPTION_FORMAT:
        options->format = (export_format)parse_choice("--format", argument, CHOICES(format_names));
        options->has_format = true;
        return 0;
    case ARGP_KEY_ARGS:
        options->runs = (const char *const *)&state->argv[state->next];
        options->run_count = (size_t)(state->argc - state->next);
        return 0;
    case ARGP_KEY_NO_ARGS:
        fatal("name the directory of a run, such as results/reference");
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp argp = {
    .options =
        (const struct argp_option[]){
            {"out", 'o', "DIR", 0, "Where the plots go; by default, where bench put them"},
            {"paper", OPTION_PAPER, nullptr, 0,
             "Also draw PDFs for one and two columns of a paper"},
            {"format", OPTION_FORMAT, "NAME", 0,
             "Print the summary as csv, latex or gbench (Google Benchmark's JSON), and draw "
             "nothing without --paper or --out"},
            {}},
    .parser = parse_option,
    .args_doc = "RUN...",
    .doc =
        "Print a run's tables, and draw its plots and report.html."
        "\vRUN is a directory that bench wrote, or one that holds its shards. Several are taken as "
        "one run; times from different machines are shown apart.",
};

static int run_plot(int argc, char **argv) {
    plot_options options = {};
    bool json = parse_options(&plot_command, argc, argv, &options).json;
    if (json && options.has_format) {
        fatal("--json and --format both choose what is printed; give one");
    }
    g_autoptr(run) results = run_read(options.runs, options.run_count);
    const char *page = nullptr;
    if (!options.has_format || options.for_paper || options.out) {
        chart_require_gnuplot();
        page =
            report_write(results, options.out ? options.out : get_plot_directory(options.runs[0]),
                         options.for_paper);
    }
    if (options.has_format) {
        report_export(results, options.format);
    } else {
        report_print(results, json);
    }
    if (page) {
        fprintf(stderr, "\nReport: %s\n", page);
    }
    return EXIT_SUCCESS;
}

const command plot_command = {
    .name = "plot",
    .summary = "Draw a run's plots and report again",
    .group = GROUP_MEASURE,
    .argp = &argp,
    .takes_json = true,
    .run = run_plot,
};
