#include "harness/results/case.h"

const char *const experiment_names[] = {
    [EXPERIMENT_OVERVIEW] = "overview",
    [EXPERIMENT_BITS] = "bits",
    [EXPERIMENT_K] = "k",
    [EXPERIMENT_OVERFILL] = "overfill",
    [EXPERIMENT_SIZE] = "size",
    [EXPERIMENT_HIT_RATE] = "hit-rate",
    [EXPERIMENT_TRADEOFF] = "tradeoff",
    [EXPERIMENT_STRUCTURED] = "structured",
    [EXPERIMENT_PEERS] = "peers",
    [EXPERIMENT_BATCH] = "batch",
    [EXPERIMENT_THREADS] = "threads",
    [EXPERIMENT_FRONT] = "front",
    [EXPERIMENT_LOAD] = "load",
    [EXPERIMENT_MIXED] = "mixed",
    [EXPERIMENT_LATENCY] = "latency",
    [EXPERIMENT_GROWTH] = "growth",
    [EXPERIMENT_SMALL] = "small",
    [EXPERIMENT_SKEW] = "skew",
    [EXPERIMENT_REPLAY] = "replay",
    [EXPERIMENT_RANGE] = "range",
};

const char *const operation_names[] = {
    [OP_ACCURACY] = "accuracy",
    [OP_ADD] = "add",
    [OP_LOOKUP] = "lookup",
    [OP_REMOVE] = "remove",
    [OP_CONCURRENT_ADD] = "concurrent-add",
    [OP_CONCURRENT_LOOKUP] = "concurrent-lookup",
    [OP_INLINE_LOOKUP] = "inline-lookup",
    [OP_DEPENDENT_LOOKUP] = "dependent-lookup",
    [OP_TIMED_ADD] = "timed-add",
    [OP_TIMED_LOOKUP] = "timed-lookup",
    [OP_TIMED_REMOVE] = "timed-remove",
    [OP_MIXED] = "mixed",
    [OP_REPLAY] = "replay",
    [OP_CREATE] = "create",
    [OP_BUILD] = "build",
    [OP_MULTI_LOOKUP] = "multi-lookup",
};

const char *const status_names[] = {
    [SAMPLE_OK] = "ok",
    [SAMPLE_DESCHEDULED] = "descheduled",
    [SAMPLE_FULL] = "full",
    [SAMPLE_DECLINED] = "declined",
};

benchmark_case *case_new(case_config config) {
    const char **strings[] = {&config.label, &config.spec, &config.paired_with, &config.isa};
    for (size_t i = 0; i < G_N_ELEMENTS(strings); i++) {
        *strings[i] = g_intern_string(*strings[i] ? *strings[i] : "");
    }
    return NEW(benchmark_case, .config = config, .samples = NEW_ARRAY(sample));
}

void case_free(benchmark_case *self) {
    g_array_unref(self->samples);
    g_free(self);
}

guint case_config_hash(gconstpointer config) {
    const case_config *c = config;
    const uint64_t fields[] = {g_direct_hash(c->label),
                               c->experiment,
                               c->key_kind,
                               c->keys,
                               c->work.operation,
                               c->work.batch,
                               g_double_hash(&c->target_fpr),
                               g_double_hash(&c->target_bits)};
    uint64_t hash = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
        hash = get_random_word(hash, fields[i]);
    }
    return (guint)hash;
}

static bool is_same_workload(workload a, workload b) {
    return a.operation == b.operation && a.hit_rate == b.hit_rate && a.batch == b.batch &&
           a.threads == b.threads && a.add_fraction == b.add_fraction &&
           a.remove_fraction == b.remove_fraction;
}

gboolean case_config_equal(gconstpointer a, gconstpointer b) {
    const case_config *x = a;
    const case_config *y = b;
    return x->experiment == y->experiment && x->label == y->label &&
           x->paired_with == y->paired_with && x->isa == y->isa && x->key_kind == y->key_kind &&
           x->capacity == y->capacity && x->initial_capacity == y->initial_capacity &&
           x->keys == y->keys && x->target_fpr == y->target_fpr &&
           x->target_bits == y->target_bits && (x->experiment != EXPERIMENT_K || x->k == y->k) &&
           x->range_value == y->range_value && x->zipf == y->zipf &&
           is_same_workload(x->work, y->work);
}
