#include "harness/measure/accuracy.h"

#include <math.h>

uint64_t choose_seed_count(uint64_t key_count) {
    return key_count > 8'000'000 ? 1 : CLAMP(1'000'000 / MAX(key_count, 1), 4, 32);
}

uint64_t choose_probe_count(accuracy_budget budget, double fpr) {
    return (uint64_t)fmin(ceil((double)budget.false_positives / fpr), (double)budget.probes);
}

static bl_status measure_seed(fixture *self, key_range absent, uint64_t max_false_positives,
                              GArray *samples) {
    bl_status status = fixture_fill(self);
    if (status != BL_OK) {
        return status;
    }
    sample counts = fixture_make_sample(self);
    counts.repetition = samples->len;
    bl_health_report health;
    if (bl_health(self->filter, &health) == BL_OK) {
        counts.table_fpr = health.fpr;
    }
    fixture_check_members(self, MAX_CHECKED_KEYS, &counts);
    while (counts.probes < absent.count && counts.false_positives < max_false_positives) {
        key_range batch = {absent.first + counts.probes,
                           MIN(absent.count - counts.probes, FULL_BATCH)};
        counts.false_positives += fixture_count_positives(self, batch);
        counts.probes += batch.count;
    }
    g_array_append_val(samples, counts);
    return BL_OK;
}

/* Some baselines ignore the seed, so the copy gets other members too. */
static fixture copy_with_seed_offset(const fixture *first, uint64_t offset) {
    fixture copy = *first;
    copy.filter = nullptr;
    copy.added_count = 0;
    copy.config.seed += offset;
    if (first->source.kind != KEYS_FILE) {
        copy.members.first += offset * first->members.count;
    }
    return copy;
}

bl_status measure_accuracy(fixture *first, accuracy_budget budget, GArray *samples) {
    uint64_t seeds = budget.seeds ? budget.seeds : choose_seed_count(first->members.count);
    key_range absent =
        get_absent_range(&first->source, first->members.first + (seeds * first->members.count));
    seeds = MIN(seeds, MIN(absent.count, budget.probes));
    double model_fpr = first->info.model_fpr;
    absent.count = MAX(MIN(absent.count, choose_probe_count(budget, model_fpr)) / seeds, 1);

    /* Without a model, the first seed determines the probe count for all. Stopping each seed at a
     * count of false positives would give more weight to the filters with a lower FPR. */
    uint64_t max_false_positives = isnan(model_fpr) ? budget.false_positives / seeds : UINT64_MAX;
    bl_status status = measure_seed(first, absent, MAX(max_false_positives, 1), samples);
    for (uint64_t offset = 1; status == BL_OK && offset < seeds; offset++) {
        absent.count = g_array_index(samples, sample, samples->len - 1).probes;
        absent.first += absent.count;
        g_auto(fixture) next = copy_with_seed_offset(first, offset);
        /* The first filter's figure includes one-time growth of the process, such as its stack. */
        next.resident_bytes = offset == 1 ? 0 : first->resident_bytes;
        status = measure_seed(&next, absent, UINT64_MAX, samples);
        first->resident_bytes = next.resident_bytes;
    }
    FOR_EACH(sample, counts, samples) {
        counts->resident_bytes = MAX(first->resident_bytes, counts->bytes);
    }
    return status;
}
