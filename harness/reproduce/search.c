#include "harness/reproduce/measurement.h"

#include <math.h>

/* The model proposes the answer, and real filters on either side of it must bear it out. Both
 * searches count on an FPR that falls steadily towards the answer. */

static constexpr int max_bits_per_key = 256;

static setup set_k(const claim_filter *filter, double bits_per_key, double k) {
    setup changed = filter->setup;
    changed.variant = g_intern_string(spec_append_param(changed.variant, "k", k).text);
    changed.bits_per_key = bits_per_key;
    return changed;
}

static setup set_textbook_k(const claim_filter *filter, double bits_per_key) {
    return set_k(filter, bits_per_key, fmax(1, round(M_LN2 * bits_per_key)));
}

/* NaN if there is no such filter. */
static double get_setup_model_fpr(const measurement *job, setup candidate) {
    g_auto(claim_filter) filter;
    const char *reason = claim_filter_init(&filter, &candidate, job->mode);
    return reason ? NAN : get_model_fpr(&filter);
}

/* In place of a probe count. */
static constexpr double TABLE_FPR = 0;

static estimate measure_setup_fpr(const measurement *job, setup candidate, double probes) {
    reproduction mode = job->mode;
    mode.seed += job->found->filters; /* so that candidates share no seeds */
    g_auto(claim_filter) filter;
    if (set_skip_reason(job, claim_filter_init(&filter, &candidate, mode))) {
        return UNKNOWN_ESTIMATE;
    }
    return probes == TABLE_FPR ? measure_table_fpr(job, &filter)
                               : measure_fpr(job, &filter, probes);
}

static bool is_within_budget(const measurement *job, double probes) {
    return probes <= get_probe_budget(job->mode) ||
           !set_skip_reason(job,
                            intern_printf("Telling neighbouring values apart takes more than the "
                                          "budget of %s probes.",
                                          format_count(get_probe_budget(job->mode)).text));
}

/* `direction` is -1 or 1 if the filters show that the answer lies to that side of the model's. */
static estimate make_integer_estimate(double answer, bool nothing_below, bool nothing_above,
                                      int direction) {
    if (direction != 0) {
        return direction < 0 ? (estimate){answer - 1, 0, answer - 1}
                             : (estimate){answer + 1, answer + 1, INFINITY};
    }
    return (estimate){answer, nothing_below ? answer : 0, nothing_above ? answer : INFINITY};
}

void measure_best_k(const measurement *job, claim_filter *filter) {
    double bits = filter->setup.bits_per_key;
    double k = 1;
    while (get_setup_model_fpr(job, set_k(filter, bits, k + 1)) <
           get_setup_model_fpr(job, set_k(filter, bits, k))) {
        k++;
    }
    double best = get_setup_model_fpr(job, set_k(filter, bits, k));
    double next_best = fmin(get_setup_model_fpr(job, set_k(filter, bits, k - 1)),
                            get_setup_model_fpr(job, set_k(filter, bits, k + 1)));
    if (!(next_best > best)) {
        set_skip_reason(job, "The search needs a filter with a model, and with k left open.");
        return;
    }
    job->found->model = k;
    /* Two intervals share the gap. */
    double probes = count_probes_to_resolve(best, ((next_best / best) - 1) / 2);
    if (!is_within_budget(job, probes)) {
        return;
    }
    estimate below =
        k > 1 ? measure_setup_fpr(job, set_k(filter, bits, k - 1), probes) : (estimate){1, 1, 1};
    estimate at = measure_setup_fpr(job, set_k(filter, bits, k), probes);
    estimate above = measure_setup_fpr(job, set_k(filter, bits, k + 1), probes);
    job->found->measured = make_integer_estimate(k, below.low > at.high, above.low > at.high,
                                                 (above.high < at.low) - (below.high < at.low));
}

void measure_matching_bits(const measurement *job, claim_filter *filter) {
    claim_filter classic = {.setup = filter->setup};
    classic.setup.variant = "classic";
    double target_fpr =
        get_setup_model_fpr(job, set_textbook_k(&classic, filter->setup.bits_per_key));
    double bits = 1;
    while (bits < max_bits_per_key &&
           get_setup_model_fpr(job, set_textbook_k(filter, bits)) > target_fpr) {
        bits++;
    }
    double enough = get_setup_model_fpr(job, set_textbook_k(filter, bits));
    double too_few = get_setup_model_fpr(job, set_textbook_k(filter, bits - 1));
    finding *found = job->found;
    found->measured = (estimate){NAN, 0, INFINITY};
    if (enough <= target_fpr && too_few > target_fpr) {
        found->model = bits;
        double probes_below = count_probes_to_resolve(too_few, 1 - (target_fpr / too_few));
        double probes_at = count_probes_to_resolve(enough, (target_fpr / enough) - 1);
        if (probes_below + probes_at > get_probe_budget(job->mode)) {
            probes_below = probes_at = TABLE_FPR;
        }
        estimate below = measure_setup_fpr(job, set_textbook_k(filter, bits - 1), probes_below);
        estimate at = measure_setup_fpr(job, set_textbook_k(filter, bits), probes_at);
        found->measured = make_integer_estimate(bits, below.low > target_fpr, at.high <= target_fpr,
                                                (at.low > target_fpr) - (below.high <= target_fpr));
    }
    /* A published size further below the model's may be ruled out where its neighbour is not. */
    double published = found->published.value;
    if (found->measured.low == 0 && published < bits - 1) {
        estimate fpr = measure_setup_fpr(job, set_textbook_k(filter, published), TABLE_FPR);
        found->measured.low = fpr.low > target_fpr ? published + 1 : 0;
        found->measured.value = isnan(found->model) ? found->measured.low : found->measured.value;
    } else if (isnan(found->model)) {
        set_skip_reason(job,
                        intern_printf("No size up to %.0f bits per key matches, and bloomlab has "
                                      "no such filter with a larger k.",
                                      bits - 1));
    }
}
