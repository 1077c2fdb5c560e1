/* The result schema. A benchmark case is one workload on one filter. Each of its samples is a row
 * of samples.csv with raw counts, from which metrics.h derives the figures. */
#pragma once

#include "harness/measure/sample.h"
#include "harness/results/csv.h"
#include "harness/workload/keys.h"
#include "harness/workload/workload.h"

#include <jansson.h>

constexpr char SAMPLES_FILE[] = "samples.csv";
constexpr char MODELS_FILE[] = "models.csv";

typedef enum experiment : int {
    EXPERIMENT_OVERVIEW,   /* every operation, singly and in batches, with FPR and memory */
    EXPERIMENT_BITS,       /* FPR against bits per key */
    EXPERIMENT_K,          /* FPR against k at fixed bits per key */
    EXPERIMENT_OVERFILL,   /* FPR against keys / capacity */
    EXPERIMENT_SIZE,       /* batch add and absent lookup, FPR and memory, against the key count */
    EXPERIMENT_HIT_RATE,   /* lookups against the hit rate, singly and in batches */
    EXPERIMENT_TRADEOFF,   /* absent batch lookup, FPR and memory at several target FPRs */
    EXPERIMENT_STRUCTURED, /* FPR for each kind of key */
    EXPERIMENT_PEERS,      /* each filter beside its baselines */
    EXPERIMENT_BATCH,      /* add and lookup against the batch size, beside single calls */
    EXPERIMENT_THREADS,    /* lookups and the concurrent calls against the thread count */
    EXPERIMENT_FRONT,   /* many layouts of bloomlab and of Boost, each sized to meet the target */
    EXPERIMENT_LOAD,    /* single calls against keys / capacity, up to the first refusal */
    EXPERIMENT_MIXED,   /* adds, lookups and removes interleaved at a steady load */
    EXPERIMENT_LATENCY, /* dependent lookups, and percentiles of single calls */
    EXPERIMENT_GROWTH,  /* time, memory and FPR as a filter grows from a small start */
    EXPERIMENT_SMALL,   /* creating, building and searching many small filters */
    EXPERIMENT_SKEW,    /* lookups against the Zipf exponent */
    EXPERIMENT_REPLAY,  /* the lookups of a query file */
    EXPERIMENT_RANGE,   /* time, memory and FPR against the parameter that a spec gives a range */
    EXPERIMENT_COUNT,
} experiment;

/* As written in files and options. */
extern const char *const experiment_names[EXPERIMENT_COUNT];
extern const char *const operation_names[OP_COUNT];
extern const char *const status_names[SAMPLE_DECLINED + 1];

/* Strings are interned and never null, so a config is copied by assignment and its strings are
 * compared with ==. */
typedef struct case_config {
    experiment experiment;
    const char *label; /* of the series: the spec as requested, with "#2" on a repeat */
    const char *spec;  /* with every parameter, as planned */
    /* For a baseline, the label of its subject, whose case has the same config otherwise; or "". */
    const char *paired_with;
    const char *isa;
    key_kind key_kind;
    uint64_t capacity;
    uint64_t initial_capacity; /* of a filter that reached `capacity` by growing; otherwise 0 */
    uint64_t keys;             /* in the filter while it is measured */
    double target_fpr;         /* 0 if sized by bits */
    double target_bits;        /* per key of capacity; 0 if sized by FPR */
    uint64_t k;                /* the parameter of that name, or 0 */
    double range_value;        /* EXPERIMENT_RANGE: the value that the label's range takes */
    /* The skew of any lookups. It is a condition of all cases of a filter, so work.zipf stays 0. */
    double zipf;
    uint64_t is_static; /* 1 if the filter is made from all of its keys at once */
    workload work;
} case_config;

typedef struct benchmark_case {
    case_config config;
    unsigned machine; /* an index into run.machines */
    GArray *samples;  /* of sample */
} benchmark_case;

/* Interns the config's strings; null ones become "". */
benchmark_case *case_new(case_config config);
void case_free(benchmark_case *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(benchmark_case, case_free)

static inline const sample *case_get_sample(const benchmark_case *self, size_t index) {
    return &g_array_index(self->samples, sample, index);
}

static inline bool case_is_timed(const benchmark_case *self) {
    return self->config.work.operation != OP_ACCURACY;
}

static inline bool case_is_baseline(const benchmark_case *self) {
    return *self->config.paired_with != '\0';
}

static inline bool case_is_boost(const benchmark_case *self) {
    return g_str_has_prefix(self->config.label, "boost-");
}

static inline bool case_has_percentiles(const benchmark_case *self) {
    return times_each_call(self->config.work.operation);
}

/* Whether the case's adds are the construction of a static filter. */
static inline bool case_is_construction(const benchmark_case *self) {
    return self->config.is_static && self->config.work.operation == OP_ADD;
}

/* For a GHashTable keyed by `const case_config *`. `spec` and `is_static` follow from the other
 * fields and are not compared; neither is `k`, except in EXPERIMENT_K. */
guint case_config_hash(gconstpointer config);
gboolean case_config_equal(gconstpointer a, gconstpointer b);

/* The config's fields, under their column names. */
json_t *case_config_to_json(const case_config *config);

void append_csv_header(GString *out);
/* One row for each sample of each case. */
void append_csv_rows(GString *out, const GPtrArray *cases);
/* Unknown columns are ignored, and missing ones get their defaults. An invalid field is fatal. */
void parse_csv_row(const csv_row *row, case_config *config, sample *counts);
