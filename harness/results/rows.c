/* Benchmark cases as the rows of samples.csv and models.csv. */
#include "harness/results/case.h"
#include "harness/util/fatal.h"
#include "harness/util/json.h"
#include "harness/util/numbers.h"
#include "harness/util/spec.h"

#include <math.h>

typedef struct record {
    case_config config;
    sample sample;
} record;

typedef enum column_type : int { TEXT, CHOICE, COUNT, REAL } column_type;

typedef struct column {
    const char *name;
    column_type type;
    size_t offset;
    const char *fallback; /* for a file without the column; null if it is required */
    choice_list choices;  /* of a CHOICE, which is stored as an int */
} column;

#define FIELD(field_type, member) .type = field_type, .offset = offsetof(record, member)

/* A new column goes at the end and has a fallback, so that stored runs stay readable. */
static const column columns[] = {
    {"experiment", FIELD(CHOICE, config.experiment), .choices = CHOICES(experiment_names)},
    {"variant", FIELD(TEXT, config.label)},
    {"spec", FIELD(TEXT, config.spec)},
    {"paired_with", FIELD(TEXT, config.paired_with), .fallback = ""},
    {"tier", FIELD(TEXT, config.isa), .fallback = ""},
    {"key_kind", FIELD(CHOICE, config.key_kind), .choices = CHOICES(key_kinds)},
    {"capacity", FIELD(COUNT, config.capacity)},
    {"keys", FIELD(COUNT, config.keys)},
    {"target_fpr", FIELD(REAL, config.target_fpr), .fallback = "0"},
    {"target_bits", FIELD(REAL, config.target_bits), .fallback = "0"},
    {"k", FIELD(COUNT, config.k), .fallback = "0"},
    {"operation", FIELD(CHOICE, config.work.operation), .choices = CHOICES(operation_names)},
    {"hit_rate", FIELD(REAL, config.work.hit_rate)},
    {"batch", FIELD(COUNT, config.work.batch)},
    {"threads", FIELD(COUNT, config.work.threads), .fallback = "0"},
    {"repetition", FIELD(COUNT, sample.repetition), .fallback = "0"},
    {"seed", FIELD(COUNT, sample.seed)},
    {"bytes", FIELD(COUNT, sample.bytes)},
    {"held_bytes", FIELD(COUNT, sample.resident_bytes), .fallback = "0"},
    {"operations", FIELD(COUNT, sample.operations)},
    {"seconds", FIELD(REAL, sample.seconds)},
    {"yardstick_seconds", FIELD(REAL, sample.calibration_seconds), .fallback = "0"},
    {"probes", FIELD(COUNT, sample.probes)},
    {"false_positives", FIELD(COUNT, sample.false_positives)},
    {"checked", FIELD(COUNT, sample.checked)},
    {"false_negatives", FIELD(COUNT, sample.false_negatives)},
    {"table_fpr", FIELD(REAL, sample.table_fpr), .fallback = ""},
    {"model_fpr", FIELD(REAL, sample.model_fpr), .fallback = ""},
    {"textbook_fpr", FIELD(REAL, sample.textbook_fpr), .fallback = ""},
    {"initial_capacity", FIELD(COUNT, config.initial_capacity), .fallback = "0"},
    {"allocator_bytes", FIELD(REAL, sample.allocator_bytes), .fallback = ""},
    {"status", FIELD(CHOICE, sample.status), .fallback = "ok", .choices = CHOICES(status_names)},
    {"static", FIELD(COUNT, config.is_static), .fallback = "0"},
    {"range_value", FIELD(REAL, config.range_value), .fallback = "0"},
    {"zipf", FIELD(REAL, config.zipf), .fallback = "0"},
    {"add_fraction", FIELD(REAL, config.work.add_fraction), .fallback = "0"},
    {"remove_fraction", FIELD(REAL, config.work.remove_fraction), .fallback = "0"},
    {"p50_ns", FIELD(REAL, sample.latency.p50), .fallback = ""},
    {"p99_ns", FIELD(REAL, sample.latency.p99), .fallback = ""},
    {"p999_ns", FIELD(REAL, sample.latency.p999), .fallback = ""},
    {"timer_ns", FIELD(REAL, sample.latency.timer), .fallback = ""},
    {"peak_bytes", FIELD(REAL, sample.peak_bytes), .fallback = ""},
    {"overhead_bytes", FIELD(REAL, sample.overhead_bytes), .fallback = ""},
    {"accepted_keys", FIELD(REAL, sample.accepted_keys), .fallback = ""},
    {"refusal_fill", FIELD(REAL, sample.refusal_fill), .fallback = ""},
    {"cycles", FIELD(REAL, sample.events.values[COUNTER_CYCLES]), .fallback = ""},
    {"instructions", FIELD(REAL, sample.events.values[COUNTER_INSTRUCTIONS]), .fallback = ""},
    {"cache_misses", FIELD(REAL, sample.events.values[COUNTER_CACHE_MISSES]), .fallback = ""},
    {"branch_misses", FIELD(REAL, sample.events.values[COUNTER_BRANCH_MISSES]), .fallback = ""},
};

#define FOR_EACH_COLUMN(item)                                                                      \
    for (const column *item = columns; item < columns + G_N_ELEMENTS(columns); item++)

static const char *get_choice_field(const column *format, const void *value) {
    int index;
    memcpy(&index, value, sizeof index);
    return get_choice_name(format->choices, index);
}

json_t *case_config_to_json(const case_config *config) {
    json_t *object = json_object();
    record values = {.config = *config};
    FOR_EACH_COLUMN(format) {
        const void *value = (const char *)&values + format->offset;
        if (format->offset >= offsetof(record, sample)) {
            continue;
        }
        if (format->type == COUNT) {
            json_set_count(object, format->name, *(const uint64_t *)value);
        } else if (format->type == REAL) {
            json_set_number(object, format->name, *(const double *)value);
        } else {
            json_set_text(object, format->name,
                          format->type == TEXT ? *(const char *const *)value
                                               : get_choice_field(format, value));
        }
    }
    return object;
}

void append_csv_header(GString *out) {
    FOR_EACH_COLUMN(format) {
        g_string_append_printf(out, "%s,", format->name);
    }
    out->str[out->len - 1] = '\n';
}

static void append_record(GString *out, record values) {
    FOR_EACH_COLUMN(format) {
        const void *value = (const char *)&values + format->offset;
        if (format->type == TEXT) {
            csv_append_text(out, *(const char *const *)value);
        } else if (format->type == CHOICE) {
            g_string_append(out, get_choice_field(format, value));
        } else if (format->type == COUNT) {
            g_string_append_printf(out, "%" G_GUINT64_FORMAT, *(const uint64_t *)value);
        } else if (isfinite(*(const double *)value)) {
            g_string_append_printf(out, "%.12g", *(const double *)value);
        }
        g_string_append_c(out, ',');
    }
    out->str[out->len - 1] = '\n';
}

void append_csv_rows(GString *out, const GPtrArray *cases) {
    FOR_EACH_POINTER(const benchmark_case, item, cases) {
        FOR_EACH(const sample, counts, item->samples) {
            append_record(out, (record){.config = item->config, .sample = *counts});
        }
    }
}

static bool parse_field(const char *text, const column *format, void *value) {
    if (format->type == TEXT) {
        *(const char **)value = g_intern_string(text);
        return true;
    }
    if (format->type == CHOICE) {
        int index = find_choice(format->choices, text);
        memcpy(value, &index, sizeof index);
        return index >= 0;
    }
    if (format->type == COUNT) {
        return g_ascii_string_to_unsigned(text, 10, 0, UINT64_MAX, value, nullptr);
    }
    char *end = nullptr;
    double number = g_ascii_strtod(text, &end);
    *(double *)value = *text ? number : NAN;
    return !*end && isfinite(number) && number >= 0;
}

/* Checks what the derived metrics rely on. */
static const char *find_inconsistency(const case_config *config, const sample *counts) {
    if (config->keys == 0 || config->capacity == 0) {
        return "keys or capacity is 0";
    }
    if (isnan(config->target_fpr + config->target_bits + config->work.hit_rate)) {
        return "target_fpr, target_bits or hit_rate is empty";
    }
    if (isnan(config->range_value + config->zipf + config->work.add_fraction +
              config->work.remove_fraction)) {
        return "range_value, zipf, add_fraction or remove_fraction is empty";
    }
    if (config->work.operation != OP_ACCURACY && counts->status < SAMPLE_FULL &&
        !(counts->operations > 0 && counts->seconds > 0)) {
        return "a timed row has no operations or no seconds";
    }
    return counts->false_positives > counts->probes ? "false_positives exceeds probes" : nullptr;
}

void parse_csv_row(const csv_row *row, case_config *config, sample *counts) {
    record values = {};
    FOR_EACH_COLUMN(format) {
        const char *text = csv_get_field(row, format->name);
        text = text ? text : format->fallback;
        if (!text) {
            fatal("%s: the column '%s' is missing", csv_get_location(row), format->name);
        }
        if (!parse_field(text, format, (char *)&values + format->offset)) {
            fatal("%s: '%s' is not a valid %s", csv_get_location(row), text, format->name);
        }
    }
    const char *inconsistency = find_inconsistency(&values.config, &values.sample);
    if (inconsistency) {
        fatal("%s: %s", csv_get_location(row), inconsistency);
    }
    /* Release 0.1 has no `static` column, and one static built-in. */
    values.config.is_static |= spec_has_name(values.config.spec, "fuse");
    *config = values.config;
    *counts = values.sample;
}
