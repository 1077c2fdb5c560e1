/* A published figure, as a row of a claims file, and the result of measuring it again. */
#pragma once

#include "harness/results/statistics.h"
#include "harness/workload/keys.h"

/* For each claim. A correct set of 1,000 claims then raises a false alarm in one run of 100. */
constexpr double CLAIM_CONFIDENCE = 1 - 1e-5;
/* That confidence in standard deviations. */
constexpr double CLAIM_SIGMAS = 4.417;
/* An interval wider than this on either side could hide an error of 10%. */
constexpr double MAX_HALF_WIDTH = 0.04;

typedef enum verdict : int {
    VERDICT_REPRODUCED,
    VERDICT_DIFFERS,
    VERDICT_SAME_ORDER,   /* a ratio of times is on the published side of 1 */
    VERDICT_INCONCLUSIVE, /* measured, but not precisely enough for a verdict */
    VERDICT_INPUT,        /* the claim's own configuration fixes the figure */
    VERDICT_NOT_RUN,
    VERDICT_END, /* also: none is recorded */
} verdict;

extern const char *const verdict_names[VERDICT_END];

typedef enum relation : int {
    RELATION_EQUAL,
    RELATION_WHOLE, /* equal, and an integer: the interval must contain no other */
    RELATION_AT_MOST,
    RELATION_AT_LEAST,
    RELATION_ORDER, /* a ratio of times: only its side of 1 counts */
} relation;

typedef struct published_figure {
    relation relation;
    double value;
    double rounding;       /* how far the source's rounding can have moved the value */
    double sampling_error; /* the source's own, at CLAIM_CONFIDENCE; 0 for a formula */
} published_figure;

/* How far the measured value may lie from the published one. */
double get_tolerance(published_figure published, estimate measured);
verdict judge_measurement(published_figure published, estimate measured);

/* The filter of a claim. Zero means not given. */
typedef struct setup {
    const char *variant; /* an interned spec */
    uint64_t keys;
    bool until_full; /* keys=full: add until the filter refuses one */
    uint64_t capacity;
    uint64_t bits;
    double bits_per_key;
    double bits_precision; /* the step to which the source rounded bits_per_key */
    double fpr;
    key_kind key_kind;
    double entry_bytes; /* of a hash set to compare with */
    double hit_rate;
    uint64_t lookups;
    uint64_t source_probes; /* behind the published FPR, if the source measured it */
} setup;

typedef struct claim_metric claim_metric;

/* Strings are interned and never null. */
typedef struct claim {
    const char *id;
    const char *source;
    const char *credit; /* where the figure was read */
    const char *topic;
    const char *basis;           /* "formula", "measured", "setting" or "" */
    const char *config, *versus; /* as written */
    setup setup;
    setup reference; /* the setup with `versus` applied; the figure is then the ratio of the two */
    const claim_metric *metric;
    published_figure published; /* its rounding is that of the printed digits alone */
    verdict expected, expected_full;
    const char *note; /* why it is not reproduced */
} claim;

/* An array of claim, from a CSV file or, for a null path, the built-in one. An error is fatal. */
GArray *claims_read(const char *path);

/* Keeps the claims whose id is one of these, or starts with one and a hyphen. No ids keep all. An
 * id that selects nothing is fatal. */
void claims_select(GArray *claims, char *const ids[], size_t count);

typedef struct finding {
    const claim *claim;
    published_figure published; /* with the rounding of its inputs, and its sampling error */
    double model;               /* NaN where there is none */
    estimate measured;
    uint64_t keys;       /* in each filter */
    double bits_per_key; /* of each filter */
    double scale;        /* above 1 if the filter was smaller than the source's */
    uint64_t filters, probes, false_positives;
    bool uses_table_fpr;     /* the FPRs were computed from the tables' bits, with no probes */
    const char *skip_reason; /* interned: why it could not be measured, or null */
    verdict verdict;
    bool is_unexpected; /* the verdict is not the one recorded */
} finding;

typedef struct reproduction {
    bool full;
    uint64_t seed;
} reproduction;

/* Measures the claims, several at a time, and returns an owning array of `finding *` in their
 * order. It writes run.json, and each row of verdicts.csv at once, so an interrupted run keeps its
 * rows. */
GPtrArray *reproduce_claims(const GArray *claims, reproduction mode, const char *directory);
