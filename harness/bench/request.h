/* What a sweep is asked to measure. It consists of options and their text, which run.json stores,
 * so parsing them again repeats the run. */
#pragma once

#include "harness/input/lines.h"
#include "harness/results/case.h"

/* The dimensions of a sweep. Each is a list of numbers; a name is stored as its enum value. */
typedef enum axis : int {
    AXIS_EXPERIMENT,
    AXIS_SIZE,
    AXIS_FPR,
    AXIS_BITS,
    AXIS_KEY_KIND,
    AXIS_OPERATION,
    AXIS_HIT_RATE,
    AXIS_BATCH,
    AXIS_THREADS,
    AXIS_ISA,
    AXIS_K,
    AXIS_LOAD,
    AXIS_ZIPF,
    AXIS_MIX, /* the GQuark of each mix's text; a list of them is separated by ';' */
    AXIS_COUNT,
} axis;

typedef struct axes {
    GArray *values[AXIS_COUNT]; /* of double, without duplicates */
} axes;

axes axes_new(void);
void axes_clear(axes *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(axes, axes_clear)

/* Appends a list such as "1M,10M". Invalid text is fatal, and the message names the option. */
void axes_parse(axes *self, axis id, const char *list);
void axes_add(axes *self, axis id, double value);
bool axes_contains(const axes *self, axis id, double value);

/* What was not given is empty, null or 0. Strings are interned. */
typedef struct request {
    json_t *options; /* [[name, text], ...] */
    const char *preset;
    GPtrArray *labels; /* specs, with "#2" after a repeat */
    axes axes;
    const char *keys_path, *absent_path, *queries_path;
    bool sizes_by_trial, reads_counters;
    key_format key_format; /* of both files */
    uint64_t seed, repetitions, probes;
} request;

request *request_new(void);
void request_free(request *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(request, request_free)

/* Takes one of bench's long options, without its dashes. Invalid text is fatal. */
void request_set(request *self, const char *option, const char *text);

/* An OP_MIXED workload from text such as "add=10,lookup=80,remove=10". Invalid text is fatal. */
workload parse_mix(const char *text);

/* Whether a spec has a range of values. */
bool request_has_range(const request *self);

/* Conflicting options and invalid specs are fatal. */
void request_validate(const request *self);

/* The label without its "#2", interned. */
const char *get_label_spec(const char *label);
