/* The rules that every filter must keep. `bloomlab check` and the tests both run them.
 *
 * All but fpr.c needs only libc and the library, so that it can be built for other CPUs. */
#pragma once

#include "harness/util/spec.h"

/* A layout's settings are the planner's own, and then the values of each parameter with a range
 * that the spec leaves open. */
typedef struct layout_report {
    spec_text layout;
    unsigned setting_count, declined_count;
    /* For the first setting, on random integers; expected_fpr is the model's or the target. */
    uint64_t probes, false_positives;
    double expected_fpr;
    uint64_t digest;         /* of every table and answer: the same on all CPUs */
    const char *broken_rule; /* the first one, or null */
    char failure[512];
} layout_report;

typedef struct rule_context rule_context;

/* The statistical rule: no false negative, and an FPR on the model or, without one, within the
 * target. A sound filter fails less than once in 10^8 tests. `report` is null for a brief check. */
bool check_fpr(rule_context *self, layout_report *report);

typedef struct conformance_options {
    bl_isa only_isa; /* BL_ISA_AUTO: every ISA that the CPU has */
    uint64_t seed;
    /* Null on slow emulators, where equal digests imply equal FPRs. */
    // NOLINTNEXTLINE(readability-redundant-parentheses): typeof needs them
    typeof(check_fpr) *check_fpr;
    void (*on_report)(const layout_report *report, void *context);
    void *context;
} conformance_options;

/* Checks each layout that config.variant allows. Of the config, only `variant` and `custom` count.
 * A setting that the planner or the variant declines is skipped. Returns whether all passed. */
bool conformance_run(bl_config config, const bl_variant *variant, conformance_options options);
