#include "harness/advise/speeds.h"

#include "harness/advise/many_filters.h"
#include "harness/results/statistics.h"
#include "harness/util/fatal.h"

#include <malloc.h>

constexpr uint64_t SURVEY_KEYS = 8192;
/* Untimed work is done in batches, about this much faster than in single calls. */
constexpr double BATCH_SPEEDUP = 3;
/* Powers of two, closest together where caches end. */
static const int table_size_exponents[MAX_TABLE_SIZES] = {16, 18, 19, 20, 21, 22, 23, 24, 25, 28};

static void record_timing(speed_model *self, candidate *filter, const timing *done) {
    g_autoptr(GArray) samples = done->samples;
    estimate time = estimate_time(samples);
    sample total = sum_samples(samples);
    bool is_descheduled = isnan(time.value);
    time = is_descheduled ? make_exact_estimate(get_ns_per_key(&total)) : time;
    double noise = MAX((time.high - time.low) / 2, time.value * PLACEMENT_NOISE);
    bool is_lookup_time = done->work.operation == OP_LOOKUP;
    *(is_lookup_time ? &filter->time.lookup : &filter->time.add) += time.value;
    *(is_lookup_time ? &filter->noise.lookup : &filter->noise.add) += noise;
    *(is_lookup_time ? &filter->descheduled.lookup : &filter->descheduled.add) +=
        is_descheduled ? time.value : 0;
    filter->bytes = is_lookup_time ? (double)total.bytes : filter->bytes;
    filter->timed_keys = done->status == BL_OK ? filter->timed_keys : 0;
    if (total.false_negatives > 0) {
        add_unique_pointer(self->failed, filter->entry);
    }
}

/* Times one workload on the fixtures whose result has `timed_keys`. A failure resets that.
 * A `filter_count` above 1 is for lookups. */
static void time_workload(speed_model *self, fixture *fixtures, GArray *results, workload work,
                          uint64_t filter_count, timing_budget budget) {
    g_autoptr(GArray) timings = NEW_ARRAY(timing);
    for (guint i = 0; i < results->len; i++) {
        if (CANDIDATE(results, i)->timed_keys &&
            (work.operation != OP_REMOVE || fixtures[i].info.can_remove)) {
            timing next = {.fixture = &fixtures[i], .work = work, .samples = NEW_ARRAY(sample)};
            g_array_append_val(timings, next);
        }
    }
    /* A batch beyond the full one runs no faster. */
    FOR_EACH(timing, job, timings) {
        job->work.batch =
            self->needs->batch == 1 ? SINGLE_CALLS : MIN(self->needs->batch, FULL_BATCH);
    }
    if (filter_count > 1) {
        time_lookups_in_filters(timings, filter_count, budget.repetitions);
    } else {
        time_interleaved((void *)timings->data, timings->len, budget, nullptr);
    }
    FOR_EACH(const timing, done, timings) {
        record_timing(self, CANDIDATE(results, done->fixture - fixtures), done);
    }
}

/* Returns the candidates as measured with `keys` keys each, without allocation. `fill_repetitions`
 * of 0 leaves out the adds and removes. */
static GArray *time_candidates(speed_model *self, const GArray *list, uint64_t keys,
                               uint64_t filter_count, uint64_t fill_repetitions,
                               timing_budget lookups) {
    g_autofree fixture *fixtures = g_new0(fixture, list->len);
    GArray *results = NEW_ARRAY(candidate);
    for (guint i = 0; i < list->len; i++) {
        bl_status status = fixture_init(
            &fixtures[i], candidate_get_config(CANDIDATE(list, i), keys), self->source, keys);
        candidate result = {.entry = CANDIDATE(list, i)->entry,
                            .timed_keys = status == BL_OK ? keys : 0,
                            .lines_present = MAX(fixtures[i].info.lines_present, 1)};
        g_array_append_val(results, result);
    }
    timing_budget fills = {.repetitions = fill_repetitions, .min_seconds = lookups.min_seconds / 2};
    if (fill_repetitions > 0) {
        time_workload(self, fixtures, results, (workload){.operation = OP_ADD}, 1, fills);
    }
    time_workload(self, fixtures, results,
                  (workload){.operation = OP_LOOKUP, .hit_rate = self->needs->hit_rate},
                  filter_count, lookups);
    if (fill_repetitions > 0 && self->needs->removes) {
        time_workload(self, fixtures, results, (workload){.operation = OP_REMOVE}, 1, fills);
    }
    for (guint i = 0; i < list->len; i++) {
        fixture_release(&fixtures[i]);
    }
    return results;
}

static double time_cold_allocations(const bl_config *config) {
    /* All stay allocated, up to more than a cache holds, or each would reuse cached pages. */
    constexpr uint64_t cold_bytes = 96 << 20;
    bl_filter *filters[47];
    double times[G_N_ELEMENTS(filters)];
    size_t count = 0;
    malloc_trim(0);
    do {
        double start = read_clock();
        require_ok(bl_create(config, &filters[count]));
        bl_clear(filters[count]);
        times[count++] = read_clock() - start;
    } while (count < G_N_ELEMENTS(filters) && count * bl_bytes(filters[0]) < cold_bytes);
    for (size_t i = 0; i < count; i++) {
        double start = read_clock();
        bl_free(filters[i]);
        times[i] += read_clock() - start;
    }
    return 1e9 * estimate_median(times, count).value;
}

/* Nanoseconds to create the filter, touch all of its pages and free it. */
static double time_allocation(bl_config config) {
    /* A virtual machine's first use of a page also waits for the host, many times as long. */
    time_cold_allocations(&config);
    return time_cold_allocations(&config);
}

void speed_model_measure_memory(speed_model *self, double max_bytes) {
    constexpr uint64_t key_count = 1 << 16;
    max_bytes = fmin(max_bytes, (double)get_available_memory() / 16);
    fixture fixtures[MAX_TABLE_SIZES];
    g_autoptr(GArray) results = NEW_ARRAY(candidate);
    uint64_t bytes;
    do {
        bytes = UINT64_C(1) << table_size_exponents[results->len];
        bl_config config = {.capacity = key_count, .bits = 8 * bytes};
        self->allocation_ns[results->len] = time_allocation(config) / (double)bytes;
        require_ok(fixture_init(&fixtures[results->len], config, self->source, key_count));
        g_array_append_vals(results, &(candidate){.timed_keys = key_count}, 1);
    } while (results->len < MAX_TABLE_SIZES && (double)bytes < max_bytes);
    self->table_size_count = results->len;

    /* Absent keys only: hits on so few members would stay in cache, unlike those of a full table.
     */
    time_workload(self, fixtures, results, (workload){.operation = OP_LOOKUP}, 1,
                  (timing_budget){.repetitions = 2, .min_seconds = 1e-3});
    /* A larger table is never faster, so it caps the noise in the time of a smaller one. */
    double min_ns = INFINITY;
    for (size_t i = results->len; i-- > 0;) {
        self->line_delay_ns[i] = min_ns = fmin(min_ns, CANDIDATE(results, i)->time.lookup);
        fixture_release(&fixtures[i]);
    }
    for (size_t i = 0; i < results->len; i++) {
        self->line_delay_ns[i] -= min_ns;
    }
}

/* Past the largest table, it is that table's value. */
static double interpolate_by_size(const speed_model *self, const double *values,
                                  double table_bytes) {
    const int *exponents = table_size_exponents;
    double exponent = fmax(log2(table_bytes), exponents[0]);
    for (size_t i = 1; i < self->table_size_count; i++) {
        if (exponent < exponents[i]) {
            return values[i] - ((values[i] - values[i - 1]) * (exponents[i] - exponent) /
                                (exponents[i] - exponents[i - 1]));
        }
    }
    return values[self->table_size_count - 1];
}

static double estimate_allocation_ns(const speed_model *self, double table_bytes) {
    return table_bytes * interpolate_by_size(self, self->allocation_ns, table_bytes);
}

/* A spec in cache, at the lowest and the highest bits per key that were surveyed. */
typedef struct survey_result {
    double bits[2];
    key_time times[2];
    double lines;
} survey_result;

void speed_model_survey(speed_model *self, const GArray *list) {
    g_autoptr(GArray) results = time_candidates(
        self, list, SURVEY_KEYS, 1, 3, (timing_budget){.repetitions = 3, .min_seconds = 2e-5});
    for (guint i = 0; i < list->len; i++) {
        const candidate *filter = CANDIDATE(list, i);
        const candidate *measured = CANDIDATE(results, i);
        double bits = candidate_get_bits_per_key(filter);
        survey_result *known = g_hash_table_lookup(self->in_cache, filter->tuning);
        if (measured->timed_keys && known) {
            known->bits[1] = bits;
            known->times[1] = measured->time;
        } else if (measured->timed_keys) {
            g_hash_table_insert(self->in_cache, (void *)filter->tuning,
                                NEW(survey_result, .bits = {bits, bits},
                                    .times = {measured->time, measured->time},
                                    .lines = measured->lines_present));
        }
    }
}

static key_time estimate_in_cache(const speed_model *self, const candidate *filter) {
    const survey_result *known = g_hash_table_lookup(self->in_cache, filter->tuning);
    double span = known->bits[1] - known->bits[0];
    double weight =
        span > 0 ? CLAMP((candidate_get_bits_per_key(filter) - known->bits[0]) / span, 0, 1) : 0;
    /* A growing filter has more stages at its full size than in the survey. */
    double scale = filter->can_grow ? filter->lines_present / known->lines : 1;
    return (key_time){
        scale * (((1 - weight) * known->times[0].lookup) + (weight * known->times[1].lookup)),
        scale * (((1 - weight) * known->times[0].add) + (weight * known->times[1].add))};
}

/* Without allocation. */
static key_time estimate_at_size(const speed_model *self, const candidate *filter,
                                 double table_bytes) {
    key_time in_cache = estimate_in_cache(self, filter);
    double delay = interpolate_by_size(self, self->line_delay_ns, table_bytes);
    /* Lookups go through all filters, whereas adds fill one at a time. */
    double lookup_delay =
        interpolate_by_size(self, self->line_delay_ns, table_bytes * (double)self->needs->filters);
    double hit_rate = self->needs->hit_rate;
    double lines_read =
        (hit_rate * filter->lines_present) + ((1 - hit_rate) * filter->lines_absent);
    /* Batch calls are bound by memory bandwidth, but the misses of a single call partly overlap. */
    double exponent = self->needs->batch == 1 ? 0.5 : 1;
    double updates = self->needs->removes && filter->can_remove ? 2 : 1;
    return (key_time){in_cache.lookup + (pow(lines_read, exponent) * lookup_delay),
                      in_cache.add + (updates * pow(filter->lines_present, exponent) * delay)};
}

void speed_model_estimate(const speed_model *self, GArray *list) {
    guint kept = 0;
    FOR_EACH(candidate, item, list) {
        if (g_hash_table_contains(self->in_cache, item->tuning)) {
            item->time = estimate_at_size(self, item, item->bytes);
            /* A static filter's timed build includes its allocation. */
            item->time.add +=
                item->can_add ? estimate_allocation_ns(self, item->bytes) / (double)item->keys : 0;
            *CANDIDATE(list, kept++) = *item;
        }
    }
    g_array_set_size(list, kept);
}

/* The full table gets the longer delay that the estimates expect. A delay that the timed table
 * avoided, because its hot part stayed in cache, returns in proportion to the untimed keys. */
static double extrapolate_time(double timed, double in_cache, double expected, double at_full_size,
                               double untimed_fraction) {
    double avoided = fmax(expected - fmax(timed, in_cache), 0);
    return timed + fmax(at_full_size - expected, 0) + (avoided * untimed_fraction);
}

static void apply_measurement(const speed_model *self, candidate *filter,
                              const candidate *measured) {
    double timed_fraction = (double)measured->timed_keys / (double)filter->keys;
    filter->bytes = filter->modelled ? filter->bytes : ceil(measured->bytes / timed_fraction);
    key_time in_cache = estimate_in_cache(self, filter);
    key_time expected = estimate_at_size(self, filter, measured->bytes);
    key_time at_full_size = estimate_at_size(self, filter, filter->bytes);
    filter->timed_keys = measured->timed_keys;
    filter->descheduled = measured->descheduled;
    filter->time.lookup = extrapolate_time(measured->time.lookup, in_cache.lookup, expected.lookup,
                                           at_full_size.lookup, 1 - timed_fraction);
    filter->noise.lookup = measured->noise.lookup;
    if (measured->time.add == 0) {
        return;
    }
    filter->time.add = extrapolate_time(measured->time.add, in_cache.add, expected.add,
                                        at_full_size.add, 1 - timed_fraction);
    filter->noise.add = measured->noise.add;
    if (filter->can_add) {
        double allocation_ns = timed_fraction == 1
                                   ? time_allocation(candidate_get_config(filter, filter->keys))
                                   : estimate_allocation_ns(self, filter->bytes);
        filter->time.add += allocation_ns / (double)filter->keys;
    }
}

/* What timing a list takes, for each key of its filters. */
typedef struct timing_cost {
    double fill_ns;       /* untimed, in batches, before the lookups */
    double repetition_ns; /* of the adds and removes */
    double bytes;
    bool speed_matters;  /* a filter's own time is not negligible beside the lookups it passes on */
    bool updates_matter; /* otherwise their earlier timing is enough */
} timing_cost;

static timing_cost estimate_timing_cost(const speed_model *self, const GArray *list) {
    constexpr double scratch_bytes_per_key = 48;
    timing_cost sum = {.bytes = self->key_bytes + scratch_bytes_per_key};
    double filters = (double)self->needs->filters;
    FOR_EACH(const candidate, item, list) {
        bool batches_help = self->needs->batch == 1 && item->can_add;
        sum.fill_ns +=
            filters * ((item->time.add / (batches_help ? BATCH_SPEEDUP : 1)) + self->generate_ns);
        sum.repetition_ns += item->time.add + (self->generate_ns * (self->needs->removes ? 3 : 1));
        sum.bytes += filters * item->bytes / (double)item->keys;
        cost parts = candidate_get_cost(item, self->needs);
        sum.speed_matters |= parts.filter + parts.build > COST_TOLERANCE * parts.total;
        sum.updates_matter |= item->timed_keys == 0 || parts.build > 0.002 * parts.total;
    }
    return sum;
}

/* A round of lookups mostly warms the cache, at about one lookup for every ten bytes. Of a table
 * too large for any cache, only a part is read. */
static double estimate_lookup_round_ns(const speed_model *self, const GArray *list, uint64_t keys) {
    double sum = 0;
    FOR_EACH(const candidate, item, list) {
        double bytes = item->bytes * (double)(keys * self->needs->filters) / (double)item->keys;
        double lookup_ns = item->time.lookup / (self->needs->batch == 1 ? BATCH_SPEEDUP : 1);
        sum += (bytes > 64e6 ? 8e6 : bytes) / 10 * (lookup_ns + self->generate_ns);
    }
    return sum;
}

void speed_model_time(speed_model *self, GArray *list, stage_budget budget) {
    timing_cost per_key = estimate_timing_cost(self, list);
    if (!per_key.speed_matters) {
        budget.timing = (timing_budget){.repetitions = 3, .min_seconds = 5e-4};
        budget.seconds = 1;
    }
    double budget_ns = budget.seconds * 1e9;
    double max_keys =
        fmin(budget_ns / (per_key.fill_ns + (per_key.updates_matter ? per_key.repetition_ns : 0)),
             (double)get_available_memory() / 2 / per_key.bytes);
    uint64_t keys = MIN(MIN(budget.max_keys, self->needs->keys), self->source.max_members);
    keys = MIN(keys, (uint64_t)fmin(fmax(max_keys, SURVEY_KEYS), (double)keys));
    double repetitions = (double)budget.timing.repetitions;
    double fills =
        fmin(((budget_ns / (double)keys) - per_key.fill_ns) / per_key.repetition_ns, repetitions);
    budget.timing.repetitions = (uint64_t)fmin(
        fmax(budget_ns / estimate_lookup_round_ns(self, list, keys), 3), repetitions);

    g_autoptr(GArray) results =
        time_candidates(self, list, keys, self->needs->filters,
                        per_key.updates_matter ? (uint64_t)fmax(fills, 1) : 0, budget.timing);
    for (guint i = 0; i < list->len; i++) {
        if (CANDIDATE(results, i)->timed_keys) {
            apply_measurement(self, CANDIDATE(list, i), CANDIDATE(results, i));
        } else {
            CANDIDATE(list, i)->target_bound = INFINITY; /* it refused a key, so it fits nothing */
        }
    }
}
