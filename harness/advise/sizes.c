/* The specs and sizes that are worth considering. */
#include "harness/advise/search.h"
#include "harness/measure/accuracy.h"
#include "harness/results/statistics.h"

constexpr double MAX_USEFUL_FPR = 0.9;

GPtrArray *list_tunings(const char *layout, bool powers_of_two) {
    const bl_variant *variant = catalog_find(layout)->variant;
    GPtrArray *tunings = g_ptr_array_new();
    for (size_t i = 0; i < count_params(variant) && tunings->len == 0; i++) {
        const bl_param *param = &variant->params[i];
        if (param->fractional || param->optional || param->fallback != 0 ||
            !spec_has_open_range(layout, param)) {
            continue;
        }
        bool doubles = powers_of_two || param->max - param->min >= 64;
        for (uint64_t value = 1; (double)value <= MIN(param->max, UINT32_MAX);
             value += doubles ? value : 1) {
            if ((double)value >= param->min) {
                g_ptr_array_add(tunings,
                                (void *)g_intern_string(
                                    spec_append_param(layout, param->name, (double)value).text));
            }
        }
    }
    if (tunings->len == 0) {
        g_ptr_array_add(tunings, (void *)g_intern_string(layout));
    }
    return tunings;
}

static bool plan_useful_candidate(const char *spec, const scenario *needs, bl_config size,
                                  candidate *out) {
    size.capacity = needs->keys;
    return candidate_plan(spec, size, out) && !(out->fpr > MAX_USEFUL_FPR);
}

static void add_at_fpr(GArray *list, const char *spec, const scenario *needs, double fpr) {
    candidate planned;
    if (fpr < 1 && plan_useful_candidate(spec, needs, (bl_config){.fpr = fpr}, &planned)) {
        g_array_append_val(list, planned);
    }
}

/* No lookup, however costly, gains from false positives a million times rarer than its hits. */
static double get_min_useful_fpr(const scenario *needs) {
    return fmin(fmax(needs->hit_rate * 1e-6, 1e-12), needs->max_fpr);
}

/* Adds the tunings of one size up to the one with the lowest FPR, which it returns. Earlier ones
 * may be faster; later ones do more work for a worse FPR. `last_bytes` has each tuning's previous
 * size. */
static double add_tunings(GArray *list, const GPtrArray *tunings, const scenario *needs,
                          bl_config size, double *last_bytes) {
    double min_fpr = INFINITY;
    for (guint i = 0; i < tunings->len; i++) {
        candidate next;
        bool is_useful = plan_useful_candidate(tunings->pdata[i], needs, size, &next);
        if (is_useful ? next.fpr >= min_fpr : isfinite(min_fpr)) {
            break;
        }
        if (!is_useful) {
            continue;
        }
        min_fpr = next.fpr;
        /* Planning by target shrinks the first table that holds the keys to the smallest that does.
         */
        bool is_first = last_bytes[i] == 0 && size.bits == 0;
        if (next.bytes != last_bytes[i] && (!is_first || candidate_round_target(&next, needs))) {
            g_array_append_val(list, next);
            last_bytes[i] = next.bytes;
        }
    }
    return min_fpr;
}

static void add_by_bits(GArray *list, const char *layout, const scenario *needs, double step) {
    constexpr double max_bits_per_key = 200;
    g_autoptr(GPtrArray) tunings = list_tunings(layout, false);
    g_autofree double *last_bytes = g_new0(double, tunings->len);
    double bits = 0.5;
    while (add_tunings(list, tunings, needs, (bl_config){.bits_per_key = bits}, last_bytes) >
               get_min_useful_fpr(needs) &&
           bits < max_bits_per_key) {
        bits *= step;
    }
    if (8 * (double)needs->memory < bits * (double)needs->keys) {
        add_tunings(list, tunings, needs, (bl_config){.bits = 8 * needs->memory}, last_bytes);
    }
    for (guint i = 0; i < tunings->len; i++) {
        if (last_bytes[i] > 0) {
            add_at_fpr(list, tunings->pdata[i], needs, needs->max_fpr);
        }
    }
}

/* A growing filter has no single size, only a target. */
static void add_by_fpr(GArray *list, const char *layout, const scenario *needs, double step) {
    double fpr = MAX_USEFUL_FPR;
    while (fpr > get_min_useful_fpr(needs)) {
        add_at_fpr(list, layout, needs, round_up(fpr));
        fpr = MIN(pow(fpr, step), fpr * 0.8);
    }
    add_at_fpr(list, layout, needs, needs->max_fpr);
}

void add_modelled_candidates(GArray *list, const char *layout, const scenario *needs, double step) {
    guint first = list->len;
    (catalog_find(layout)->variant->grows ? add_by_fpr : add_by_bits)(list, layout, needs, step);
    for (candidate *added = CANDIDATE(list, first); added < CANDIDATE(list, list->len); added++) {
        added->layout = layout;
        /* A set that grows is costed at the FPR that it grows towards. */
        added->fpr = needs->grows ? added->target_bound : added->fpr;
    }
}

typedef enum trial_result : int {
    TRIAL_DECLINED,
    TRIAL_FALSE_NEGATIVE,
    TRIAL_ON_MODEL,
    TRIAL_MEASURED
} trial_result;

/* Sets the bytes and FPR from a smaller filter with the same target. */
static trial_result measure_candidate_fpr(candidate *self, const key_source *source) {
    constexpr accuracy_budget budget = {.false_positives = 2000, .probes = 1'000'000, .seeds = 1};
    uint64_t keys = MIN(self->keys, 100'000);
    g_auto(fixture) filter = {};
    g_autoptr(GArray) samples = NEW_ARRAY(sample);
    if (fixture_init(&filter, candidate_get_config(self, keys), *source, keys) != BL_OK ||
        measure_accuracy(&filter, budget, samples) != BL_OK) {
        return TRIAL_DECLINED;
    }
    sample total = sum_samples(samples);
    if (total.false_negatives > 0) {
        return TRIAL_FALSE_NEGATIVE;
    }
    estimate fpr = estimate_fpr(samples, keys, DEFAULT_CONFIDENCE);
    self->modelled = false;
    self->bytes = ceil((double)total.bytes * (double)self->keys / (double)keys);
    self->fpr = total.false_positives < 100 ? fpr.high : fpr.value;
    self->target_bound = self->fpr = self->entry->origin == ORIGIN_EXACT ? 0 : self->fpr;
    /* A model says nothing about the size of a plug-in that has grown. */
    return self->can_grow || isnan(total.model_fpr) ||
                   compare_fpr(samples, keys, total.model_fpr, 0.9999) > 0
               ? TRIAL_MEASURED
               : TRIAL_ON_MODEL;
}

bool add_measured_candidates(GArray *list, const char *layout, const scenario *needs, double step,
                             const key_source *source) {
    guint first = list->len;
    for (size_t i = 0; i <= G_N_ELEMENTS(TRIAL_FPRS); i++) {
        double fpr = i < G_N_ELEMENTS(TRIAL_FPRS) ? TRIAL_FPRS[i] : needs->max_fpr;
        candidate next;
        if (fpr == 1 || !plan_useful_candidate(layout, needs, (bl_config){.fpr = fpr}, &next)) {
            continue;
        }
        trial_result result = measure_candidate_fpr(&next, source);
        if (result == TRIAL_FALSE_NEGATIVE) {
            return false;
        }
        if (result == TRIAL_ON_MODEL && list->len == first) {
            add_modelled_candidates(list, layout, needs, step);
            break;
        }
        g_array_append_vals(list, &next, result != TRIAL_DECLINED);
        if (result != TRIAL_DECLINED && next.fpr == 0) {
            break;
        }
    }
    return true;
}
