

/* The advice in sentences. */
#include "harness/advise/output.h"

const char *describe_answer(const advice *self) {
    if (self->disturbed) {
        return "No ranking: the machine is busy, and too few timings kept the CPU. Run this again "
               "when it is idle.";
    }
    if (self->ranking->len == 0) {
        return "Nothing fits this workload.";
    }
    const candidate *winner = CANDIDATE(self->ranking, 0);
    if (!winner->entry) {
        return "Use no filter.";
    }
    formatted bytes = format_bytes(winner->bytes);
    formatted keys = format_count((double)winner->keys);
    if (winner->entry->origin == ORIGIN_EXACT) {
        return intern_printf("Use an exact hash set, not a filter: about %s for %s keys.",
                             bytes.text, keys.text);
    }
    return intern_printf("Use %s, with %s for %s keys and %s false positives.", winner->spec,
                         bytes.text, keys.text, format_rate(winner->fpr).text);
}

static const candidate *find_runner_up(const advice *self) {
    for (guint i = 1; i < self->ranking->len; i++) {
        if (CANDIDATE(self->ranking, i)->entry) {
            return CANDIDATE(self->ranking, i);
        }
    }
    return nullptr;
}

static const char *describe_main_advantage(cost winner_cost, cost other_cost) {
    const struct {
        double gain;
        const char *text;
    } advantages[] = {
        {other_cost.filter - winner_cost.filter, "its lookups are faster"},
        {other_cost.build - winner_cost.build, "it is faster to fill"},
        {other_cost.sending - winner_cost.sending, "it has fewer bytes to send"},
        {other_cost.false_positives - winner_cost.false_positives, "it has fewer false positives"},
    };
    size_t largest = 0;
    for (size_t i = 1; i < G_N_ELEMENTS(advantages); i++) {
        largest = advantages[i].gain > advantages[largest].gain ? i : largest;
    }
    return advantages[largest].text;
}

static const char *describe_no_filter_reason(const advice *self, const candidate *next) {
    if (!next) {
        return "No filter meets the workload's needs.";
    }
    cost other_cost = candidate_get_cost(next, &self->needs);
    double saving = self->needs.saved_ns - other_cost.hits - other_cost.false_positives;
    return intern_printf("The best one, %s, would add %s to each lookup to save %s on average.",
                         candidate_get_name(next),
                         format_ns(other_cost.filter + other_cost.build + other_cost.sending).text,
                         format_ns(saving).text);
}

static const char *describe_filter_reason(const advice *self, const candidate *next) {
    const candidate *winner = CANDIDATE(self->ranking, 0);
    cost winner_cost = candidate_get_cost(winner, &self->needs);
    if (self->cheapest.bytes > winner->bytes) {
        return intern_printf(
            "It is the smallest within 1%% of the lowest cost, for which %s takes %s.",
            candidate_get_name(&self->cheapest), format_bytes(self->cheapest.bytes).text);
    }
    if (!next) {
        return "No other filter meets the workload's needs.";
    }
    cost other_cost = candidate_get_cost(next, &self->needs);
    if (advice_is_tie(self, next)) {
        return intern_printf("It had the lowest cost, but ties with %s: either will do.",
                             candidate_get_name(next));
    }
    return intern_printf("The next best, %s, costs %s more; this one wins mainly because %s.",
                         candidate_get_name(next),
                         format_rate((other_cost.total / winner_cost.total) - 1).text,
                         describe_main_advantage(winner_cost, other_cost));
}

const char *describe_reason(const advice *self) {
    const candidate *winner = CANDIDATE(self->ranking, 0);
    if (!winner->entry) {
        return describe_no_filter_reason(self, find_runner_up(self));
    }
    const char *why = describe_filter_reason(self, find_runner_up(self));
    return intern_printf("A lookup then costs %s on average, against %s with no filter. %s",
                         format_ns(candidate_get_cost(winner, &self->needs).total).text,
                         format_ns(self->needs.saved_ns).text, why);
}

static const char *const constraint_remedies[] = {
    [CONSTRAINT_RETENTION] = "give --forgets",
    [CONSTRAINT_REMOVES] = "do without --removes",
    [CONSTRAINT_GROWTH] = "do without --grows",
    [CONSTRAINT_ADDS] = "give --static",
};

/* The smallest candidate that fits once this one need is dropped. */
static const candidate *find_fit_without(const advice *self, constraint violated) {
    scenario relaxed = self->needs;
    relaxed.forgets |= violated == CONSTRAINT_RETENTION;
    relaxed.removes &= violated != CONSTRAINT_REMOVES;
    relaxed.grows &= violated != CONSTRAINT_GROWTH;
    relaxed.is_static |= violated == CONSTRAINT_ADDS && !relaxed.removes && !relaxed.grows;
    relaxed.memory = violated == CONSTRAINT_MEMORY ? NO_MEMORY_LIMIT : relaxed.memory;
    relaxed.max_fpr = violated == CONSTRAINT_FPR ? 1 : relaxed.max_fpr;
    const candidate *best = nullptr;
    double min_value = INFINITY;
    FOR_EACH(const candidate, item, self->candidates) {
        const double value = violated == CONSTRAINT_FPR ? item->target_bound : (double)item->bytes;
        if (candidate_find_violation(item, &relaxed) == CONSTRAINT_NONE && value < min_value) {
            best = item;
            min_value = value;
        }
    }
    return best;
}

static const char *describe_remedy(const advice *self, constraint violated) {
    const candidate *fit = find_fit_without(self, violated);
    if (!fit) {
        return violated == CONSTRAINT_FPR ? "do without --max-fpr, and use no filter" : nullptr;
    }
    if (violated == CONSTRAINT_MEMORY && self->needs.bits_per_key > 0) {
        return intern_printf("raise --bits-per-key to %g, for %s",
                             round_up(candidate_get_bits_per_key(fit)), fit->spec);
    }
    if (violated == CONSTRAINT_MEMORY) {
        return intern_printf("raise --memory to %s, for %s", format_byte_limit(fit->bytes).text,
                             fit->spec);
    }
    if (violated == CONSTRAINT_FPR) {
        return intern_printf("raise --max-fpr to %s, for %s",
                             format_fpr_limit(fit->target_bound).text, fit->spec);
    }
    return intern_printf("%s, for %s", constraint_remedies[violated], fit->spec);
}

GPtrArray *list_remedies(const advice *self) {
    GPtrArray *remedies = g_ptr_array_new();
    for (constraint violated = CONSTRAINT_MEMORY; violated > CONSTRAINT_NONE && !self->disturbed;
         violated--) {
        const char *remedy = describe_remedy(self, violated);
        if (remedy) {
            g_ptr_array_add(remedies, (void *)remedy);
        }
    }
    return remedies;
}

const char *describe_exclusion(const advice *self, const exclusion *out) {
    if (out->failed) {
        return "FAILED: it missed a key that was added (a false negative)";
    }
    switch (out->violated) {
    case CONSTRAINT_RETENTION:
        return "forgets old keys (no --forgets)";
    case CONSTRAINT_REMOVES:
        return "cannot remove keys (--removes)";
    case CONSTRAINT_GROWTH:
        return "cannot grow past its capacity (--grows)";
    case CONSTRAINT_ADDS:
        return "needs all of its keys at once (no --static)";
    case CONSTRAINT_FPR:
        return intern_printf("cannot keep false positives down to %s (--max-fpr)",
                             format_rate(self->needs.max_fpr).text);
    case CONSTRAINT_MEMORY:
        if (out->min_bytes > (double)self->needs.memory) {
            return intern_printf("needs %s (%s)", format_bytes(out->min_bytes).text,
                                 self->needs.bits_per_key > 0 ? "--bits-per-key" : "--memory");
        }
        break;
    case CONSTRAINT_NONE:
        break;
    }
    return "could not be made for this workload";
}
