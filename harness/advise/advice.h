/* Chooses a filter: the models give the candidates, and timings on this machine rank them. */
#pragma once

#include "harness/advise/speeds.h"
#include "harness/workload/key_file.h"

/* Why a variant, or having no filter, is not in the ranking. */
typedef struct exclusion {
    const char *name;
    bool failed;         /* it had a false negative */
    constraint violated; /* CONSTRAINT_NONE if it failed, or cannot be created for so many keys */
    double min_bytes;    /* within the maximum FPR */
} exclusion;

typedef struct advice {
    scenario needs;
    GPtrArray *specs;   /* that take part */
    GArray *candidates; /* all that were planned, whether or not they fit */
    GArray *ranking;    /* each variant's best candidate, best first; empty if there is no answer */
    GArray *exclusions;
    candidate cheapest; /* which the first of the ranking is within COST_TOLERANCE of */
    bool disturbed;     /* the machine was too busy for a ranking */
    key_file *file;     /* or null */
    speed_model speeds;
} advice;

/* Validates the request and reads its sample of keys. With no specs, all but the baselines take
 * part. */
advice *advice_new(scenario needs, GPtrArray *specs);
/* Searches and times. `max_keys` is the largest set that advice_estimate() will be asked about. */
void advice_decide(advice *self, uint64_t max_keys);
void advice_free(advice *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(advice, advice_free)

/* Whether the candidate's cost equals the winner's, within the noise or COST_TOLERANCE. */
bool advice_is_tie(const advice *self, const candidate *other);

/* The candidates that fit the scenario at another key count, with estimated times. */
GArray *advice_estimate(const advice *self, uint64_t keys);
