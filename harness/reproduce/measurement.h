/* Measures the quantities that a claim can be about. */
#pragma once

#include "harness/measure/fixture.h"
#include "harness/reproduce/claim.h"
#include "harness/util/format.h"
#include "harness/util/spec.h"

/* A setup that is ready to measure. */
typedef struct claim_filter {
    setup setup;
    double scale; /* the setup's own size over the size measured */
    fixture fixture;
} claim_filter;

/* Plans the filter, at a smaller size if it is large and the run is not full. Returns null, or the
 * reason why it cannot be measured. */
[[nodiscard]] const char *claim_filter_init(claim_filter *self, const setup *requested,
                                            reproduction mode);

static inline void claim_filter_release(claim_filter *self) {
    fixture_release(&self->fixture);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(claim_filter, claim_filter_release)

static inline uint64_t get_key_count(const claim_filter *self) {
    return self->fixture.members.count;
}

static inline double get_model_fpr(const claim_filter *self) {
    return bl_model_fpr(&self->fixture.info, get_key_count(self));
}

typedef struct measurement {
    const claim *claim;
    reproduction mode; /* with this claim's own seed */
    finding *found;
} measurement;

/* A filled table, as measured or as planned. NaN for what is unknown. */
typedef struct table_reading {
    double bytes, keys, fill;
} table_reading;

struct claim_metric {
    const char *name;
    formatted (*format)(double value);
    relation relation;
    /* Sets found->measured and found->model for one setup, or found->skip_reason. */
    void (*measure)(const measurement *job, claim_filter *filter);
    /* What `measure` derives the quantity from; each uses one of these. */
    double (*from_fpr)(const claim_filter *filter, double fpr);
    double (*from_table)(const claim_filter *filter, table_reading table);
    operation timed;
    bool is_speed; /* keys per second, not time per key */
};

/* An unknown name is fatal. */
const claim_metric *parse_claim_metric(const char *name, const char *location);
/* What the claim's metric needs and the claim does not give, or null. */
const char *find_missing_setting(const claim *self);
/* Whether the claim's figure follows from its own settings, whatever the filter does. */
bool is_input_claim(const claim *self);

/* Its seeds come from mode.seed and its id, so apart from times the finding is the same on any
 * machine and among any other claims. */
finding examine_claim(const claim *self, reproduction mode);

/* Sets job->found->skip_reason unless `reason` is null. Returns whether it did. */
bool set_skip_reason(const measurement *job, const char *reason);
void require_no_false_negatives(const measurement *job, const fixture *filled, sample counts);

/* The values of claim_metric.measure. measure_time_ratio gives the ratio to the claim's reference,
 * in single calls as the sources did. measure_matching_bits finds the fewest whole bits per key
 * that match a classic filter of the setup's bits per key, each with the textbook's k. */
void measure_from_fpr(const measurement *job, claim_filter *filter);
void measure_from_table(const measurement *job, claim_filter *filter);
void measure_best_k(const measurement *job, claim_filter *filter);
void measure_matching_bits(const measurement *job, claim_filter *filter);
void measure_time_ratio(const measurement *job, claim_filter *filter);

/* The probes that distinguish an FPR from one that differs by the fraction `gap`. */
double count_probes_to_resolve(double fpr, double gap);
/* The maximum for one FPR. */
double get_probe_budget(reproduction mode);
/* Uses that many probes, within the budget, and adds the counts to job->found. NaN, with a skip
 * reason, if a filter cannot be built. */
estimate measure_fpr(const measurement *job, claim_filter *filter, double probes);

/* The mean of many filled tables' own FPRs, which bl_health computes from their bits. For an FPR
 * that is too low to probe. NaN, with a skip reason, if the filter cannot tell. */
estimate measure_table_fpr(const measurement *job, claim_filter *filter);

/* For keys=full: sets the key count to just under what the filter takes, so that filters of other
 * seeds take them too. False, with a skip reason, if it cannot be filled. */
bool fill_nearly_full(const measurement *job, claim_filter *filter);

/* A growing filter done wrong, for the claim that it fails: each stage is a classic filter twice as
 * large as the last, and each is given the whole target FPR. */
extern const bl_variant untightened_variant;
