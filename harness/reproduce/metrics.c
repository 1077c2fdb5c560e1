#include "harness/reproduce/measurement.h"

#include "harness/catalog/catalog.h"
#include "harness/util/numbers.h"

#include <math.h>

static double get_fpr(const claim_filter *, double fpr) {
    return fpr;
}

static double get_space_overhead(const claim_filter *filter, double fpr) {
    double bits_per_key = 8 * (double)filter->fixture.info.bytes / (double)get_key_count(filter);
    return (bits_per_key / -log2(fpr)) - 1;
}

static double get_positive_fraction(const claim_filter *filter, double fpr) {
    return filter->setup.hit_rate + ((1 - filter->setup.hit_rate) * fpr);
}

static double get_positives(const claim_filter *filter, double fpr) {
    return (double)filter->setup.lookups * get_positive_fraction(filter, fpr);
}

static double get_false_fraction(const claim_filter *filter, double fpr) {
    return 1 - (filter->setup.hit_rate / get_positive_fraction(filter, fpr));
}

static double get_bytes(const claim_filter *filter, table_reading table) {
    return table.bytes * filter->scale;
}

static double get_bits(const claim_filter *filter, table_reading table) {
    return 8 * get_bytes(filter, table);
}

static double get_bits_per_key(const claim_filter *, table_reading table) {
    return 8 * table.bytes / table.keys;
}

static double get_bits_per_slot(const claim_filter *filter, table_reading table) {
    return get_bits_per_key(filter, table) * table.fill;
}

static double get_fraction_of_set(const claim_filter *filter, table_reading table) {
    return table.bytes / (table.keys * filter->setup.entry_bytes);
}

static double get_keys(const claim_filter *filter, table_reading table) {
    return table.keys * filter->scale;
}

static double get_planned_k(const claim_filter *filter, table_reading) {
    double k = get_planned_param(&filter->fixture.info, "k");
    return k > 0 ? k : NAN;
}

static double get_fill(const claim_filter *, table_reading table) {
    return table.fill;
}

static void measure_nothing(const measurement *job, claim_filter *) {
    set_skip_reason(job, "bloomlab does not measure this quantity.");
}

static formatted format_rounded(double value) {
    return isfinite(value) ? format_integer(llround(value)) : format_number(value);
}

/* Sources print sizes to four or five digits. */
static formatted format_five_digits(double value) {
    return isfinite(value) ? format_text("%.5g", value) : format_number(value);
}

#define FROM_FPR(function) .measure = measure_from_fpr, .from_fpr = function
#define FROM_TABLE(function) .measure = measure_from_table, .from_table = function
#define TIME_RATIO(kind) .relation = RELATION_ORDER, .measure = measure_time_ratio, .timed = kind

static const claim_metric claim_metrics[] = {
    {"fpr", .format = format_rate, FROM_FPR(get_fpr)},
    {"space_overhead", .format = format_rate, FROM_FPR(get_space_overhead)},
    {"positives", .format = format_rounded, FROM_FPR(get_positives)},
    {"false_share", .format = format_rate, FROM_FPR(get_false_fraction)},
    {"bytes", .format = format_bytes, FROM_TABLE(get_bytes)},
    {"bits", .format = format_rounded, FROM_TABLE(get_bits)},
    {"bits_per_key", .format = format_five_digits, FROM_TABLE(get_bits_per_key)},
    {"bits_per_slot", .format = format_five_digits, FROM_TABLE(get_bits_per_slot)},
    {"share_of_set", .format = format_rate, FROM_TABLE(get_fraction_of_set)},
    {"keys", .format = format_rounded, FROM_TABLE(get_keys)},
    {"k", .format = format_rounded, .relation = RELATION_WHOLE, FROM_TABLE(get_planned_k)},
    {"fill", .format = format_rate, FROM_TABLE(get_fill)},
    {"best_k", .format = format_rounded, .relation = RELATION_WHOLE, .measure = measure_best_k},
    {"matching_bits", .format = format_rounded, .relation = RELATION_WHOLE,
     .measure = measure_matching_bits},
    {"add_time", .format = format_number, TIME_RATIO(OP_ADD)},
    {"lookup_time", .format = format_number, TIME_RATIO(OP_LOOKUP)},
    {"add_speed", .format = format_number, TIME_RATIO(OP_ADD), .is_speed = true},
    {"lookup_speed", .format = format_number, TIME_RATIO(OP_LOOKUP), .is_speed = true},
    {"other", .format = format_number, .measure = measure_nothing},
};

const claim_metric *parse_claim_metric(const char *name, const char *location) {
    return &claim_metrics[parse_choice(intern_printf("%s: metric", location), name,
                                       CHOICES(claim_metrics))];
}

bool is_input_claim(const claim *self) {
    const setup *given = &self->setup;
    const catalog_entry *entry = catalog_find(given->variant);
    auto quantity = self->metric->from_table;
    bool has_fixed_size =
        (given->bits || given->bits_per_key > 0) && entry && !entry->variant->grows;
    if (quantity == get_keys) {
        return !given->until_full;
    }
    if (quantity == get_planned_k) {
        return !isnan(spec_get_value(given->variant, &(bl_param){.name = "k"}));
    }
    if (quantity == get_bytes || quantity == get_bits) {
        return has_fixed_size;
    }
    if (quantity == get_bits_per_key || quantity == get_fraction_of_set) {
        return has_fixed_size && !given->until_full;
    }
    return g_str_equal(self->basis, "setting");
}

const char *find_missing_setting(const claim *self) {
    const claim_metric *metric = self->metric;
    bool is_search = metric->measure == measure_best_k || metric->measure == measure_matching_bits;
    if (metric->relation == RELATION_ORDER && !*self->versus) {
        return "'versus': times from other hardware are compared only as ratios";
    }
    if (metric->from_fpr == get_positives && !self->setup.lookups) {
        return "the setting lookups";
    }
    if (metric->from_table == get_fraction_of_set && self->setup.entry_bytes == 0) {
        return "the setting entry_bytes";
    }
    if (is_search && self->setup.bits_per_key == 0) {
        return "the setting bits_per_key";
    }
    return nullptr;
}
