#include "harness/results/statistics.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>

estimate estimate_median(const double *values, size_t count) {
    if (count == 0) {
        return UNKNOWN_ESTIMATE;
    }
    g_autofree double *sorted = g_memdup2(values, count * sizeof *values);
    gsl_sort(sorted, 1, count);
    return (estimate){gsl_stats_median_from_sorted_data(sorted, 1, count),
                      gsl_stats_quantile_from_sorted_data(sorted, 1, count, 0.25),
                      gsl_stats_quantile_from_sorted_data(sorted, 1, count, 0.75)};
}

GArray *select_valid_samples(const GArray *samples) {
    constexpr size_t min_count = 3;
    GArray *valid = NEW_ARRAY(sample);
    FOR_EACH(const sample, timed, samples) {
        g_array_append_vals(valid, timed, timed->status == SAMPLE_OK && timed->operations > 0);
    }
    return g_array_set_size(valid, valid->len >= MIN(samples->len, min_count) ? valid->len : 0);
}

static GArray *list_valid_times(const GArray *samples) {
    g_autoptr(GArray) valid = select_valid_samples(samples);
    GArray *times = NEW_ARRAY(double);
    FOR_EACH(const sample, timed, valid) {
        g_array_append_val(times, (double){get_ns_per_key(timed)});
    }
    return times;
}

estimate estimate_time(const GArray *samples) {
    g_autoptr(GArray) times = list_valid_times(samples);
    return estimate_median((const void *)times->data, times->len);
}

static double get_normal_quantile(double confidence) {
    return gsl_cdf_ugaussian_Qinv((1 - confidence) / 2);
}

/* With the distribution-free (Mann-Whitney) interval. */
static estimate estimate_ratio_of_medians(const double *a, size_t a_count, const double *b,
                                          size_t b_count, double confidence) {
    size_t pairs = a_count * b_count;
    double ratio = estimate_median(a, a_count).value / estimate_median(b, b_count).value;
    double deviation = sqrt((double)pairs * (double)(a_count + b_count + 1) / 12);
    double rank = floor(((double)pairs / 2) - (get_normal_quantile(confidence) * deviation));
    if (rank < 1) {
        return (estimate){ratio, 0, INFINITY};
    }
    g_autofree double *ratios = g_new(double, pairs);
    for (size_t i = 0; i < pairs; i++) {
        ratios[i] = a[i / b_count] / b[i % b_count];
    }
    gsl_sort(ratios, 1, pairs);
    return (estimate){ratio, fmin(ratio, ratios[(size_t)rank - 1]),
                      fmax(ratio, ratios[pairs - (size_t)rank])};
}

/* The geometric mean of ratios, given as logarithms, without the highest and the lowest fifth. The
 * interval is Tukey and McLaughlin's, from the winsorized variance. */
static estimate estimate_trimmed_mean(double *logs, size_t count, double confidence) {
    gsl_sort(logs, 1, count);
    size_t trimmed = count / 5;
    size_t kept = count - (2 * trimmed);
    double ratio = exp(gsl_stats_mean(logs + trimmed, 1, kept));
    if (kept < 2) {
        return (estimate){ratio, 0, INFINITY};
    }
    for (size_t i = 0; i < trimmed; i++) {
        logs[i] = logs[trimmed];
        logs[count - 1 - i] = logs[count - 1 - trimmed];
    }
    double degrees_of_freedom = (double)kept - 1;
    double error = sqrt(gsl_stats_tss(logs, 1, count) / degrees_of_freedom / (double)kept);
    double margin = exp(error * gsl_cdf_tdist_Qinv((1 - confidence) / 2, degrees_of_freedom));
    return (estimate){ratio, ratio / margin, ratio * margin};
}

estimate estimate_time_ratio(const GArray *a, const GArray *b, bool same_rounds,
                             double confidence) {
    g_autoptr(GArray) a_times = list_valid_times(a);
    g_autoptr(GArray) b_times = list_valid_times(b);
    if (a_times->len == 0 || b_times->len == 0) {
        return UNKNOWN_ESTIMATE;
    }
    g_autofree double *logs = g_new(double, a->len);
    size_t pair_count = 0;
    for (size_t i = 0; same_rounds && a->len == b->len && i < a->len; i++) {
        const sample *a_sample = &g_array_index(a, sample, i);
        const sample *b_sample = &g_array_index(b, sample, i);
        if (a_sample->status == SAMPLE_OK && b_sample->status == SAMPLE_OK) {
            logs[pair_count++] = log(get_ns_per_key(a_sample) / get_ns_per_key(b_sample));
        }
    }
    return pair_count > 0
               ? estimate_trimmed_mean(logs, pair_count, confidence)
               : estimate_ratio_of_medians((const void *)a_times->data, a_times->len,
                                           (const void *)b_times->data, b_times->len, confidence);
}

bool is_ratio_significant(estimate ratio) {
    return ratio.low > 1 + PLACEMENT_NOISE || ratio.high < 1 / (1 + PLACEMENT_NOISE);
}

/* GSL's own quantile fails to converge for large counts, where the normal and the gamma
 * distribution are as good. */
static double get_beta_cdf(double x, double a, double b) {
    if (fmin(a, b) > 1e4) {
        double mean = a / (a + b);
        return gsl_cdf_gaussian_P(x - mean, sqrt(mean * (1 - mean) / (a + b)));
    }
    if (b > 1e6) {
        return gsl_cdf_gamma_P(-log1p(-x) * (b + ((a - 1) / 2)), a, 1);
    }
    if (a > 1e6) {
        return gsl_cdf_gamma_Q(-log(x) * (a + ((b - 1) / 2)), b, 1);
    }
    return gsl_cdf_beta_P(x, a, b);
}

static double get_beta_quantile(double probability, double a, double b) {
    double low = 0;
    double high = 1;
    for (int step = 0; step < 200 && high - low > 1e-9 * high; step++) {
        double middle = (low + high) / 2;
        if (get_beta_cdf(middle, a, b) < probability) {
            low = middle;
        } else {
            high = middle;
        }
    }
    return (low + high) / 2;
}

estimate estimate_proportion(double hits, double trials, double confidence) {
    if (!(trials > 0)) {
        return UNKNOWN_ESTIMATE;
    }
    if (hits == 0) {
        return (estimate){0, 0, -expm1(log(1 - confidence) / trials)};
    }
    double tail = (1 - confidence) / 2;
    double misses = trials - hits;
    return (estimate){hits / trials, get_beta_quantile(tail, hits, misses + 1),
                      misses > 0 ? get_beta_quantile(1 - tail, hits + 1, misses) : 1};
}

typedef struct variance {
    double value;
    double degrees_of_freedom;
} variance;

/* An upper bound on what seeds add to the variance of a pooled FPR: that of the most uneven tables,
 * 64-bit blocks at a low FPR. */
static variance bound_seed_variance(sample total, size_t seed_count, uint64_t key_count) {
    double fpr = (double)total.false_positives / (double)total.probes;
    double deviation = fpr * 10 / sqrt(fmax((double)key_count, 1));
    return (variance){deviation * deviation / (double)seed_count, INFINITY};
}

static double get_probe_variance(sample total) {
    double fpr = (double)total.false_positives / (double)total.probes;
    return fpr * (1 - fpr) / (double)total.probes;
}

/* What the choice of seeds adds to the variance of a pooled FPR, beyond that of its probes. */
static variance estimate_seed_variance(const GArray *samples, sample total) {
    /* A table's own FPR is free of the probes' noise, so it gives the more precise estimate. */
    bool uses_tables = isfinite(total.table_fpr);
    g_autofree double *fprs = g_new(double, samples->len);
    for (size_t i = 0; i < samples->len; i++) {
        const sample *counts = &g_array_index(samples, sample, i);
        fprs[i] = uses_tables ? counts->table_fpr
                              : (double)counts->false_positives / (double)counts->probes;
    }
    double observed = gsl_stats_variance(fprs, 1, samples->len) / samples->len;
    return (variance){uses_tables ? observed : fmax(observed - get_probe_variance(total), 0),
                      samples->len - 1};
}

/* Korn and Graubard's interval: Clopper-Pearson on the number of independent probes that would be
 * as uncertain as these are, with Satterthwaite's degrees of freedom. */
static estimate estimate_pooled_fpr(sample total, variance seeds, double confidence) {
    double probes = (double)total.probes;
    if (total.false_positives == 0 || total.false_positives >= total.probes) {
        return estimate_proportion((double)total.false_positives, probes, confidence);
    }
    double fpr = (double)total.false_positives / probes;
    double total_variance = get_probe_variance(total) + seeds.value;
    double degrees_of_freedom =
        fmin(seeds.degrees_of_freedom * pow(total_variance / seeds.value, 2), 1e6);
    double widening = gsl_cdf_tdist_Qinv((1 - confidence) / 2, degrees_of_freedom) /
                      get_normal_quantile(confidence);
    double effective_probes =
        probes * get_probe_variance(total) / total_variance / (widening * widening);
    estimate result = estimate_proportion(fpr * effective_probes, effective_probes, confidence);
    result.value = fpr;
    return result;
}

estimate estimate_fpr(const GArray *samples, uint64_t key_count, double confidence) {
    sample total = sum_samples(samples);
    variance seeds = samples->len < 3 ? bound_seed_variance(total, samples->len, key_count)
                                      : estimate_seed_variance(samples, total);
    return estimate_pooled_fpr(total, seeds, confidence);
}

int compare_fpr(const GArray *samples, uint64_t key_count, double expected_fpr, double confidence) {
    sample total = sum_samples(samples);
    estimate observed = estimate_fpr(samples, key_count, confidence);
    estimate widest =
        estimate_pooled_fpr(total, bound_seed_variance(total, samples->len, key_count), confidence);
    return (expected_fpr < fmax(observed.low, widest.low)) -
           (expected_fpr > fmin(observed.high, widest.high));
}
