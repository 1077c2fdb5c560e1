/* Selects the candidates for each stage of timing. */
#include "harness/advise/search.h"

#include <math.h>

constexpr double SPARE_SIZE_FACTOR = 1.4;

constexpr guint SCREENED_SPEC_COUNT = 10;
constexpr guint RESIZED_LAYOUTS = 3;
/* Estimates know little of how speed depends on a table's load, so some other sizes are timed. */
static const double other_sizes[] = {0.62, 0.8, 1.3};
/* Timing moves costs a little, so the smallest filter is sought at two margins below the tolerance.
 */
static const double tolerances[] = {0, COST_TOLERANCE * 0.6, COST_TOLERANCE * 0.97};

constexpr guint FINAL_COUNT = 6;
constexpr double MAX_COST_RATIO = 1.4;
/* This many variants advance whatever their cost, in case the best timing was an outlier. */
constexpr guint MIN_VARIANT_COUNT = 3;

static void add_selected(GArray *list, candidate selected, const scenario *needs) {
    if (!selected.entry || !candidate_round_target(&selected, needs)) {
        return;
    }
    FOR_EACH(const candidate, item, list) {
        if (item->spec == selected.spec && item->bytes == selected.bytes) {
            return;
        }
    }
    g_array_append_val(list, selected);
}

/* The candidate of the same tuning whose size is nearest to `factor` times this one's. */
static const candidate *find_nearest_size(const GArray *candidates, const candidate *original,
                                          double factor) {
    const candidate *nearest = original;
    double target_bytes = original->bytes * factor;
    FOR_EACH(const candidate, item, candidates) {
        if (item->tuning == original->tuning &&
            fabs(item->bytes - target_bytes) < fabs(nearest->bytes - target_bytes)) {
            nearest = item;
        }
    }
    return nearest;
}

GArray *select_survey_candidates(const GArray *candidates, const scenario *needs) {
    /* A spec's speed depends on how full its table is, so use about the FPR that it would run at:
     * where false positives cost as much as a fast filter. */
    double tolerable_ns = 1 + (needs->hit_rate * needs->saved_ns * COST_TOLERANCE);
    double typical_rate = fmin(tolerable_ns / (needs->saved_ns + 10), needs->max_fpr);
    g_autoptr(GHashTable) chosen = g_hash_table_new(nullptr, nullptr);
    g_autoptr(GPtrArray) specs = g_ptr_array_new();
    FOR_EACH(const candidate, item, candidates) {
        constraint violated = candidate_find_violation(item, needs);
        if (violated != CONSTRAINT_NONE && violated < CONSTRAINT_FPR) {
            continue;
        }
        const candidate *current = g_hash_table_lookup(chosen, item->tuning);
        if (!current) {
            g_ptr_array_add(specs, (char *)item->tuning);
        }
        if (!current ||
            (current->fpr > typical_rate && item->fpr < current->fpr &&
             (violated != CONSTRAINT_MEMORY || current->bytes > (double)needs->memory))) {
            g_hash_table_insert(chosen, (char *)item->tuning, (void *)item);
        }
    }
    GArray *list = NEW_ARRAY(candidate);
    for (guint i = 0; i < specs->len; i++) {
        const candidate *typical = g_hash_table_lookup(chosen, specs->pdata[i]);
        add_selected(list, *typical, needs);
        /* A table that can be full is much slower to fill when it nearly is, and one whose
         * parameters follow from its size does more work as it gets larger. */
        const candidate *larger = find_nearest_size(candidates, typical, SPARE_SIZE_FACTOR);
        if ((typical->can_add && typical->entry->variant->holds) || larger->spec != typical->spec) {
            add_selected(list, *larger, needs);
        }
    }
    return list;
}

/* Also sorts `sorted`. */
static void add_best(GArray *list, GArray *sorted, const scenario *needs) {
    for (size_t i = 0; i < G_N_ELEMENTS(tolerances) && sorted->len > 0; i++) {
        add_selected(list, *candidates_find_best(sorted, needs, tolerances[i]), needs);
    }
    candidates_sort(sorted, needs, tolerances[G_N_ELEMENTS(tolerances) - 1]);
}

GArray *select_screening_candidates(GArray *estimated, const scenario *needs) {
    GArray *list = NEW_ARRAY(candidate);
    add_best(list, estimated, needs);
    g_autoptr(GHashTable) specs = g_hash_table_new(nullptr, nullptr);
    g_autoptr(GHashTable) layouts = g_hash_table_new(nullptr, nullptr);
    g_autoptr(GHashTable) variants = g_hash_table_new(nullptr, nullptr);
    FOR_EACH(const candidate, item, estimated) {
        if (!item->entry || !g_hash_table_add(specs, (char *)item->tuning)) {
            continue;
        }
        /* The best few specs are often one layout's neighbouring k, which are much alike. */
        bool is_best_of_layout = g_hash_table_add(layouts, (char *)item->layout) &&
                                 g_hash_table_size(layouts) <= RESIZED_LAYOUTS;
        if (g_hash_table_add(variants, (void *)item->entry) || is_best_of_layout ||
            g_hash_table_size(specs) <= SCREENED_SPEC_COUNT) {
            add_selected(list, *item, needs);
        }
        for (size_t i = 0; i < G_N_ELEMENTS(other_sizes) && is_best_of_layout; i++) {
            add_selected(list, *find_nearest_size(estimated, item, other_sizes[i]), needs);
        }
    }
    return list;
}

GArray *select_final_candidates(GArray *timed, const scenario *needs) {
    GArray *list = NEW_ARRAY(candidate);
    add_best(list, timed, needs);
    if (list->len == 0) {
        return list;
    }
    double max_cost = candidate_get_cost(CANDIDATE(list, 0), needs).total * MAX_COST_RATIO;
    /* The runners-up of other variants first, for they are shown beside the winner. */
    g_autoptr(GHashTable) variants = g_hash_table_new(nullptr, nullptr);
    for (int pass = 0; pass < 2; pass++) {
        FOR_EACH(const candidate, item, timed) {
            bool first_of_variant = g_hash_table_add(variants, (void *)item->entry);
            bool may_win = candidate_get_cost(item, needs).total < max_cost ||
                           (first_of_variant && g_hash_table_size(variants) <= MIN_VARIANT_COUNT);
            if (list->len < FINAL_COUNT + pass && may_win && (first_of_variant || pass == 1)) {
                add_selected(list, *item, needs);
            }
        }
    }
    return list;
}
