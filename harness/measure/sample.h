/* The raw counts of one repetition: a timed run of a workload, or the probes of one filter. */
#pragma once

#include "harness/measure/counters.h"
#include "harness/measure/latency.h"
#include "harness/util/containers.h"

#include <stdint.h>

typedef enum sample_status : int {
    SAMPLE_OK,
    SAMPLE_DESCHEDULED, /* every attempt lost the CPU; `seconds` is CPU time, an approximation */
    SAMPLE_FULL,        /* the filter refused a key, so there is no measurement */
    SAMPLE_DECLINED,    /* the variant would not create the filter */
} sample_status;

typedef struct sample {
    sample_status status;
    uint64_t repetition;
    uint64_t seed;
    uint64_t bytes;          /* bl_bytes() */
    uint64_t resident_bytes; /* resident memory that the filter added; 0 if not measured */
    double allocator_bytes;  /* what it got from bl_allocate_table; NaN if not measured */
    uint64_t operations;     /* timed keys, over all threads */
    double seconds;
    double calibration_seconds; /* of the calibration loop around this repetition, or 0 */
    uint64_t probes;            /* distinct absent keys that were looked up */
    uint64_t false_positives;
    uint64_t checked; /* members that were looked up */
    uint64_t false_negatives;
    double table_fpr;    /* this table's own FPR, from bl_health; NaN if unknown */
    double model_fpr;    /* NaN without a model */
    double textbook_fpr; /* (1 - e^(-kn/m))^k; NaN without a k */
    /* These are NaN where they do not apply or could not be measured. */
    event_counts events;     /* of `operations` */
    latency_summary latency; /* where each call is timed */
    double peak_bytes;     /* the most resident memory that a static filter's construction added */
    double overhead_bytes; /* OP_MULTI_LOOKUP: a filter's heap memory beyond `bytes` */
    double accepted_keys;  /* SAMPLE_FULL: the keys that a fill added before its first refusal */
    double refusal_fill;   /* and the fraction of the table in use then, from bl_health */
} sample;

/* Sums the counts and the seconds, and averages the calibration time by operations. */
static inline void accumulate_sample(sample *total, const sample *addend) {
    total->status = MAX(total->status, addend->status);
    total->operations += addend->operations;
    if (addend->operations) {
        total->calibration_seconds += (addend->calibration_seconds - total->calibration_seconds) *
                                      (double)addend->operations / (double)total->operations;
    }
    total->seconds += addend->seconds;
    accumulate_events(&total->events, addend->events);
    total->probes += addend->probes;
    total->false_positives += addend->false_positives;
    total->checked += addend->checked;
    total->false_negatives += addend->false_negatives;
}

/* Accumulates an array of sample. The other fields are the first sample's. */
static inline sample sum_samples(const GArray *samples) {
    sample total = samples->len ? g_array_index(samples, sample, 0) : (sample){};
    for (size_t i = 1; i < samples->len; i++) {
        accumulate_sample(&total, &g_array_index(samples, sample, i));
    }
    return total;
}
