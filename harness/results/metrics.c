#include "harness/results/metrics.h"

const char *const metric_names[] = {
    [METRIC_NS_PER_KEY] = "ns_per_key",
    [METRIC_KEYS_PER_SECOND] = "keys_per_second",
    [METRIC_FPR] = "measured_fpr",
    [METRIC_MODEL_FPR] = "model_fpr",
    [METRIC_TEXTBOOK_FPR] = "textbook_fpr",
    [METRIC_BYTES] = "bytes",
    [METRIC_RESIDENT_BYTES] = "held_bytes",
    [METRIC_BITS_PER_KEY] = "bits_per_key",
    [METRIC_RESIDENT_BITS_PER_KEY] = "held_bits_per_key",
    [METRIC_LOAD] = "load",
    [METRIC_P50_NS] = "p50_ns",
    [METRIC_P99_NS] = "p99_ns",
    [METRIC_P999_NS] = "p999_ns",
    [METRIC_TIMER_NS] = "timer_ns",
    [METRIC_PEAK_BITS_PER_KEY] = "peak_bits_per_key",
    [METRIC_OVERHEAD_BYTES] = "overhead_bytes",
    [METRIC_CYCLES] = "cycles_per_key",
    [METRIC_INSTRUCTIONS] = "instructions_per_key",
    [METRIC_CACHE_MISSES] = "cache_misses_per_key",
    [METRIC_BRANCH_MISSES] = "branch_misses_per_key",
};

/* The keys in the filter's smallest table, whose FPR varies most from seed to seed. */
static uint64_t get_min_table_keys(const case_config *config) {
    return MIN(config->keys,
               config->initial_capacity ? config->initial_capacity : config->capacity);
}

/* For the metrics that each repetition measures; otherwise NaN. */
static double get_repetition_value(const sample *timed, metric_id id) {
    if (id >= METRIC_P50_NS && id <= METRIC_TIMER_NS) {
        const latency_summary *latency = &timed->latency;
        return (double[]){latency->p50, latency->p99, latency->p999,
                          latency->timer}[id - METRIC_P50_NS];
    }
    return id >= METRIC_CYCLES && id <= METRIC_BRANCH_MISSES
               ? timed->events.values[id - METRIC_CYCLES] / (double)timed->operations
               : NAN;
}

static estimate estimate_over_repetitions(const GArray *samples, metric_id id) {
    g_autoptr(GArray) valid = select_valid_samples(samples);
    g_autoptr(GArray) values = NEW_ARRAY(double);
    FOR_EACH(const sample, timed, valid) {
        double value = get_repetition_value(timed, id);
        g_array_append_vals(values, &value, !isnan(value));
    }
    return estimate_median((const void *)values->data, values->len);
}

estimate case_get_metric(const benchmark_case *self, metric_id id) {
    if (!self) {
        return UNKNOWN_ESTIMATE;
    }
    const sample *first = case_get_sample(self, 0);
    double keys = (double)self->config.keys;
    double resident_bytes = first->resident_bytes ? (double)first->resident_bytes : NAN;
    switch (id) {
    case METRIC_NS_PER_KEY:
        return estimate_time(self->samples);
    case METRIC_KEYS_PER_SECOND:
        estimate time = estimate_time(self->samples);
        return (estimate){1e9 / time.value, 1e9 / time.high, 1e9 / time.low};
    case METRIC_FPR:
        return estimate_fpr(self->samples, get_min_table_keys(&self->config), DEFAULT_CONFIDENCE);
    case METRIC_MODEL_FPR:
        return make_exact_estimate(first->model_fpr);
    case METRIC_TEXTBOOK_FPR:
        return make_exact_estimate(first->textbook_fpr);
    case METRIC_BYTES:
        return make_exact_estimate((double)first->bytes);
    case METRIC_RESIDENT_BYTES:
        return make_exact_estimate(resident_bytes);
    case METRIC_BITS_PER_KEY:
        return make_exact_estimate(8 * (double)first->bytes / keys);
    case METRIC_RESIDENT_BITS_PER_KEY:
        return make_exact_estimate(8 * resident_bytes / keys);
    case METRIC_LOAD:
        return make_exact_estimate(keys / (double)self->config.capacity);
    case METRIC_PEAK_BITS_PER_KEY:
        return make_exact_estimate(8 * first->peak_bytes / keys);
    case METRIC_OVERHEAD_BYTES:
        return make_exact_estimate(first->overhead_bytes);
    default:
        return estimate_over_repetitions(self->samples, id);
    }
}

int case_compare_fpr(const benchmark_case *self, double expected_fpr) {
    return compare_fpr(self->samples, get_min_table_keys(&self->config), expected_fpr, 0.9999);
}
