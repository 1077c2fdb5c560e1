/* Measures one group of a sweep. */
#include "harness/bench/sweep.h"
#include "harness/catalog/baselines/baselines.h"
#include "harness/measure/sizing.h"
#include "harness/util/fatal.h"
#include "harness/util/format.h"
#include "harness/util/progress.h"

#include <math.h>

typedef struct progress_state {
    const char *experiment;
    double start_fraction, end_fraction;
    double start_time, estimated_seconds;
} progress_state;

static progress_state progress;

static void show_progress(const timing *next) {
    /* A group that overruns its estimate still advances. */
    double in_group = tanh((read_clock() - progress.start_time) / progress.estimated_seconds);
    double fraction =
        progress.start_fraction + (in_group * (progress.end_fraction - progress.start_fraction));
    progress_show("%2.0f%%  %s: %s, %s keys, %s", 100 * fraction, progress.experiment,
                  next->fixture->config.variant,
                  format_count((double)next->fixture->members.count).text,
                  operation_names[next->work.operation]);
}

/* Replaces the samples of a case that failed with one that says why. False negatives are kept. */
static void record_status(GArray *samples, fixture *filter, bl_status status) {
    if (status == BL_NO_MEMORY) {
        fatal("cannot fill %s with %s keys: %s", filter->info.spec,
              format_integer(filter->members.count).text, bl_strerror(status));
    }
    if (status != BL_OK) {
        fixture_release(filter);
        sample marker = fixture_make_sample(filter);
        marker.status =
            status == BL_FULL || status == BL_TOO_MANY_COPIES ? SAMPLE_FULL : SAMPLE_DECLINED;
        marker.false_negatives = sum_samples(samples).false_negatives;
        g_array_append_val(g_array_set_size(samples, 0), marker);
    }
}

static double get_trial_size(const sweep *plan, const fixture *filter) {
    /* How a baseline is called does not change its table. */
    g_autoptr(GString) layout = g_string_new(filter->config.variant);
    g_string_replace(layout, ",calls=loop", "", 1);
    const char *description =
        intern_printf("%s %a %d %" G_GUINT64_FORMAT, layout->str, filter->config.fpr,
                      filter->source.kind, filter->config.capacity);
    if (!g_hash_table_contains(plan->trial_sizes, description)) {
        fixture at_capacity = *filter;
        at_capacity.members.count = filter->config.capacity;
        g_hash_table_insert(plan->trial_sizes, (void *)description,
                            NEW(double, find_bits_per_key(&at_capacity)));
    }
    return *(const double *)g_hash_table_lookup(plan->trial_sizes, description);
}

/* If no size meets the target, the cases get a sample that says so, and are not measured. */
static void size_by_trial(const sweep *plan, sweep_member *member) {
    fixture *filter = &member->fixture;
    show_progress(&(timing){.fixture = filter});
    double bits_per_key = get_trial_size(plan, filter);
    bl_status status = bits_per_key > 0 ? fixture_resize(filter, bits_per_key) : BL_IMPOSSIBLE;
    FOR_EACH_POINTER(benchmark_case, item, member->cases) {
        record_status(item->samples, filter, status);
        if (status == BL_OK) {
            item->config.spec = g_intern_string(filter->info.spec);
            item->config.k = (uint64_t)get_planned_param(&filter->info, "k");
        }
    }
}

static void measure_accuracy_cases(const sweep *plan, GArray *group, bool pooled) {
    FOR_EACH(sweep_member, member, group) {
        benchmark_case *first = member->cases->pdata[0];
        if (!case_is_timed(first) && first->samples->len == 0 &&
            (choose_seed_count(first->config.keys) > 1) == pooled) {
            show_progress(&(timing){.fixture = &member->fixture});
            record_status(first->samples, &member->fixture,
                          measure_accuracy(&member->fixture, plan->accuracy, first->samples));
        }
    }
}

static void measure_timed_cases(const sweep *plan, GArray *group) {
    g_autoptr(GArray) timings = NEW_ARRAY(timing);
    FOR_EACH(sweep_member, member, group) {
        FOR_EACH_POINTER(benchmark_case, item, member->cases) {
            timing next = {.fixture = &member->fixture,
                           .work = item->config.work,
                           .samples = item->samples,
                           .nominal_key_count = item->config.keys};
            next.work.zipf = item->config.zipf;
            if (experiments[item->config.experiment].times_steps) {
                next.step_keys = MAX(item->config.capacity / 100, 1);
            }
            g_array_append_vals(timings, &next, case_is_timed(item) && item->samples->len == 0);
        }
    }
    time_interleaved((void *)timings->data, timings->len, plan->timing, show_progress);
    FOR_EACH(timing, done, timings) {
        record_status(done->samples, done->fixture, done->status);
        FOR_EACH(sample, counts, done->samples) {
            if (is_memory_baseline(done->fixture->info.variant)) {
                counts->checked = counts->false_negatives = 0;
            }
        }
    }
}

void measure_group(const sweep *plan, GArray *group, double start_fraction, double end_fraction) {
    const benchmark_case *first = g_array_index(group, sweep_member, 0).cases->pdata[0];
    progress = (progress_state){.experiment = experiment_names[first->config.experiment],
                                .start_fraction = start_fraction,
                                .end_fraction = end_fraction,
                                .start_time = read_clock(),
                                .estimated_seconds = estimate_group_seconds(plan, group)};
    FOR_EACH(sweep_member, member, group) {
        if (member->is_sized_by_trial) {
            size_by_trial(plan, member);
        }
    }
    /* Accuracy goes first, to see a filter's memory grow from zero. A filter so large that one seed
     * is enough is probed as the timings left it, which saves a fill. */
    measure_accuracy_cases(plan, group, true);
    measure_timed_cases(plan, group);
    measure_accuracy_cases(plan, group, false);
    FOR_EACH(sweep_member, member, group) {
        fixture_release(&member->fixture);
    }
}
