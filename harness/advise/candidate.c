#include "harness/advise/candidate.h"

#include <math.h>

candidate make_no_filter_candidate(uint64_t keys) {
    return (candidate){.spec = g_intern_static_string("none"),
                       .keys = keys,
                       .fpr = 1,
                       .target_bound = 1,
                       .modelled = true,
                       .can_add = true,
                       .can_remove = true,
                       .can_grow = true,
                       .timed_keys = keys};
}

bool candidate_plan(const char *spec, bl_config size, candidate *out) {
    bl_config config = apply_initial_capacity(catalog_make_config(spec, size));
    bl_info info;
    if (bl_plan_grown(&config, size.capacity, &info) != BL_OK) {
        return false;
    }
    bool has_bound = info.can_grow || info.forgets || (size.fpr == 0 && info.variant->model);
    *out = (candidate){.entry = catalog_find(spec),
                       .spec = g_intern_string(info.spec),
                       .tuning = g_intern_string(spec),
                       .target = size.fpr,
                       .keys = size.capacity,
                       .bytes = (double)info.bytes,
                       .fpr = get_planned_fpr(&info),
                       .target_bound = has_bound ? info.shape.fpr : info.model_fpr,
                       .modelled = !isnan(info.model_fpr),
                       .can_add = info.can_add,
                       .can_remove = info.can_remove,
                       .can_grow = info.can_grow,
                       .forgets = info.forgets,
                       /* A variant that does not say is assumed to read one line per key. */
                       .lines_absent = MAX(info.lines_absent, 1),
                       .lines_present = MAX(info.lines_present, 1)};
    return true;
}

double round_up(double value) {
    double unit = pow(10, floor(log10(value)) - 2);
    /* Through text, so that the result is exactly the number that a user types. */
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(digits, sizeof digits, "%.3g", ceil((value / unit) - 1e-9) * unit);
    return g_ascii_strtod(digits, nullptr);
}

bl_config candidate_get_config(const candidate *self, uint64_t keys) {
    return apply_initial_capacity(
        catalog_make_config(self->spec, (bl_config){.capacity = keys, .fpr = self->target}));
}

bool candidate_round_target(candidate *self, const scenario *needs) {
    if (self->target != 0) {
        return true;
    }
    /* Slightly above the bound, which the planner must be able to reach. */
    double target = round_up(self->target_bound * (1 + 1e-8));
    target = self->target_bound <= needs->max_fpr ? MIN(target, needs->max_fpr) : target;
    candidate original = *self;
    /* A tuning that is sized by its target meets it with any key count, which can take more bytes
     * than the original has. */
    double max_target = MIN(1.1 * target, MIN(needs->max_fpr, 0.99));
    bool planned;
    do {
        planned = candidate_plan(original.tuning,
                                 (bl_config){.capacity = self->keys, .fpr = target}, self);
        target = round_up(target * 1.001);
    } while (planned && self->bytes > original.bytes && target <= max_target);
    self->layout = original.layout;
    self->time = original.time;
    return planned;
}

const char *candidate_get_name(const candidate *self) {
    return self->entry ? self->entry->variant->name : self->spec;
}

double candidate_get_bits_per_key(const candidate *self) {
    return 8 * self->bytes / (double)self->keys;
}

constraint candidate_find_violation(const candidate *self, const scenario *needs) {
    if (self->forgets && !needs->forgets) {
        return CONSTRAINT_RETENTION;
    }
    if (needs->removes && !self->can_remove && !self->forgets) {
        return CONSTRAINT_REMOVES;
    }
    if (needs->grows && !self->can_grow) {
        return CONSTRAINT_GROWTH;
    }
    if (!needs->is_static && !self->can_add) {
        return CONSTRAINT_ADDS;
    }
    if (self->target_bound > needs->max_fpr) {
        return CONSTRAINT_FPR;
    }
    return self->bytes > (double)needs->memory ? CONSTRAINT_MEMORY : CONSTRAINT_NONE;
}

cost candidate_get_cost(const candidate *self, const scenario *needs) {
    cost parts = {
        .filter = self->time.lookup,
        .build = self->time.add / needs->lookups_per_add,
        .sending = self->bytes * needs->byte_ns / ((double)self->keys * needs->lookups_per_add),
        .hits = needs->hit_rate * needs->saved_ns,
        .false_positives = (1 - needs->hit_rate) * self->fpr * needs->saved_ns,
        .noise = self->noise.lookup + (self->noise.add / needs->lookups_per_add),
    };
    parts.total = parts.filter + parts.build + parts.sending + parts.hits + parts.false_positives;
    return parts;
}

double candidate_get_saved_fraction(const candidate *self, const scenario *needs) {
    return (1 - needs->hit_rate) * (1 - self->fpr);
}

double candidate_get_false_fraction(const candidate *self, const scenario *needs) {
    double false_positives = (1 - needs->hit_rate) * self->fpr;
    return false_positives / (needs->hit_rate + false_positives);
}

typedef struct ranking_rule {
    const scenario *needs;
    double max_tied_cost;
} ranking_rule;

static gint compare_candidates(gconstpointer first, gconstpointer second, gpointer data) {
    const ranking_rule *rule = data;
    const candidate *a = first;
    const candidate *b = second;
    double a_cost = candidate_get_cost(a, rule->needs).total;
    double b_cost = candidate_get_cost(b, rule->needs).total;
    if (MAX(a_cost, b_cost) <= rule->max_tied_cost && a->bytes != b->bytes) {
        return a->bytes < b->bytes ? -1 : 1;
    }
    return COMPARE(a_cost, b_cost);
}

static ranking_rule make_ranking_rule(const GArray *list, const scenario *needs, double tolerance) {
    double lowest = INFINITY;
    FOR_EACH(const candidate, item, list) {
        lowest = fmin(lowest, candidate_get_cost(item, needs).total);
    }
    return (ranking_rule){needs, lowest * (1 + tolerance)};
}

void candidates_sort(GArray *list, const scenario *needs, double tolerance) {
    ranking_rule rule = make_ranking_rule(list, needs, tolerance);
    g_array_sort_with_data(list, compare_candidates, &rule);
}

const candidate *candidates_find_best(const GArray *list, const scenario *needs, double tolerance) {
    ranking_rule rule = make_ranking_rule(list, needs, tolerance);
    const candidate *best = CANDIDATE(list, 0);
    FOR_EACH(const candidate, item, list) {
        best = compare_candidates(item, best, &rule) < 0 ? item : best;
    }
    return best;
}
