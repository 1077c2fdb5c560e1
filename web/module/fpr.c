/* Measures a false-positive rate, with a 95% interval. */
#include "harness/util/random.h"
#include "web/module/lab.h"

#include <math.h>

/* The FPR of a small filter varies with its seed, so the probes are divided among many filters. */
static constexpr uint64_t PROBES = 500'000;
static constexpr uint64_t MIN_FILTERS = 4;
static constexpr uint64_t MAX_FILTERS = 500;
static constexpr uint64_t TOTAL_KEYS = 200'000;

typedef struct lab_fpr_result {
    double probes, false_positives, rate, low, high, fill, filters;
} lab_fpr_result;

static uint64_t get_filter_count(uint64_t keys) {
    uint64_t filters = TOTAL_KEYS / keys;
    if (filters < MIN_FILTERS) {
        return MIN_FILTERS;
    }
    return filters < MAX_FILTERS ? filters : MAX_FILTERS;
}

/* Wilson's interval. The variance between the filters' own rates reduces the effective probe count.
 */
static void set_interval(lab_fpr_result *result, double variance_between) {
    double per_probe = result->rate * (1 - result->rate);
    double probes = result->probes;
    if (per_probe > 0) {
        probes = per_probe / ((per_probe / probes) + (variance_between / result->filters));
    }
    double z2_per_probe = LAB_Z_95 * LAB_Z_95 / probes;
    double center = (result->rate + (z2_per_probe / 2)) / (1 + z2_per_probe);
    double half_width =
        sqrt((z2_per_probe * per_probe) + (z2_per_probe * z2_per_probe / 4)) / (1 + z2_per_probe);
    result->low = fmax(0, center - half_width);
    result->high = fmin(1, center + half_width);
}

/* Each `run` has seeds of its own. */
LAB_EXPORT(const lab_fpr_result *, lab_measure_fpr, const char *spec, double bits, double keys,
           double run) {
    static lab_fpr_result result;
    bl_config config = {.variant = spec, .bits = (uint64_t)bits, .capacity = (uint64_t)keys};
    uint64_t filters = get_filter_count(config.capacity);
    uint64_t probes_per_filter = (PROBES + filters - 1) / filters;
    result = (lab_fpr_result){.probes = (double)(probes_per_filter * filters),
                              .filters = (double)filters};

    double sum = 0;
    double sum_of_squares = 0;
    for (uint64_t i = 0; i < filters; i++) {
        config.seed = get_random_word((uint64_t)run, i);
        bl_filter *filter = lab_build_filter(config);
        bl_health_report health;
        if (filter == nullptr || bl_health(filter, &health) != BL_OK) {
            bl_free(filter);
            return nullptr;
        }
        result.false_positives +=
            (double)lab_count_found(filter, LAB_FIRST_ABSENT_KEY, probes_per_filter);
        result.fill += health.fill / result.filters;
        sum += health.fpr;
        sum_of_squares += health.fpr * health.fpr;
        bl_free(filter);
    }
    result.rate = result.false_positives / result.probes;
    double squared_deviations = sum_of_squares - (sum * sum / result.filters);
    set_interval(&result, fmax(0, squared_deviations) / (result.filters - 1));
    return &result;
}
