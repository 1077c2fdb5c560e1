#include "harness/advise/advice.h"

#include "harness/advise/search.h"
#include "harness/results/statistics.h"
#include "harness/util/fatal.h"
#include "harness/util/progress.h"

static void init_keys(advice *self) {
    constexpr uint64_t seed = 0xad715e;
    constexpr uint64_t sample_size = 8192;
    scenario *needs = &self->needs;
    speed_model *speeds = &self->speeds;
    speeds->source = make_key_source(needs->key_kind, seed);
    if (needs->key_kind == KEYS_FILE) {
        needs->whole_set = needs->keys == 0;
        self->file = key_file_imitate(needs->sample_path, needs->sample_format, &needs->keys, seed);
        speeds->source = self->file->source;
    }
    g_auto(key_buffer) buffer = {};
    bl_keys keys = generate_key_range(&buffer, &speeds->source, (key_range){0, sample_size});
    for (size_t i = 0; i < keys.count; i++) {
        speeds->key_bytes += (double)bl_key_at(keys, i).length / sample_size;
    }
    timer started = start_timer(CLOCK_PROCESS_CPUTIME_ID);
    generate_key_range(&buffer, &speeds->source, (key_range){sample_size, sample_size});
    speeds->generate_ns = 1e9 * stop_timer(started).cpu_seconds / sample_size;
}

advice *advice_new(scenario needs, GPtrArray *specs) {
    catalog_complete_specs(specs, ORIGIN_BUILTIN | ORIGIN_EXACT | ORIGIN_PLUGIN);
    FOR_EACH_POINTER(const char, spec, specs) {
        if (catalog_find(spec)->origin == ORIGIN_BASELINE) {
            fatal("'%s' is a baseline, which only bench runs", spec);
        }
    }
    advice *self = NEW(advice, .needs = needs, .specs = g_ptr_array_ref(specs),
                       .candidates = NEW_ARRAY(candidate), .ranking = NEW_ARRAY(candidate),
                       .exclusions = NEW_ARRAY(exclusion));
    self->speeds =
        (speed_model){.needs = &self->needs,
                      .in_cache = g_hash_table_new_full(nullptr, nullptr, nullptr, g_free),
                      .failed = g_ptr_array_new()};
    init_keys(self);
    self->needs = scenario_resize(self->needs, self->needs.keys);
    return self;
}

void advice_free(advice *self) {
    g_ptr_array_unref(self->specs);
    g_array_unref(self->candidates);
    g_array_unref(self->ranking);
    g_array_unref(self->exclusions);
    g_clear_pointer(&self->file, key_file_free);
    g_hash_table_unref(self->speeds.in_cache);
    g_ptr_array_unref(self->speeds.failed);
    g_free(self);
}

static void plan_candidates(advice *self) {
    constexpr double size_step = 1.06;
    FOR_EACH_POINTER(const char, spec, self->specs) {
        const catalog_entry *entry = catalog_find(spec);
        g_autoptr(GPtrArray) layouts = list_layouts(spec);
        FOR_EACH_POINTER(const char, layout, layouts) {
            if (entry->origin == ORIGIN_BUILTIN) {
                add_modelled_candidates(self->candidates, layout, &self->needs, size_step);
            } else if (!add_measured_candidates(self->candidates, layout, &self->needs, size_step,
                                                &self->speeds.source)) {
                add_unique_pointer(self->speeds.failed, entry);
                break;
            }
        }
    }
}

static void remove_variants(GArray *list, GPtrArray *entries) {
    guint kept = 0;
    FOR_EACH(const candidate, item, list) {
        if (!g_ptr_array_find(entries, item->entry, nullptr)) {
            *CANDIDATE(list, kept++) = *item;
        }
    }
    g_array_set_size(list, kept);
}

static void add_if_fitting(GArray *list, candidate item, const scenario *needs) {
    g_array_append_vals(list, &item, candidate_find_violation(&item, needs) == CONSTRAINT_NONE);
}

static GArray *select_fitting(const GArray *list, const scenario *needs) {
    GArray *fitting = NEW_ARRAY(candidate);
    FOR_EACH(const candidate, item, list) {
        add_if_fitting(fitting, *item, needs);
    }
    return fitting;
}

/* Brings the screening's times to the scale of the final stage, which drift and the larger size
 * have changed. `before` and `after` are the final candidates. */
static void rescale_times(GArray *screened, const GArray *before, const GArray *after) {
    g_autofree double *lookups = g_new(double, after->len);
    g_autofree double *adds = g_new(double, after->len);
    for (guint i = 0; i < after->len; i++) {
        lookups[i] = CANDIDATE(after, i)->time.lookup / CANDIDATE(before, i)->time.lookup;
        adds[i] = CANDIDATE(after, i)->time.add / CANDIDATE(before, i)->time.add;
    }
    FOR_EACH(candidate, item, screened) {
        item->time.lookup *= estimate_median(lookups, after->len).value;
        item->time.add *= estimate_median(adds, after->len).value;
    }
}

/* Returns the final candidates, and the screened ones of the variants that have none. */
static GArray *time_best_candidates(advice *self, GArray *estimated) {
    constexpr stage_budget screening_budget = {
        .max_keys = 2'000'000, .seconds = 1, .timing = {.repetitions = 3, .min_seconds = 1e-3}};
    constexpr stage_budget final_budget = {
        .max_keys = 50'000'000, .seconds = 3, .timing = {.repetitions = 11, .min_seconds = 1e-3}};
    const scenario *needs = &self->needs;
    g_autoptr(GArray) selected = select_screening_candidates(estimated, needs);
    progress_show("timing %u candidates", selected->len);
    speed_model_time(&self->speeds, selected, screening_budget);

    g_autoptr(GArray) screened = select_fitting(selected, needs);
    g_autoptr(GArray) before = select_final_candidates(screened, needs);
    g_autoptr(GArray) after = g_array_copy(before);
    progress_show("timing the best %u", after->len);
    speed_model_time(&self->speeds, after, final_budget);
    rescale_times(screened, before, after);

    g_autoptr(GPtrArray) final_entries = g_ptr_array_new();
    FOR_EACH(const candidate, item, after) {
        add_unique_pointer(final_entries, item->entry);
    }
    remove_variants(screened, final_entries);
    return g_array_append_vals(select_fitting(after, needs), screened->data, screened->len);
}

static GArray *time_candidates(advice *self, uint64_t max_keys) {
    /* Enough for the tables that a scenario is likely to be advised. */
    constexpr double max_bytes_per_key = 25;
    const scenario *needs = &self->needs;
    g_autoptr(GArray) fitting = select_fitting(self->candidates, needs);
    if (fitting->len == 0) {
        return g_steal_pointer(&fitting);
    }
    progress_show("timing the memory");
    speed_model_measure_memory(
        &self->speeds,
        (double)needs->filters *
            fmin(max_bytes_per_key * (double)MAX(needs->keys, max_keys), (double)needs->memory));
    g_autoptr(GArray) surveyed = select_survey_candidates(self->candidates, needs);
    progress_show("timing %u specs in cache", surveyed->len);
    speed_model_survey(&self->speeds, surveyed);
    speed_model_estimate(&self->speeds, fitting);
    return time_best_candidates(self, fitting);
}

/* Whether a candidate that might win has over a tenth of its cost from descheduled timings. */
static bool has_unreliable_contender(const GArray *timed, const scenario *needs) {
    double min_cost = candidate_get_cost(candidates_find_best(timed, needs, 0), needs).total;
    FOR_EACH(const candidate, item, timed) {
        double total = candidate_get_cost(item, needs).total;
        double unreliable =
            item->descheduled.lookup + (item->descheduled.add / needs->lookups_per_add);
        if (unreliable > 0.1 * total && total - (unreliable / 2) < min_cost) {
            return true;
        }
    }
    return false;
}

static void rank_candidates(advice *self, GArray *timed) {
    add_if_fitting(timed, make_no_filter_candidate(self->needs.keys), &self->needs);
    self->disturbed = timed->len > 0 && has_unreliable_contender(timed, &self->needs);
    if (timed->len == 0 || self->disturbed) {
        return;
    }
    self->cheapest = *candidates_find_best(timed, &self->needs, 0);
    candidates_sort(timed, &self->needs, COST_TOLERANCE);
    g_autoptr(GPtrArray) ranked_entries = g_ptr_array_new();
    FOR_EACH(const candidate, item, timed) {
        g_array_append_vals(self->ranking, item, add_unique_pointer(ranked_entries, item->entry));
    }
}

/* Unless the entry, which is null for no filter, is in the ranking. */
static void add_exclusion(advice *self, const catalog_entry *entry) {
    FOR_EACH(const candidate, item, self->ranking) {
        if (item->entry == entry) {
            return;
        }
    }
    candidate none = make_no_filter_candidate(self->needs.keys);
    exclusion result = {.name = entry ? entry->variant->name : none.spec,
                        .failed = g_ptr_array_find(self->speeds.failed, entry, nullptr),
                        .violated =
                            entry ? CONSTRAINT_NONE : candidate_find_violation(&none, &self->needs),
                        .min_bytes = INFINITY};
    FOR_EACH(const candidate, item, self->candidates) {
        if (item->entry == entry) {
            result.violated = MAX(result.violated, candidate_find_violation(item, &self->needs));
            result.min_bytes =
                fmin(result.min_bytes,
                     item->target_bound <= self->needs.max_fpr ? item->bytes : INFINITY);
        }
    }
    g_array_append_val(self->exclusions, result);
}

void advice_decide(advice *self, uint64_t max_keys) {
    progress_show("searching the models");
    plan_candidates(self);
    remove_variants(self->candidates, self->speeds.failed);
    g_autoptr(GArray) timed = time_candidates(self, max_keys);
    remove_variants(self->candidates, self->speeds.failed);
    remove_variants(timed, self->speeds.failed);
    rank_candidates(self, timed);
    progress_clear();
    g_autoptr(GPtrArray) entries = g_ptr_array_new();
    for (guint i = 0; i <= self->specs->len && !self->disturbed; i++) {
        const catalog_entry *entry =
            i < self->specs->len ? catalog_find(self->specs->pdata[i]) : nullptr;
        if (add_unique_pointer(entries, entry)) {
            add_exclusion(self, entry);
        }
    }
}

bool advice_is_tie(const advice *self, const candidate *other) {
    cost best = candidate_get_cost(CANDIDATE(self->ranking, 0), &self->needs);
    cost other_cost = candidate_get_cost(other, &self->needs);
    return fabs(other_cost.total - best.total) <=
           fmax(COST_TOLERANCE * best.total, best.noise + other_cost.noise);
}

GArray *advice_estimate(const advice *self, uint64_t keys) {
    constexpr double size_step = 1.2;
    scenario needs = scenario_resize(self->needs, keys);
    g_autoptr(GArray) candidates = NEW_ARRAY(candidate);
    g_autoptr(GPtrArray) layouts = g_ptr_array_new();
    FOR_EACH(const candidate, item, self->candidates) {
        constraint violated = candidate_find_violation(item, &needs);
        if (violated != CONSTRAINT_NONE && violated < CONSTRAINT_FPR) {
            continue;
        }
        if (!item->modelled) {
            candidate scaled = *item;
            scaled.bytes *= (double)keys / (double)item->keys;
            scaled.keys = keys;
            g_array_append_val(candidates, scaled);
        } else if (add_unique_pointer(layouts, item->layout)) {
            add_modelled_candidates(candidates, item->layout, &needs, size_step);
        }
    }
    GArray *fitting = select_fitting(candidates, &needs);
    speed_model_estimate(&self->speeds, fitting);
    add_if_fitting(fitting, make_no_filter_candidate(keys), &needs);
    return fitting;
}
