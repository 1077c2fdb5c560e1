#include "harness/plan/plan.h"

#include "harness/cli/options.h"
#include "harness/util/fatal.h"
#include "harness/util/json.h"
#include "harness/util/numbers.h"

#include <stdlib.h>

extern const command plan_command;

enum : int {
    OPTION_FPR = 0x100,
    OPTION_MEMORY,
    OPTION_BITS,
    OPTION_BITS_PER_KEY,
    OPTION_VARIANT,
    OPTION_FORGETS,
    OPTION_EXPLAIN
};

static const struct argp_option options[] = {
    {"count", 'n', "N", 0, "Distinct keys, such as 10M"},
    {"fpr", OPTION_FPR, "P", 0, "The false-positive rate (default 1%)"},
    {"memory", OPTION_MEMORY, "SIZE", 0, "The table's size, such as 64MiB"},
    {"bits", OPTION_BITS, "M", 0, "The table's size in bits"},
    {"bits-per-key", OPTION_BITS_PER_KEY, "B", 0, "The table's size for each key"},
    {"variant", OPTION_VARIANT, "SPEC", 0, "Plan only this one; may be repeated"},
    {"forgets", OPTION_FORGETS, nullptr, 0, "Also plan filters that keep only the last -n adds"},
    {"explain", OPTION_EXPLAIN, nullptr, 0, "Show the arithmetic"},
    {},
};

typedef struct plan_arguments {
    bl_config size;
    int size_option; /* which of OPTION_MEMORY and OPTION_BITS set size.bits */
    GPtrArray *variants;
    bool forgets;
    bool explain;
} plan_arguments;

static error_t parse_option(int key, char *argument, struct argp_state *state) {
    plan_arguments *requested = state->input;
    switch (key) {
    case 'n':
        requested->size.capacity = parse_count("-n", argument, 1, BL_MAX_CAPACITY);
        return 0;
    case OPTION_FPR:
        requested->size.fpr = parse_fpr("--fpr", argument);
        return 0;
    case OPTION_MEMORY:
    case OPTION_BITS:
        if (requested->size_option && requested->size_option != key) {
            fatal("give --memory or --bits, not both");
        }
        requested->size_option = key;
        requested->size.bits = key == OPTION_BITS ? parse_count("--bits", argument, 1, INT64_MAX)
                                                  : 8 * parse_bytes("--memory", argument);
        return 0;
    case OPTION_BITS_PER_KEY:
        requested->size.bits_per_key = parse_positive("--bits-per-key", argument);
        return 0;
    case OPTION_VARIANT:
        g_ptr_array_add(requested->variants, argument);
        return 0;
    case OPTION_FORGETS:
        requested->forgets = true;
        return 0;
    case OPTION_EXPLAIN:
        requested->explain = true;
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp argp = {
    .options = options,
    .parser = parse_option,
    .doc = "Size every variant by its model. Any two of keys, false-positive rate and memory give "
           "the third.\v"
           "Examples:\n"
           "  bloomlab plan -n 10M --fpr 0.1%\n"
           "  bloomlab plan -n 10M --memory 16MiB\n"
           "  bloomlab plan --fpr 1% --memory 1GB --variant classic --explain",
};

/* Leaves exactly two of keys, FPR and size. */
static bl_config complete_size(bl_config size) {
    bool sized = size.bits > 0 || size.bits_per_key > 0;
    if (size.bits > 0 && size.bits_per_key > 0) {
        fatal("give the table's size (--memory or --bits) or --bits-per-key, not both");
    }
    if (size.capacity == 0 && size.bits == 0) {
        fatal("give -n, the number of keys, or --memory to learn how many fit");
    }
    if (size.capacity > 0 && sized && size.fpr > 0) {
        fatal("give two of -n, --fpr and %s: the third is the answer",
              size.bits > 0 ? "--memory or --bits" : "--bits-per-key");
    }
    if (size.fpr == 0 && !(size.capacity > 0 && sized)) {
        size.fpr = 0.01;
    }
    return size;
}

static int run_plan(int argc, char **argv) {
    g_autoptr(GPtrArray) specs = g_ptr_array_new();
    plan_arguments requested = {.variants = specs};
    bool json = parse_options(&plan_command, argc, argv, &requested).json;
    if (json && requested.explain) {
        fatal("--explain is text; give it without --json");
    }
    bl_config size = complete_size(requested.size);
    g_autoptr(GArray) plans = plan_variants(size, specs, requested.forgets);
    if (json) {
        print_json(plans_to_json(plans));
    } else {
        print_plans(plans, size);
    }
    if (requested.explain) {
        explain_plans(plans, size);
    }
    return EXIT_SUCCESS;
}

const command plan_command = {
    .name = "plan",
    .summary = "Size each variant: two of keys, FPR and memory give the third",
    .group = GROUP_CHOOSE,
    .argp = &argp,
    .takes_json = true,
    .takes_plugins = true,
    .run = run_plan,
};
