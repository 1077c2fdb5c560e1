#include "harness/measure/sizing.h"

#include "harness/measure/accuracy.h"

bl_status fixture_resize(fixture *self, double bits_per_key) {
    self->config.fpr = 0;
    self->config.bits_per_key = bits_per_key;
    return bl_plan_grown(&self->config, self->members.count, &self->info);
}

/* A filter that cannot be created or filled counts as one that accepts nearly everything. */
static double measure_trial_fpr(const fixture *target, double bits_per_key) {
    constexpr double max_fpr = 0.99;
    constexpr uint64_t false_positives = 5'000;
    g_auto(fixture) trial = *target;
    trial.measures_memory = false;
    trial.config.seed = ~trial.config.seed;
    trial.source.seed = ~trial.source.seed;
    accuracy_budget budget = {.false_positives = false_positives,
                              .probes = (uint64_t)(false_positives / target->config.fpr)};
    g_autoptr(GArray) samples = NEW_ARRAY(sample);
    if (fixture_resize(&trial, bits_per_key) != BL_OK ||
        measure_accuracy(&trial, budget, samples) != BL_OK) {
        return max_fpr;
    }
    sample total = sum_samples(samples);
    return fmin(fmax((double)total.false_positives, 0.5) / (double)total.probes, max_fpr);
}

double find_bits_per_key(const fixture *target) {
    constexpr double max_bits = 256;
    constexpr double fpr_tolerance = 0.02;
    constexpr double bits_tolerance = 0.004;
    const double target_fpr = target->config.fpr;
    double too_small = 0;
    double sufficient = INFINITY;
    double bits = target->info.bytes
                      ? 8 * (double)target->info.bytes / (double)target->members.count
                      : -log2(target_fpr) / M_LN2;
    for (int trial = 0;
         bits <= max_bits && too_small < (1 - bits_tolerance) * sufficient && sufficient > 1;
         trial++) {
        double fpr = measure_trial_fpr(target, bits);
        if (fabs((fpr / target_fpr) - 1) <= fpr_tolerance) {
            return bits;
        }
        *(fpr < target_fpr ? &sufficient : &too_small) = bits;
        /* Bits grow as a power of -log(FPR): 1 for a classic filter, and up to 2 for small blocks.
         * Bisection takes over for a filter whose FPR falls in steps. */
        double factor = pow(log(target_fpr) / log(fpr), 1.4);
        bits *= CLAMP(factor, 0.5, 2);
        if (trial >= 5 || bits <= too_small || bits >= sufficient) {
            bits = isinf(sufficient) ? 2 * too_small : (too_small + sufficient) / 2;
        }
    }
    return isfinite(sufficient) ? sufficient : 0;
}
