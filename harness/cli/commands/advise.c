#include "harness/advise/output.h"
#include "harness/cli/operands.h"
#include "harness/cli/options.h"
#include "harness/plot/chart.h"
#include "harness/results/directory.h"
#include "harness/util/fatal.h"
#include "harness/util/json.h"
#include "harness/util/numbers.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

extern const command advise_command;

enum : int {
    OPTION_HIT_RATE = 0x100,
    OPTION_LOOKUP_COST,
    OPTION_LOOKUPS_PER_ADD,
    OPTION_BYTE_COST,
    OPTION_MEMORY,
    OPTION_BITS,
    OPTION_MAX_FPR,
    OPTION_BATCH,
    OPTION_FILTERS,
    OPTION_KEY_TYPE,
    OPTION_KEYS,
    OPTION_STATIC,
    OPTION_DYNAMIC,
    OPTION_GROWS,
    OPTION_FORGETS,
    OPTION_REMOVES,
    OPTION_PRESET,
    OPTION_VARIANT,
    OPTION_OUT,
    OPTION_NO_MAP,
    OPTION_VERIFY,
};

static const struct argp_option options[] = {
    {.doc = "The workload:", .group = 1},
    {"preset", OPTION_PRESET, "NAME", 0,
     "Start from a typical one, which other options change: lsm, join, crawler, events, cdn, "
     "blocklist, usernames or sync"},
    {"count", 'n', "N", 0, "Keys in the set, such as 10M"},
    {"hit-rate", OPTION_HIT_RATE, "R", 0, "The fraction of lookups whose key is in the set"},
    {"lookup-cost", OPTION_LOOKUP_COST, "TIME", 0, "The lookup that a filter saves, such as 100us"},
    {"lookups-per-add", OPTION_LOOKUPS_PER_ADD, "X", 0, "Lookups for each key added (default 10)"},
    {"byte-cost", OPTION_BYTE_COST, "TIME", 0, "To send one byte, for a filter that is sent"},
    {"filters", OPTION_FILTERS, "N", 0,
     "Filters that each key is looked up in (default 1); the other options describe one"},
    {"batch", OPTION_BATCH, "N", 0, "Keys in each call (default 1: single calls)"},
    {"key-type", OPTION_KEY_TYPE, "TYPE", 0,
     "u64 (the default), hash, string or url; with --keys, the types of `build`"},
    {"keys", OPTION_KEYS, "FILE", 0, "A sample of your keys; without -n, all of them"},
    {.doc = "Limits:", .group = 2},
    {"memory", OPTION_MEMORY, "SIZE", 0, "The largest table, such as 64MiB"},
    {"bits-per-key", OPTION_BITS, "B", 0, "The same limit, for each key"},
    {"max-fpr", OPTION_MAX_FPR, "P", 0, "The highest false-positive rate"},
    {.doc = "How the set changes:", .group = 3},
    {"static", OPTION_STATIC, nullptr, 0, "All keys are known beforehand"},
    {"dynamic", OPTION_DYNAMIC, nullptr, 0, "Keys are added over time, up to -n (the default)"},
    {"grows", OPTION_GROWS, nullptr, 0, "The set may outgrow -n"},
    {"removes", OPTION_REMOVES, nullptr, 0, "Keys are also removed"},
    {"forgets", OPTION_FORGETS, nullptr, 0,
     "Only the last -n adds must be found, so a filter may forget older keys instead of removing "
     "them"},
    {.doc = "The search and its output:", .group = 4},
    {"variant", OPTION_VARIANT, "SPEC", 0, "Consider only this variant; may be repeated"},
    {"out", OPTION_OUT, "DIR", 0, "A new directory for the map and a record of the advice"},
    {"no-map", OPTION_NO_MAP, nullptr, 0,
     "Draw no map; with --json, the default unless --out is given"},
    {"verify", OPTION_VERIFY, nullptr, 0,
     "Also run every candidate end to end, and fail if the advised one costs 10% more than the "
     "best"},
    {},
};

typedef struct option_value {
    int key;
    const char *text;
} option_value;

typedef struct advise_arguments {
    GArray *options; /* option_value, applied once the preset is known */
    const advice_preset *preset;
    GPtrArray *variants;
    key_format sample_format;
    const char *out;
    bool no_map;
    bool verify;
} advise_arguments;

static error_t parse_option(int key, char *argument, struct argp_state *state) {
    advise_arguments *requested = state->input;
    if (key == 'n' || (key >= OPTION_HIT_RATE && key <= OPTION_REMOVES)) {
        g_array_append_vals(requested->options, &(option_value){key, argument}, 1);
        return 0;
    }
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &requested->sample_format;
        return 0;
    case OPTION_PRESET:
        requested->preset = parse_advice_preset(argument);
        return 0;
    case OPTION_VARIANT:
        g_ptr_array_add(requested->variants, argument);
        return 0;
    case OPTION_OUT:
        requested->out = argument;
        return 0;
    case OPTION_NO_MAP:
        requested->no_map = true;
        return 0;
    case OPTION_VERIFY:
        requested->verify = true;
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static double parse_nanoseconds(const char *option, const char *text) {
    double seconds = parse_duration(option, text);
    if (seconds > 3600) {
        fatal("%s takes at most an hour, not '%s'", option, text);
    }
    return seconds * 1e9;
}

static void apply_option(scenario *needs, option_value option, bool has_sample) {
    switch (option.key) {
    case 'n':
        needs->keys = parse_count("-n", option.text, 1, MAX_ADVISED_KEYS);
        break;
    case OPTION_HIT_RATE:
        needs->hit_rate = parse_fraction("--hit-rate", option.text);
        break;
    case OPTION_LOOKUP_COST:
        needs->saved_ns = parse_nanoseconds("--lookup-cost", option.text);
        break;
    case OPTION_LOOKUPS_PER_ADD:
        needs->lookups_per_add = fmax(parse_positive("--lookups-per-add", option.text), 1e-12);
        break;
    case OPTION_BYTE_COST:
        needs->byte_ns = parse_nanoseconds("--byte-cost", option.text);
        break;
    case OPTION_MEMORY:
        needs->memory = parse_bytes("--memory", option.text);
        needs->bits_per_key = 0;
        break;
    case OPTION_BITS:
        needs->bits_per_key = fmin(parse_positive("--bits-per-key", option.text), 1e6);
        break;
    case OPTION_MAX_FPR:
        needs->max_fpr = parse_fpr("--max-fpr", option.text);
        break;
    case OPTION_FILTERS:
        needs->filters = parse_count("--filters", option.text, 1, MAX_ADVISED_FILTERS);
        break;
    case OPTION_BATCH:
        needs->batch = parse_count("--batch", option.text, 1, 1'000'000);
        break;
    case OPTION_KEY_TYPE:
        if (has_sample) {
            key_format_set_option(&needs->sample_format, "key-type", option.text);
        } else {
            needs->key_kind = parse_key_type(option.text)->kind;
        }
        break;
    case OPTION_KEYS:
        needs->key_kind = KEYS_FILE;
        needs->sample_path = option.text;
        break;
    default:
        break;
    }
}

static bool has_option(const advise_arguments *requested, int key) {
    for (guint i = 0; i < requested->options->len; i++) {
        if (g_array_index(requested->options, option_value, i).key == key) {
            return true;
        }
    }
    return false;
}

/* Any of these five options replaces what a preset says of all. */
static void apply_mutability(scenario *needs, const advise_arguments *requested) {
    bool is_static = has_option(requested, OPTION_STATIC);
    bool grows = has_option(requested, OPTION_GROWS);
    bool removes = has_option(requested, OPTION_REMOVES);
    bool forgets = has_option(requested, OPTION_FORGETS);
    bool changes = forgets || grows || removes || has_option(requested, OPTION_DYNAMIC);
    if (is_static && changes) {
        fatal("--static cannot go with --dynamic, --grows, --removes or --forgets");
    }
    if (is_static || changes) {
        needs->is_static = is_static;
        needs->grows = grows;
        needs->removes = removes;
        needs->forgets = forgets;
    }
}

static scenario build_scenario(const advise_arguments *requested) {
    scenario needs = requested->preset
                         ? requested->preset->needs
                         : (scenario){SCENARIO_NO_LIMITS, .hit_rate = NAN, .saved_ns = NAN,
                                      .lookups_per_add = 10, .batch = 1};
    needs.sample_format = requested->sample_format;
    for (guint i = 0; i < requested->options->len; i++) {
        apply_option(&needs, g_array_index(requested->options, option_value, i),
                     has_option(requested, OPTION_KEYS));
    }
    key_format_require_file(&needs.sample_format, needs.sample_path);
    apply_mutability(&needs, requested);
    if (has_option(requested, OPTION_MEMORY) && has_option(requested, OPTION_BITS)) {
        fatal("give --memory or --bits-per-key, not both");
    }
    if (has_option(requested, OPTION_KEYS) && !has_option(requested, 'n')) {
        needs.keys = 0;
    } else if (needs.keys == 0) {
        fatal("give -n (the number of keys), --hit-rate and --lookup-cost, or a --preset; see "
              "--help");
    }
    if (isnan(needs.hit_rate)) {
        fatal("give --hit-rate, the fraction of lookups whose key is in the set, such as 10%%");
    }
    if (isnan(needs.saved_ns)) {
        fatal("give --lookup-cost, the time of the lookup that a filter saves, such as 100us");
    }
    return needs;
}

static const struct argp argp = {
    .options = options,
    .parser = parse_option,
    .children = record_format_children,
    .doc =
        "Choose the filter, and the size, that make a lookup cheapest on this machine. It takes a "
        "few seconds.\v"
        "Examples:\n"
        "  bloomlab advise -n 10M --hit-rate 10% --lookup-cost 100us\n"
        "  bloomlab advise --preset lsm -n 5M\n\n"
        "Exit status: 1 if nothing fits, the machine is too busy to rank, a plug-in misses a key "
        "or --verify fails.",
};

/* A map that was not requested must not prevent the advice. */
static bool should_draw_map(const advise_arguments *requested, bool json) {
    if (requested->no_map || (json && !requested->out)) {
        return false;
    }
    if (requested->out) {
        chart_require_gnuplot();
        return true;
    }
    g_autofree char *gnuplot = g_find_program_in_path("gnuplot");
    if (!gnuplot || access(".", W_OK) != 0) {
        print_notice("no map: %s",
                     gnuplot ? "this directory is read-only" : "gnuplot is not on PATH");
        return false;
    }
    return true;
}

static void save_advice(const advice *result, const char *directory, bool draws_map,
                        json_t *document) {
    json_set_text(document, "map",
                  draws_map ? advice_save_map(result, get_plot_directory(directory)) : nullptr);
    json_auto_t *manifest = manifest_new("advise");
    json_object_set(manifest, "advice", document);
    manifest_write(directory, manifest);
}

static int run_advise(int argc, char **argv) {
    g_autoptr(GArray) values = NEW_ARRAY(option_value);
    g_autoptr(GPtrArray) specs = g_ptr_array_new();
    advise_arguments requested = {.options = values, .variants = specs};
    bool json = parse_options(&advise_command, argc, argv, &requested).json;
    bool draws_map = should_draw_map(&requested, json);
    g_autoptr(advice) result = advice_new(build_scenario(&requested), specs);
    const char *directory = requested.out ? create_run_directory(requested.out, "advice") : nullptr;

    advice_decide(result, draws_map ? MAP_KEYS : 0);
    bool has_answer = result->ranking->len > 0;
    bool passed = has_answer && result->speeds.failed->len == 0;
    json_auto_t *document = advice_to_json(result, requested.preset);
    if (!json) {
        advice_print(result, requested.preset);
        fflush(stdout);
    }
    if (requested.verify && has_answer) {
        json_t *verification = advice_verify(result, !json);
        passed &= json_is_true(json_object_get(verification, "holds"));
        json_object_set_new(document, "verified", verification);
    }
    draws_map &= has_answer;
    if (directory || draws_map) {
        save_advice(result, directory ? directory : create_run_directory(nullptr, "advice"),
                    draws_map, document);
    }
    if (json) {
        print_json(json_incref(document));
    } else if (draws_map) {
        printf("\nThe winner at other sizes and lookup costs: %s\n",
               json_get_text(document, "map"));
    }
    return passed ? EXIT_SUCCESS : EXIT_CHECK_FAILED;
}

const command advise_command = {
    .name = "advise",
    .summary = "Choose a filter and its size for a workload, by timing this machine",
    .group = GROUP_CHOOSE,
    .argp = &argp,
    .takes_json = true,
    .takes_plugins = true,
    .run = run_advise,
};
