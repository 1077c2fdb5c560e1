#include "harness/reproduce/measurement.h"

#include "harness/catalog/catalog.h"
#include "harness/measure/timing.h"
#include "harness/util/fatal.h"

/* Divides the sizes by a power of two, which keeps the FPR and the bits per key. Filling a table to
 * its limit is slow, so such a table is made smaller still. */
static void shrink_setup(claim_filter *self) {
    constexpr uint64_t max_keys = 10'000'000;
    setup *size = &self->setup;
    uint64_t max_bits = 8 * (UINT64_C(1) << (size->until_full ? 22 : 25));
    while (size->keys > max_keys || size->bits > max_bits) {
        size->keys /= 2;
        size->capacity /= 2;
        size->bits /= 2;
        self->scale *= 2;
    }
}

static void complete_sizes(setup *size) {
    /* For a formula without a size: far past small-table effects, yet in cache. Any bits per key
     * with two decimals come to whole 512-bit blocks. */
    constexpr uint64_t default_keys = 102'400;
    if (size->bits && size->bits_per_key > 0 && !size->keys && !size->capacity) {
        size->keys = (uint64_t)fmin((double)size->bits / size->bits_per_key, MAX_MEASURED_KEYS);
        size->bits_per_key = 0;
    }
    if (!size->keys) {
        size->keys = size->capacity ? size->capacity : default_keys;
    }
    size->capacity = size->capacity ? size->capacity : size->keys;
}

const char *claim_filter_init(claim_filter *self, const setup *requested, reproduction mode) {
    *self = (claim_filter){.setup = *requested, .scale = 1};
    const setup *size = &self->setup;
    bool is_untightened = g_str_equal(size->variant, untightened_variant.name);
    if (!catalog_find(size->variant) && !is_untightened) {
        return intern_printf("bloomlab has no '%s' filter.", spec_get_name(size->variant).text);
    }
    complete_sizes(&self->setup);
    if (!mode.full) {
        shrink_setup(self);
    }
    bl_config config = {.variant = size->variant,
                        .custom = &untightened_variant,
                        .capacity = size->capacity,
                        .fpr = size->fpr,
                        .bits_per_key = size->bits_per_key,
                        .bits = size->bits,
                        .seed = mode.seed};
    config = catalog_find(size->variant) ? catalog_make_config(size->variant, config) : config;
    if (fixture_init(&self->fixture, config, make_key_source(size->key_kind, mode.seed),
                     size->keys) != BL_OK) {
        return intern_printf("No such filter can be planned: %s.", bl_last_error());
    }
    if (size->until_full && self->fixture.info.can_grow) {
        return "The filter grows, so it is never full.";
    }
    double bytes = (double)self->fixture.info.bytes;
    return bytes > (double)get_available_memory() / 2
               ? intern_printf("Too little memory is free for a table of %s.",
                               format_bytes(bytes).text)
               : nullptr;
}

bool set_skip_reason(const measurement *job, const char *reason) {
    job->found->skip_reason = reason ? g_intern_string(reason) : job->found->skip_reason;
    return reason != nullptr;
}

void require_no_false_negatives(const measurement *job, const fixture *filled, sample counts) {
    if (counts.false_negatives != 0) {
        fatal("%s: %s has %s false negatives; run bloomlab check", job->claim->id,
              filled->info.spec, format_integer(counts.false_negatives).text);
    }
}

static timing make_timing(const claim_metric *metric, claim_filter *filter, GArray *samples) {
    workload work = {.operation = metric->timed,
                     .hit_rate = metric->timed == OP_LOOKUP ? filter->setup.hit_rate : 0,
                     .batch = SINGLE_CALLS};
    return (timing){.fixture = &filter->fixture, .work = work, .samples = samples};
}

void measure_time_ratio(const measurement *job, claim_filter *filter) {
    const claim_metric *metric = job->claim->metric;
    g_auto(claim_filter) reference;
    if (set_skip_reason(job, claim_filter_init(&reference, &job->claim->reference, job->mode))) {
        return;
    }
    g_autoptr(GArray) samples = NEW_ARRAY(sample);
    g_autoptr(GArray) reference_samples = NEW_ARRAY(sample);
    timing timings[] = {make_timing(metric, filter, samples),
                        make_timing(metric, &reference, reference_samples)};
    time_interleaved(timings, G_N_ELEMENTS(timings),
                     (timing_budget){.repetitions = 7, .min_seconds = 0.002}, nullptr);
    for (size_t i = 0; i < G_N_ELEMENTS(timings); i++) {
        require_no_false_negatives(job, timings[i].fixture, sum_samples(timings[i].samples));
        set_skip_reason(job, timings[i].status == BL_OK
                                 ? nullptr
                                 : intern_printf("A filter cannot be filled: %s.",
                                                 bl_strerror(timings[i].status)));
    }
    job->found->filters = G_N_ELEMENTS(timings);
    job->found->measured =
        estimate_time_ratio(timings[metric->is_speed].samples, timings[!metric->is_speed].samples,
                            true, DEFAULT_CONFIDENCE);
}

static finding measure_setup(const claim *self, const setup *requested, bool full, uint64_t seed) {
    finding found = {.claim = self,
                     .published = self->published,
                     .model = NAN,
                     .measured = UNKNOWN_ESTIMATE,
                     .bits_per_key = NAN,
                     .scale = 1};
    measurement job = {.claim = self, .mode = {.full = full, .seed = seed}, .found = &found};
    g_auto(claim_filter) filter;
    if (!set_skip_reason(&job, claim_filter_init(&filter, requested, job.mode))) {
        found.keys = get_key_count(&filter);
        found.scale = filter.scale;
        self->metric->measure(&job, &filter);
        found.bits_per_key = 8 * (double)filter.fixture.info.bytes / (double)found.keys;
    }
    return found;
}

/* The two are independent, so their relative errors add in quadrature. */
static void divide_by_reference(finding *found, const finding *reference) {
    estimate a = found->measured;
    estimate b = reference->measured;
    double ratio = a.value / b.value;
    found->measured =
        (estimate){ratio, ratio / exp(hypot(log(a.value / a.low), log(b.high / b.value))),
                   ratio * exp(hypot(log(a.high / a.value), log(b.value / b.low)))};
    found->published = found->claim->published;
    found->model /= reference->model;
    found->filters += reference->filters;
    found->probes += reference->probes;
    found->false_positives += reference->false_positives;
    found->skip_reason = reference->skip_reason;
}

finding examine_claim(const claim *self, reproduction mode) {
    bool is_time = self->metric->relation == RELATION_ORDER;
    uint64_t seed = get_random_word(mode.seed, g_str_hash(self->id));
    finding found = measure_setup(self, &self->setup, mode.full, seed);
    if (*self->versus && !is_time && !found.skip_reason) {
        finding reference = measure_setup(self, &self->reference, mode.full, ~seed);
        divide_by_reference(&found, &reference);
    }
    found.verdict =
        found.skip_reason ? VERDICT_NOT_RUN : judge_measurement(found.published, found.measured);
    if (found.verdict == VERDICT_REPRODUCED && is_input_claim(self)) {
        found.verdict = VERDICT_INPUT;
    }
    verdict expected = mode.full ? self->expected_full : self->expected;
    /* Sizes that tables barely resolve are resolved under some seeds only. */
    bool is_unresolved = found.uses_table_fpr && found.verdict == VERDICT_INCONCLUSIVE;
    found.is_unexpected =
        !is_time && !is_unresolved && expected != VERDICT_END && found.verdict != expected;
    return found;
}
