#include "harness/reproduce/measurement.h"

#include "harness/measure/accuracy.h"
#include "harness/util/random.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

static constexpr size_t max_pooled_filters = 32;

/* Small tables vary most, and are quick to fill. With a few of them the interval's width would be
 * a matter of luck, and so would the verdict. */
static size_t choose_table_count(const claim_filter *filter) {
    constexpr uint64_t small_bytes = 8 << 20;
    return filter->fixture.info.bytes <= small_bytes ? max_pooled_filters : 6;
}

static estimate estimate_mean(const double *values, size_t count) {
    double mean = gsl_stats_mean(values, 1, count);
    if (count == 1) {
        return (estimate){mean, mean, mean};
    }
    double half_width = gsl_cdf_tdist_Qinv((1 - CLAIM_CONFIDENCE) / 2, (double)count - 1) *
                        gsl_stats_sd(values, 1, count) / sqrt((double)count);
    return (estimate){mean, mean - half_width, mean + half_width};
}

/* Adds keys until one is refused. A filter that takes one key for each of its bits never will. */
static const char *add_until_refused(fixture *self, uint64_t *keys) {
    g_auto(key_buffer) buffer = {};
    bl_status status = self->info.can_add ? fixture_clear(self) : BL_UNSUPPORTED;
    for (*keys = 0; status == BL_OK && *keys < self->info.shape.bits;) {
        size_t added = 0;
        bl_keys batch = generate_key_range(&buffer, &self->source, (key_range){*keys, FULL_BATCH});
        status = bl_add_keys(self->filter, batch, &added);
        *keys += added;
    }
    self->added_count = *keys;
    if (status == BL_FULL || status == BL_TOO_MANY_COPIES) {
        return nullptr;
    }
    return intern_printf("The filter cannot be filled until it is full: %s.",
                         status == BL_OK ? "it refuses no key" : bl_strerror(status));
}

static const char *fill_filter(claim_filter *filter, uint64_t *keys) {
    if (filter->setup.until_full) {
        return add_until_refused(&filter->fixture, keys);
    }
    *keys = get_key_count(filter);
    bl_status status = fixture_fill(&filter->fixture);
    return status == BL_OK ? nullptr
                           : intern_printf("The filter cannot be filled: %s.", bl_strerror(status));
}

static void set_seed(claim_filter *filter, uint64_t seed) {
    fixture_release(&filter->fixture);
    filter->fixture.source.seed = seed;
    filter->fixture.config.seed = seed;
}

static table_reading read_table(const bl_filter *table, uint64_t keys) {
    bl_health_report health;
    return (table_reading){(double)bl_bytes(table), (double)keys,
                           bl_health(table, &health) == BL_OK ? health.fill : NAN};
}

/* The plan does not tell how far a table fills, or how large it grows. */
static table_reading read_plan(const claim_filter *filter) {
    const bl_info *plan = &filter->fixture.info;
    return (table_reading){plan->bytes && !plan->can_grow ? (double)plan->bytes : NAN,
                           filter->setup.until_full ? NAN : (double)get_key_count(filter), NAN};
}

/* A size or a load means nothing unless the keys are really there. */
static void check_members(const measurement *job, const fixture *filled) {
    sample counts = {};
    fixture_check_members(filled, MAX_CHECKED_KEYS, &counts);
    require_no_false_negatives(job, filled, counts);
}

void measure_from_table(const measurement *job, claim_filter *filter) {
    const claim_metric *metric = job->claim->metric;
    bool varies = filter->setup.until_full || g_str_equal(metric->name, "fill");
    size_t count = varies ? choose_table_count(filter) : 1;
    double values[max_pooled_filters];
    for (size_t i = 0; i < count; i++) {
        set_seed(filter, get_random_word(job->mode.seed, i));
        if (set_skip_reason(job, fill_filter(filter, &job->found->keys))) {
            return;
        }
        check_members(job, &filter->fixture);
        values[i] =
            metric->from_table(filter, read_table(filter->fixture.filter, job->found->keys));
        job->found->filters++;
    }
    job->found->model = metric->from_table(filter, read_plan(filter));
    job->found->measured = estimate_mean(values, count);
    if (isnan(job->found->measured.value)) {
        set_skip_reason(job, intern_printf("This filter has no %s.", metric->name));
    }
}

estimate measure_table_fpr(const measurement *job, claim_filter *filter) {
    /* A few overloaded blocks decide a low FPR, so the mean of fewer keys is far from normal. */
    uint64_t key_budget = job->mode.full ? 600'000'000 : 40'000'000;
    size_t count = CLAMP(key_budget / get_key_count(filter), 6, 20'000);
    g_autofree double *fprs = g_new(double, count);
    for (size_t i = 0; i < count; i++) {
        set_seed(filter, get_random_word(job->mode.seed, job->found->filters++));
        bl_health_report health;
        if (set_skip_reason(job, fill_filter(filter, &job->found->keys)) ||
            set_skip_reason(
                job, bl_health(filter->fixture.filter, &health) == BL_OK
                         ? nullptr
                         : "The FPR is too low to probe, and the filter has no health method.")) {
            return UNKNOWN_ESTIMATE;
        }
        fprs[i] = health.fpr;
    }
    check_members(job, &filter->fixture);
    job->found->uses_table_fpr = true;
    return estimate_mean(fprs, count);
}

bool fill_nearly_full(const measurement *job, claim_filter *filter) {
    uint64_t keys = 0;
    if (set_skip_reason(job, add_until_refused(&filter->fixture, &keys))) {
        return false;
    }
    fixture_release(&filter->fixture);
    job->found->keys = filter->fixture.members.count = keys - (keys / 200);
    return true;
}
