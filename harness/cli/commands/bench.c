#include "harness/bench/journal.h"
#include "harness/bench/report/report.h"
#include "harness/cli/operands.h"
#include "harness/cli/options.h"
#include "harness/results/directory.h"
#include "harness/util/fatal.h"
#include "harness/util/format.h"
#include "harness/util/numbers.h"

#include <stdlib.h>

extern const command bench_command;

/* The keys up to OPTION_THREADS pass into the request under their option's name, as -n does. */
enum : int {
    OPTION_PRESET = 0x100,
    OPTION_VARIANT,
    OPTION_FPR,
    OPTION_BITS,
    OPTION_EXPERIMENT,
    OPTION_OPERATION,
    OPTION_HIT_RATE,
    OPTION_BATCH,
    OPTION_TIERS,
    OPTION_KEY_KIND,
    OPTION_KEYS,
    OPTION_ABSENT,
    OPTION_SEED,
    OPTION_REPETITIONS,
    OPTION_PROBES,
    OPTION_MIX,
    OPTION_ZIPF,
    OPTION_QUERIES,
    OPTION_SIZE_BY_TRIAL,
    OPTION_COUNTERS,
    OPTION_THREADS,
    OPTION_OUT,
    OPTION_NO_PLOTS,
    OPTION_DRY_RUN,
    OPTION_RESUME,
    OPTION_SHARD,
    OPTION_REPEAT,
};

static const struct argp_option options[] = {
    {.doc = "What to measure:"},
    {"preset", OPTION_PRESET, "NAME", 0,
     "quick (the default), full, peers, lesson, threads, or grid (the default with -n, --fpr or "
     "--bits-per-key)"},
    {"variant", OPTION_VARIANT, "SPEC", 0,
     "A filter, such as classic:k=7, or a range, such as cuckoo:fp_bits=8..16; may be repeated"},
    {"sizes", 'n', "N,...", 0, "Numbers of keys"},
    {"fpr", OPTION_FPR, "P,...", 0, "Target false-positive rates"},
    {"bits-per-key", OPTION_BITS, "B,...", 0, "Table sizes, instead of FPRs"},
    {"experiment", OPTION_EXPERIMENT, "NAME,...", 0,
     "Only these: overview, bits, k, overfill, size, hit-rate, tradeoff, structured, peers, batch, "
     "threads, front, load, mixed, latency, growth, small, skew, replay, range"},
    {"operation", OPTION_OPERATION, "NAME,...", 0,
     "Only these: accuracy, add, lookup, remove, concurrent-add, concurrent-lookup, inline-lookup, "
     "dependent-lookup, timed-add, timed-lookup, timed-remove, mixed, replay, create, build, "
     "multi-lookup"},
    {"hit-rate", OPTION_HIT_RATE, "R,...", 0, "Fractions of lookups that are for added keys"},
    {"mix", OPTION_MIX, "WEIGHTS", 0,
     "Interleave calls, as in add=10,lookup=80,remove=10; may be repeated"},
    {"zipf", OPTION_ZIPF, "S,...", 0, "Skew the lookups: the key of rank r has the weight 1/r^S"},
    {"size-by-trial", OPTION_SIZE_BY_TRIAL, nullptr, 0,
     "Size baselines, and plug-ins without a model, by their measured FPR"},
    {"counters", OPTION_COUNTERS, nullptr, 0,
     "Also count cycles, instructions, cache misses and branch misses"},
    {"batch", OPTION_BATCH, "N,...", 0, "Keys in each call, or 'single'; usually 4096 and single"},
    {"tiers", OPTION_TIERS, "TIER,...", 0, "Several tiers side by side, or 'all'"},
    {"threads", OPTION_THREADS, "N,...", OPTION_ARG_OPTIONAL,
     "Scaling over threads; up to one for each core unless given"},
    {.doc = "Keys:"},
    {"key-kind", OPTION_KEY_KIND, "KIND,...", 0,
     "random, sequential, multiples, hashes, decimal, words, urls, prefixed, digests"},
    {"keys", OPTION_KEYS, "FILE", 0, "Your own, one on each line; half are held out as absent"},
    {"absent", OPTION_ABSENT, "FILE", 0, "Take the absent keys from here, and add all of --keys"},
    {"queries", OPTION_QUERIES, "FILE", 0, "Replay these lookups in order, on all of --keys"},
    {"seed", OPTION_SEED, "S", 0, "For keys and filters (0)"},
    {.doc = "Budget:"},
    {"repetitions", OPTION_REPETITIONS, "N", 0, "Of each timing"},
    {"probes", OPTION_PROBES, "N", 0, "The maximum of absent keys for one FPR"},
    {.doc = "The run:"},
    {"out", OPTION_OUT, "DIR", 0, "Its directory, instead of a new one under results/"},
    {"no-plots", OPTION_NO_PLOTS, nullptr, 0, "Leave the pictures and the report to `plot`"},
    {"dry-run", OPTION_DRY_RUN, nullptr, 0, "List the cases with their time and memory, and stop"},
    {"resume", OPTION_RESUME, nullptr, 0, "Continue the run in DIR, or the latest unfinished one"},
    {"shard", OPTION_SHARD, "I/N", 0, "Measure the I-th of N parts, into DIR/shard-I-of-N"},
    {"repeat", OPTION_REPEAT, "RUN", 0, "Measure again what that run measured, with its seeds"},
    {},
};

typedef struct bench_arguments {
    journal *job;
    bool no_plots, dry_run;
} bench_arguments;

static void parse_shard(journal *job, const char *text) {
    g_auto(GStrv) parts = g_strsplit(text, "/", -1);
    if (g_strv_length(parts) != 2) {
        fatal("--shard takes an index and a count, as in 2/8, not '%s'", text);
    }
    job->shard_count = parse_count("--shard's N", parts[1], 1, 100'000);
    job->shard_index = parse_count("--shard's I", parts[0], 1, job->shard_count);
}

/* argp takes an optional argument only after '='. */
static const char *get_threads_argument(const char *text, struct argp_state *state) {
    if (!text && state->next < state->argc && g_ascii_isdigit(state->argv[state->next][0])) {
        return state->argv[state->next++];
    }
    const char *counts = "";
    unsigned cpu_count = get_cpu_list()->ids->len;
    for (unsigned threads = 1; threads < cpu_count; threads *= 2) {
        counts = intern_printf("%s%u,", counts, threads);
    }
    return text ? text : intern_printf("%s%u", counts, cpu_count);
}

static error_t parse_option(int key, char *text, struct argp_state *state) {
    bench_arguments *arguments = state->input;
    journal *job = arguments->job;
    if (key == ARGP_KEY_INIT) {
        state->child_inputs[0] = job->requested;
    } else if (key == 'n' || (key >= OPTION_PRESET && key <= OPTION_THREADS)) {
        const struct argp_option *option = options;
        while (option->key != key) {
            option++;
        }
        const char *argument = text ? text : "";
        request_set(job->requested, option->name,
                    key == OPTION_THREADS ? get_threads_argument(text, state) : argument);
    } else if (key == OPTION_OUT || (key == ARGP_KEY_ARG && job->resume && !job->directory)) {
        job->directory = text;
    } else if (key == OPTION_NO_PLOTS) {
        arguments->no_plots = true;
    } else if (key == OPTION_DRY_RUN) {
        arguments->dry_run = true;
    } else if (key == OPTION_RESUME) {
        job->resume = true;
    } else if (key == OPTION_SHARD) {
        parse_shard(job, text);
    } else if (key == OPTION_REPEAT) {
        job->repeat_path = text;
    } else {
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static error_t parse_key_option(int key, char *text, struct argp_state *state) {
    const char *name = get_key_option_name(key);
    if (name == nullptr) {
        return ARGP_ERR_UNKNOWN;
    }
    request_set(state->input, name, text ? text : "");
    return 0;
}

static const struct argp key_argp = {.options = key_format_options, .parser = parse_key_option};
static const struct argp_child children[] = {{&key_argp, 0, "Reading --keys and --absent:", 100},
                                             {}};

static const struct argp argp = {
    .options = options,
    .parser = parse_option,
    .children = children,
    .args_doc = "\n--resume [DIR]",
    .doc = "Measure the speed, memory and false-positive rate of filters, and plot them.",
};

static void print_key_counts(const key_file *file, const request *requested) {
    print_notice("%s: %s lines, of which %s are repeats", requested->keys_path,
                 format_integer(file->counts.lines).text,
                 format_integer(file->counts.repeats).text);
    const char *lookups_path =
        requested->queries_path ? requested->queries_path : requested->absent_path;
    if (lookups_path) {
        print_notice("%s: %s lines, of which %s are repeats and %s are members", lookups_path,
                     format_integer(file->absent_counts.lines).text,
                     format_integer(file->absent_counts.repeats).text,
                     format_integer(file->absent_counts.members).text);
    }
    print_notice("%s distinct keys to add, and %s known to be absent",
                 format_integer(file->source.max_members).text,
                 format_integer(file->source.count - file->source.max_members).text);
}

static int run_bench(int argc, char **argv) {
    g_auto(journal) job = {.requested = request_new()};
    bench_arguments arguments = {.job = &job};
    bool json = parse_options(&bench_command, argc, argv, &arguments).json;
    journal_prepare(&job);
    /* Shards are plotted together, once all are done. */
    bool draws_plots = !arguments.no_plots && !arguments.dry_run && job.shard_count == 0;
    if (draws_plots) {
        chart_require_gnuplot();
    }
    if (!arguments.dry_run) {
        sweep_require_memory(job.plan);
    }
    if (job.plan->file) {
        print_key_counts(job.plan->file, job.requested);
    }
    if (arguments.dry_run) {
        sweep_print(job.plan, job.groups_done, json);
        return EXIT_SUCCESS;
    }
    const char *reason = job.requested->reads_counters ? open_counters(&hardware_events) : nullptr;
    if (reason) {
        print_notice("--counters: the columns of unavailable events stay empty (%s)", reason);
    }
    journal_run(&job);
    close_counters();
    g_autoptr(run) results = run_read(&job.directory, 1);
    report_print(results, json);
    fprintf(stderr, "\nResults: %s\n", job.directory);
    if (draws_plots) {
        fprintf(stderr, "Report:  %s\n",
                report_write(results, get_plot_directory(job.directory), false));
    }
    return results->failed_labels->len ? EXIT_CHECK_FAILED : EXIT_SUCCESS;
}

const command bench_command = {
    .name = "bench",
    .summary = "Measure speed, memory and false positives, and plot them",
    .group = GROUP_MEASURE,
    .argp = &argp,
    .takes_json = true,
    .takes_plugins = true,
    .run = run_bench,
};
