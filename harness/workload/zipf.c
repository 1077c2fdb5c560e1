/* Exact rejection sampling under a step function. A draw seldom calls pow, which matters because
 * other programs evict the table from shared caches while the keys of a pass are generated. */
#include "harness/workload/zipf.h"

#include "harness/util/containers.h"
#include "harness/util/random.h"

#include <gsl/gsl_randist.h>
#include <math.h>

/* Each step is an eighth wider than the one before, so this many cover 2^40 ranks. */
constexpr size_t MAX_STEP_COUNT = 256;

struct zipf_sampler {
    double exponent;
    uint64_t seed, word_count;
    uint64_t first_ranks[MAX_STEP_COUNT + 1];
    gsl_ran_discrete_t *steps;
    gsl_rng *generator;
};

zipf_sampler *zipf_sampler_new(double exponent, uint64_t rank_count, uint64_t seed) {
    zipf_sampler *self = NEW(zipf_sampler, .exponent = exponent, .seed = seed, .first_ranks = {1},
                             .generator = gsl_rng_alloc(gsl_rng_taus2));
    gsl_rng_set(self->generator, seed);
    double areas[MAX_STEP_COUNT];
    size_t count = 0;
    do {
        uint64_t first = self->first_ranks[count];
        uint64_t width = MAX(MIN(first / 8, rank_count + 1 - first), 1);
        areas[count] = (double)width * pow((double)first, -exponent);
        self->first_ranks[++count] = first + width;
    } while (self->first_ranks[count] <= rank_count && count < MAX_STEP_COUNT);
    self->steps = gsl_ran_discrete_preproc(count, areas);
    return self;
}

void zipf_sampler_free(zipf_sampler *self) {
    gsl_ran_discrete_free(self->steps);
    gsl_rng_free(self->generator);
    g_free(self);
}

uint64_t draw_zipf_offset(zipf_sampler *self) {
    while (true) {
        const uint64_t *step = &self->first_ranks[gsl_ran_discrete(self->generator, self->steps)];
        uint64_t offset =
            scale_random_word(get_random_word(self->seed, self->word_count++), step[1] - step[0]);
        double excess = (double)offset / (double)step[0];
        double height = get_random_fraction(self->seed, self->word_count++);
        /* The first bound is the curve's tangent, which lies below it. */
        if (height < 1 - (self->exponent * excess) || height < pow(1 + excess, -self->exponent)) {
            return step[0] + offset - 1;
        }
    }
}
