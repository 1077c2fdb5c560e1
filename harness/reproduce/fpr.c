#include "harness/reproduce/measurement.h"

#include "harness/measure/accuracy.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>

/* The half-width, as a fraction of the FPR, that intervals aim for. */
static constexpr double DEFAULT_PRECISION = 0.03;
/* Closer than this, a figure counts as on the model, and earns no extra probes. */
static constexpr double min_gap = 0.002;

static double count_probes_for_precision(double fpr, double precision) {
    /* Half as many again, for the variation between filters. */
    return 1.5 * pow(CLAIM_SIGMAS / precision, 2) / fpr;
}

double count_probes_to_resolve(double fpr, double gap) {
    /* A gap of 1.75 half-widths is missed about once in 2,000 times. */
    return count_probes_for_precision(fpr, fmin(gap / 1.75, 0.5));
}

double get_probe_budget(reproduction mode) {
    return mode.full ? 3e10 : 2e9;
}

/* Enough filters that their own variation is the lesser error. It grows more slowly than the
 * probes do as the FPR falls. */
static uint64_t choose_filter_count(const claim_filter *filter, double probes) {
    double keys = (double)get_key_count(filter);
    double min_count = keys > 2e7 ? 1 : fmin(32, ceil(4e7 / keys));
    double probes_per_key = get_model_fpr(filter) < 1e-3 ? 24 : 6;
    return (uint64_t)fmax(min_count, fmin(ceil(probes / probes_per_key / keys), 20'000));
}

/* The relative standard deviation of one filter's own FPR, from the tables. */
static double compute_filter_variation(const GArray *samples) {
    g_autofree double *fprs = g_new(double, samples->len);
    for (size_t i = 0; i < samples->len; i++) {
        fprs[i] = g_array_index(samples, sample, i).table_fpr;
    }
    double variation = gsl_stats_sd(fprs, 1, samples->len) / gsl_stats_mean(fprs, 1, samples->len);
    return isfinite(variation) ? variation : 0;
}

static estimate probe_filters(const measurement *job, claim_filter *filter, double probes,
                              double *variation) {
    probes = ceil(fmin(probes, get_probe_budget(job->mode)));
    accuracy_budget budget = {.false_positives = UINT64_MAX,
                              .probes = (uint64_t)probes,
                              .seeds = choose_filter_count(filter, probes)};
    g_autoptr(GArray) samples = NEW_ARRAY(sample);

    bl_status status = measure_accuracy(&filter->fixture, budget, samples);
    if (status != BL_OK) {
        set_skip_reason(job,
                        intern_printf("The filter cannot be filled: %s.", bl_strerror(status)));
        return UNKNOWN_ESTIMATE;
    }
    sample total = sum_samples(samples);
    require_no_false_negatives(job, &filter->fixture, total);
    job->found->filters += samples->len;
    job->found->probes += total.probes;
    job->found->false_positives += total.false_positives;
    *variation = compute_filter_variation(samples);
    return estimate_fpr(samples, get_key_count(filter), CLAIM_CONFIDENCE);
}

estimate measure_fpr(const measurement *job, claim_filter *filter, double probes) {
    double variation;
    return probe_filters(job, filter, probes, &variation);
}

/* Half the change in the model's FPR across the rounding of the source's bits per key. */
static double get_fpr_rounding(const measurement *job, const claim_filter *filter) {
    double fprs[2] = {};
    for (int side = 0; side < 2 && filter->setup.bits_precision > 0; side++) {
        setup edge = filter->setup;
        edge.bits_per_key += (side - 0.5) * edge.bits_precision;
        g_auto(claim_filter) at_edge;
        const char *reason = claim_filter_init(&at_edge, &edge, job->mode);
        fprs[side] = reason ? NAN : get_model_fpr(&at_edge);
    }
    return fmax(fabs(fprs[0] - fprs[1]) / 2, 0);
}

/* The source took its probes from one filter. */
static double get_source_error(const claim_filter *filter, double fpr, double variation) {
    if (filter->setup.source_probes == 0) {
        return 0;
    }
    return CLAIM_SIGMAS * hypot(sqrt(fpr * (1 - fpr) / (double)filter->setup.source_probes),
                                fpr * variation / sqrt(filter->scale));
}

/* Enough for the usual interval. Where the model contradicts the claim, enough to show that, if
 * the budget allows. `slope` is the metric's change for a unit of FPR. */
static double plan_probes(const measurement *job, const claim_filter *filter, double fpr,
                          double slope) {
    const finding *found = job->found;
    published_figure claimed = found->published;
    double precision = DEFAULT_PRECISION * fmin(1, fabs(found->model) / (slope * fpr));
    double default_probes = count_probes_for_precision(fpr, precision);
    if (*job->claim->versus) {
        return 2 * default_probes; /* the errors of the two sides add up */
    }
    double distance = fabs(found->model - claimed.value) / slope;
    if (claimed.relation != RELATION_EQUAL) {
        double larger = fpr + distance;
        double needed = count_probes_to_resolve(larger, distance / larger);
        return distance / larger > min_gap ? fmax(needed, fmin(default_probes, 1e7))
                                           : default_probes;
    }
    double gap = (distance - (claimed.rounding / slope) - get_source_error(filter, fpr, 0)) / fpr;
    double needed = gap > min_gap ? count_probes_to_resolve(fpr, gap) : 0;
    return needed <= get_probe_budget(job->mode) ? fmax(default_probes, needed) : default_probes;
}

void measure_from_fpr(const measurement *job, claim_filter *filter) {
    if (filter->setup.until_full && !fill_nearly_full(job, filter)) {
        return;
    }
    finding *found = job->found;
    double (*from_fpr)(const claim_filter *, double) = job->claim->metric->from_fpr;
    double model = get_model_fpr(filter);
    found->model = from_fpr(filter, model);

    double guess = fmax(filter->setup.fpr, found->published.value < 1 ? found->published.value : 0);
    double fpr = model > 0 ? fmin(model, 0.99) : fmax(guess, 1e-4);
    double slope = fabs(from_fpr(filter, fpr * 1.001) - from_fpr(filter, fpr)) / (fpr * 0.001);
    found->published.rounding += slope * get_fpr_rounding(job, filter);

    double variation = 0;
    estimate measured =
        probe_filters(job, filter, plan_probes(job, filter, fpr, slope), &variation);
    found->published.sampling_error = slope * get_source_error(filter, fpr, variation);
    found->measured = (estimate){from_fpr(filter, measured.value), from_fpr(filter, measured.low),
                                 from_fpr(filter, measured.high)};
}
