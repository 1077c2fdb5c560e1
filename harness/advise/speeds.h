/* How fast filters are on this machine, for one scenario's keys, calls and hit rate.
 *
 * An estimate is a spec's time in cache, plus the delay of each cache line that it reads in a table
 * of that size. Timing a candidate replaces its estimate. */
#pragma once

#include "harness/advise/candidate.h"
#include "harness/measure/timing.h"

constexpr size_t MAX_TABLE_SIZES = 10;

typedef struct speed_model {
    const scenario *needs;
    key_source source;
    double key_bytes;   /* the mean length */
    double generate_ns; /* per key; it takes time though it is not timed */
    /* For tables of 64 KiB to 256 MiB: */
    size_t table_size_count;
    double line_delay_ns[MAX_TABLE_SIZES]; /* of one random cache line, beyond the time in cache */
    double allocation_ns[MAX_TABLE_SIZES]; /* per byte */
    GHashTable *in_cache;                  /* tuning -> its surveyed times */
    GPtrArray *failed;                     /* the catalog entries that had a false negative */
} speed_model;

/* Times the memory hierarchy, for tables of up to about `max_bytes`. */
void speed_model_measure_memory(speed_model *self, double max_bytes);
/* Times a small filter of each candidate. A tuning may come twice, the smaller size first. */
void speed_model_survey(speed_model *self, const GArray *list);
/* Sets each candidate's time, and drops those whose tuning was not surveyed. */
void speed_model_estimate(const speed_model *self, GArray *list);

typedef struct stage_budget {
    uint64_t max_keys;
    double seconds; /* for filling the filters, and again for the lookups */
    timing_budget timing;
} stage_budget;

/* Times the candidates, interleaved. Where the budget or the memory allows fewer keys than they
 * will hold, their times are extrapolated. */
void speed_model_time(speed_model *self, GArray *list, stage_budget budget);
