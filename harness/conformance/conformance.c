#include "harness/conformance/conformance.h"

#include "harness/conformance/context.h"
#include "harness/util/random.h"

#include <math.h>

typedef struct suite {
    conformance_options options;
    key_pool pool;
    layout_report report;
} suite;

/* Sets the lowest of a few targets that the spec can meet in a table of moderate size. False if the
 * planner, or the variant's own create, declines all. */
static bool plan_setting(rule_context *setting) {
    constexpr uint64_t max_bytes_per_key = 64;
    static const double targets[] = {0.01, 0.1, 0.5, 0.9};
    bl_config *config = &setting->config;
    config->capacity = FPR_RULE_KEYS;
    bl_status status = BL_OK;
    for (size_t i = 0; i < sizeof targets / sizeof *targets; i++) {
        config->fpr = targets[i];
        status = bl_plan(config, &setting->info);
        if (status == BL_OK && config->custom) {
            SCOPED_FILTER filter = nullptr;
            status = bl_build_u64(config, &config->seed, 1, &filter);
        }
        if (status == BL_OK && setting->info.bytes <= max_bytes_per_key * config->capacity) {
            break;
        }
    }
    return status == BL_OK;
}

static bool report_failure(suite *self, const char *rule, const rule_context *failed,
                           const char *keys) {
    self->report.broken_rule = rule;
    snprintf(self->report.failure, sizeof self->report.failure, "%s on %s%s: %s", failed->info.spec,
             bl_isa_name(failed->config.isa), keys, failed->failure);
    return false;
}

static bool check_rules_on_isa(suite *self, rule_context *current, bl_key_type type) {
    static const char *const type_names[] = {[BL_KEY_U64] = ", with integers",
                                             [BL_KEY_BYTES] = ", with strings",
                                             [BL_KEY_HASH] = ", with precomputed hashes"};
    const void *items = type == BL_KEY_BYTES ? (void *)self->pool.strings : self->pool.words;
    current->keys = (bl_keys){type, items, RULE_KEY_COUNT};
    current->members = bl_keys_slice(current->keys, 0, RULE_MEMBER_COUNT);
    if (!expect_ok(current, "planning", bl_plan(&current->config, &current->info))) {
        return report_failure(self, "size", current, "");
    }
    for (const conformance_rule *rule = conformance_rules; rule->name; rule++) {
        if (!rule->check(current)) {
            return report_failure(self, rule->name, current, type_names[type]);
        }
    }
    return true;
}

static bool check_rules(suite *self, const rule_context *setting, uint64_t capacity,
                        bl_key_type type) {
    rule_context first = {};
    bl_isa only_isa = self->options.only_isa;
    for (bl_isa isa = BL_ISA_SCALAR; isa < BL_ISA_END; isa++) {
        if (only_isa == BL_ISA_AUTO ? !bl_isa_available(isa) : isa != only_isa) {
            continue;
        }
        rule_context current = *setting;
        current.config.capacity = capacity;
        current.config.isa = isa;
        if (!check_rules_on_isa(self, &current, type)) {
            return false;
        }
        if (first.config.isa == BL_ISA_AUTO) {
            first = current;
        } else if (current.digest != first.digest) {
            fail_rule(&current, "its bytes or answers are not those of %s",
                      bl_isa_name(first.config.isa));
            return report_failure(self, "same on every tier", &current, "");
        }
    }
    self->report.digest = get_random_word(self->report.digest, first.digest);
    return true;
}

/* The first setting gets every key type. The others share its hashing, so they get one each. */
static bool check_setting(suite *self, rule_context setting, size_t index) {
    /* Past any L2 cache, where the kernels take their prefetching paths. */
    constexpr uint64_t large_table_bytes = 4 << 20;
    bool is_first = self->report.setting_count++ == 0;
    bool passed = true;
    for (bl_key_type type = BL_KEY_U64; passed && type <= BL_KEY_HASH; type++) {
        passed = (!is_first && type != (bl_key_type)(index % (BL_KEY_HASH + 1))) ||
                 check_rules(self, &setting, RULE_MEMBER_COUNT, type);
    }
    if (passed && is_first && !setting.config.custom && setting.info.bytes > 0) {
        passed = check_rules(self, &setting, FPR_RULE_KEYS * large_table_bytes / setting.info.bytes,
                             BL_KEY_U64);
    }
    /* One ISA is enough for the FPR, as all write the same bytes. */
    if (!passed || !self->options.check_fpr ||
        bl_isa_resolve(self->options.only_isa, &setting.config.isa) != BL_OK) {
        return passed;
    }
    return self->options.check_fpr(&setting, is_first ? &self->report : nullptr) ||
           report_failure(self, "false-positive rate", &setting, "");
}

/* Setting 0 is the layout itself. Each open range then gets its first 32 integers and its last, or
 * five fractions. False past the last. */
static bool get_setting(const bl_variant *variant, spec_text layout, size_t index, spec_text *out) {
    *out = layout;
    for (size_t i = 0; index > 0 && i < count_params(variant); i++) {
        const bl_param *param = &variant->params[i];
        double span = param->max - param->min;
        if (!spec_has_open_range(layout.text, param) || !(span > 0)) {
            continue;
        }
        size_t last_step = param->fractional ? 4 : (size_t)fmin(span, 32);
        if (index - 1 <= last_step) {
            double offset = (double)(index - 1) * (param->fractional ? span / 4 : 1);
            *out = spec_append_param(layout.text, param->name,
                                     index - 1 == last_step ? param->max : param->min + offset);
            return true;
        }
        index -= last_step + 1;
    }
    return index == 0;
}

bool conformance_run(bl_config config, const bl_variant *variant, conformance_options options) {
    suite self = {.options = options};
    key_pool_init(&self.pool, options.seed);
    bool passed = true;
    bool any_checked = false;
    for (size_t i = 0; spec_get_layout(variant, config.variant, i, true, &self.report.layout);
         i++) {
        spec_text spec;
        for (size_t j = 0;
             !self.report.broken_rule && get_setting(variant, self.report.layout, j, &spec); j++) {
            /* Without an encoding, only the filters built from integers would record one. */
            rule_context setting = {.config = {.variant = spec.text,
                                               .seed = options.seed,
                                               .custom = config.custom,
                                               .key_encoding = BL_ENCODING_STRING}};
            if (plan_setting(&setting)) {
                passed &= check_setting(&self, setting, j);
            } else {
                self.report.declined_count++;
            }
        }
        if (self.report.setting_count > 0) {
            options.on_report(&self.report, options.context);
            any_checked = true;
        }
        self.report = (layout_report){};
    }
    return passed && any_checked;
}
