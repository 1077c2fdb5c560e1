/* The statistical rule. */
#include "harness/conformance/conformance.h"
#include "harness/conformance/context.h"
#include "harness/measure/accuracy.h"
#include "harness/results/statistics.h"

/* A variant without a model sizes itself for the target with its default parameters. It cannot be
 * held to the target once a spec overrides one, as with k=1. */
static bool overrides_default(const bl_variant *variant, const char *spec) {
    for (size_t i = 0; i < count_params(variant); i++) {
        const bl_param *param = &variant->params[i];
        double value = spec_get_value(spec, param);
        if (!isnan(value) && (param->fallback != 0 ? value != param->fallback : !param->choices)) {
            return true;
        }
    }
    return false;
}

static bool check_key_kind(rule_context *self, key_kind kind, uint64_t key_count,
                           layout_report *report) {
    constexpr uint64_t seed_count = 32;
    accuracy_budget budget = {.false_positives = UINT64_MAX,
                              .probes =
                                  seed_count * key_count * (key_count < FPR_RULE_KEYS ? 2 : 4),
                              .seeds = seed_count};
    bl_config config = self->config;
    config.capacity = key_count;
    config.seed = get_random_word(~config.seed, 0);
    g_auto(fixture) filter = {};
    g_autoptr(GArray) samples = NEW_ARRAY(sample);
    if (!expect_ok(
            self, "planning",
            fixture_init(&filter, config, make_key_source(kind, self->config.seed), key_count)) ||
        !expect_ok(self, "a fill", measure_accuracy(&filter, budget, samples))) {
        return false;
    }
    sample total = sum_samples(samples);
    bool has_model = !isnan(total.model_fpr);
    double expected = has_model ? total.model_fpr : config.fpr;
    if (report) {
        report->probes = total.probes;
        report->false_positives = total.false_positives;
        report->expected_fpr = expected;
    }
    if (total.false_negatives > 0) {
        return fail_rule(self, "%zu false negatives among %zu %s", (size_t)total.false_negatives,
                         (size_t)total.checked, key_kinds[kind].title);
    }
    int deviation = compare_fpr(samples, key_count, expected, 1 - 1e-8);
    return deviation == 0 ||
           (!has_model &&
            (deviation < 0 || overrides_default(filter.info.variant, config.variant))) ||
           fail_rule(self, "%.3g%% of %zu absent %s were false positives, but the %s is %.3g%%",
                     100 * (double)total.false_positives / (double)total.probes,
                     (size_t)total.probes, key_kinds[kind].title,
                     has_model ? "model's FPR" : "target", 100 * expected);
}

bool check_fpr(rule_context *self, layout_report *report) {
    static const key_kind structured_kinds[] = {KEYS_SEQUENTIAL, KEYS_MULTIPLES, KEYS_DECIMAL,
                                                KEYS_PREFIXED};
    bool passed = check_key_kind(self, KEYS_RANDOM, report ? FPR_RULE_KEYS : 3000, report);
    for (size_t i = 0; report && passed && i < G_N_ELEMENTS(structured_kinds); i++) {
        passed = check_key_kind(self, structured_kinds[i], FPR_RULE_KEYS, nullptr);
    }
    return passed;
}
