#include "harness/advise/many_filters.h"

#include "harness/advise/scenario.h"
#include "harness/measure/pass.h"

#include <bloomlab/variant.h>
#include <math.h>

static uint64_t count_found(const uint8_t *found, size_t count) {
    uint64_t positives = 0;
    for (size_t i = 0; i < count; i++) {
        positives += found[i];
    }
    return positives;
}

static void find_hash_in_filters(bl_filter *const *filters, size_t filter_count, uint64_t hash,
                                 uint8_t *found) {
    for (size_t i = 0; i < filter_count; i++) {
        bl_prefetch_hash(filters[i], hash);
    }
    for (size_t i = 0; i < filter_count; i++) {
        found[i] = bl_contains_hash(filters[i], hash);
    }
}

uint64_t count_positives_in_filters(bl_filter *const *filters, size_t filter_count, uint64_t batch,
                                    bl_keys keys) {
    static_assert(MAX_ADVISED_FILTERS <= FULL_BATCH);
    uint8_t found[FULL_BATCH];
    uint64_t positives = 0;
    size_t step = CLAMP(batch, 1, FULL_BATCH);
    for (size_t first = 0; first < keys.count; first += step) {
        if (batch != SINGLE_CALLS) {
            bl_keys slice = bl_keys_slice(keys, first, MIN(step, keys.count - first));
            for (size_t i = 0; i < filter_count; i++) {
                bl_contains_keys(filters[i], slice, found);
                positives += count_found(found, slice.count);
            }
            continue;
        }
        bl_key key = bl_key_at(keys, first);
        if (keys.type == BL_KEY_HASH) {
            find_hash_in_filters(filters, filter_count, *(const uint64_t *)key.data, found);
        } else {
            bl_contains_in_filters((const bl_filter *const *)filters, filter_count, key.data,
                                   key.length, found);
        }
        positives += count_found(found, filter_count);
    }
    return positives;
}

typedef struct filter_group {
    GPtrArray *filters; /* owns them */
    key_range members;  /* of all filters together */
    sample checks;
} filter_group;

static filter_group fill_filter_group(timing *job, size_t filter_count) {
    filter_group set = {.filters = NEW_OWNING_ARRAY((GDestroyNotify)bl_free)};
    uint64_t keys = job->fixture->members.count;
    /* A source with too few keys gives several filters the same ones. */
    uint64_t distinct_count = CLAMP(job->fixture->source.max_members / keys, 1, filter_count);
    set.members.count = distinct_count * keys;
    fixture_release(job->fixture);
    for (size_t i = 0; i < filter_count && job->status == BL_OK; i++) {
        fixture next = *job->fixture;
        next.members.first = i % distinct_count * keys;
        job->status = fixture_fill(&next);
        if (i == 0 && job->status == BL_OK) {
            set.checks = fixture_make_sample(&next);
            fixture_check_members(&next, keys, &set.checks);
        }
        g_ptr_array_add(set.filters, next.filter);
    }
    return set;
}

static interval_cost time_pass(const timing *job, const filter_group *set, size_t key_count,
                               uint64_t seed) {
    const key_source *source = &job->fixture->source;
    g_autofree uint64_t *indexes = g_new(uint64_t, key_count);
    g_auto(key_buffer) buffer = {};
    workload work = {.hit_rate = fmin(job->work.hit_rate * set->filters->len, 1)};
    draw_lookup_indexes(set->members, get_absent_range(source, set->members.count), work, seed,
                        indexes, key_count);
    bl_keys keys = generate_indexed_keys(&buffer, source, indexes, key_count);
    cost_meter started = start_cost_meter(CLOCK_PROCESS_CPUTIME_ID);
    count_positives_in_filters((bl_filter *const *)set->filters->pdata, set->filters->len,
                               job->work.batch, keys);
    return stop_cost_meter(started);
}

static sample time_repetition(const timing *job, const filter_group *set, uint64_t repetition) {
    constexpr uint64_t pass_count = 8;
    constexpr size_t pass_operations = 8192;
    constexpr size_t max_warming_operations = 1 << 19;
    size_t filter_count = set->filters->len;
    uint64_t seed = repetition * (pass_count + 1);
    /* Other candidates have evicted these tables, so read each cache line about twice. */
    time_pass(job, set, 1 + MIN(set->checks.bytes / 32, max_warming_operations / filter_count),
              seed);
    size_t key_count = MAX(pass_operations / filter_count, job->work.batch);
    pass_totals totals = {};
    for (uint64_t pass = 1; pass <= pass_count; pass++) {
        record_pass(&totals, key_count * filter_count, time_pass(job, set, key_count, seed + pass));
    }
    sample result = set->checks;
    bool is_valid = totals.valid.operations >= totals.descheduled.operations;
    auto total = is_valid ? &totals.valid : &totals.descheduled;
    result.status = is_valid ? SAMPLE_OK : SAMPLE_DESCHEDULED;
    result.operations = total->operations;
    result.seconds = total->seconds;
    return result;
}

void time_lookups_in_filters(GArray *timings, size_t filter_count, uint64_t repetitions) {
    g_autofree filter_group *sets = g_new(filter_group, timings->len);
    timing *jobs = (void *)timings->data;
    for (guint i = 0; i < timings->len; i++) {
        sets[i] = fill_filter_group(&jobs[i], filter_count);
    }
    for (uint64_t repetition = 0; repetition < repetitions; repetition++) {
        for (guint i = 0; i < timings->len; i++) {
            if (jobs[i].status == BL_OK) {
                sample result = time_repetition(&jobs[i], &sets[i], repetition);
                g_array_append_val(jobs[i].samples, result);
            }
        }
    }
    for (guint i = 0; i < timings->len; i++) {
        g_ptr_array_unref(sets[i].filters);
    }
}
