#include "harness/bench/request.h"

#include "harness/bench/range.h"
#include "harness/catalog/catalog.h"
#include "harness/util/fatal.h"
#include "harness/util/format.h"
#include "harness/util/json.h"
#include "harness/util/numbers.h"

static const char *const axis_options[AXIS_COUNT] = {
    [AXIS_EXPERIMENT] = "experiment",
    [AXIS_SIZE] = "sizes",
    [AXIS_FPR] = "fpr",
    [AXIS_BITS] = "bits-per-key",
    [AXIS_KEY_KIND] = "key-kind",
    [AXIS_OPERATION] = "operation",
    [AXIS_HIT_RATE] = "hit-rate",
    [AXIS_BATCH] = "batch",
    [AXIS_THREADS] = "threads",
    [AXIS_ISA] = "tiers",
    [AXIS_K] = "k",
    [AXIS_LOAD] = "load",
    [AXIS_ZIPF] = "zipf",
    [AXIS_MIX] = "mix",
};

axes axes_new(void) {
    axes self;
    for (axis id = 0; id < AXIS_COUNT; id++) {
        self.values[id] = NEW_ARRAY(double);
    }
    return self;
}

void axes_clear(axes *self) {
    for (axis id = 0; id < AXIS_COUNT; id++) {
        g_array_unref(self->values[id]);
    }
}

bool axes_contains(const axes *self, axis id, double value) {
    FOR_EACH(const double, item, self->values[id]) {
        if (*item == value) {
            return true;
        }
    }
    return false;
}

void axes_add(axes *self, axis id, double value) {
    if (!axes_contains(self, id, value)) {
        g_array_append_val(self->values[id], value);
    }
}

/* 0 is allowed. */
static double parse_weight(const char *option, const char *text) {
    return *text && text[strspn(text, "0.")] == '\0' ? 0 : parse_positive(option, text);
}

workload parse_mix(const char *text) {
    static const char *const names[] = {"add", "lookup", "remove"};
    double weights[G_N_ELEMENTS(names)] = {};
    g_auto(GStrv) items = g_strsplit(text, ",", -1);
    for (char **item = items; *item; item++) {
        g_auto(GStrv) parts = g_strsplit(*item, "=", 2);
        if (g_strv_length(parts) != 2) {
            fatal("--mix takes weights, as in add=10,lookup=80,remove=10, not '%s'", text);
        }
        int index = parse_choice("--mix", g_strstrip(parts[0]), CHOICES(names));
        if (weights[index] > 0) {
            fatal("--mix %s gives %s twice", text, names[index]);
        }
        weights[index] = parse_weight("a weight of --mix", g_strstrip(parts[1]));
    }
    double total = weights[0] + weights[1] + weights[2];
    if (total == 0) {
        fatal("--mix '%s' has no weight above 0", text);
    }
    return (workload){.operation = OP_MIXED,
                      .add_fraction = weights[0] / total,
                      .remove_fraction = weights[2] / total};
}

static double parse_axis_value(axis id, const char *option, const char *text) {
    switch (id) {
    case AXIS_EXPERIMENT:
        return parse_choice(option, text, CHOICES(experiment_names));
    case AXIS_KEY_KIND:
        return parse_key_kind(option, text);
    case AXIS_OPERATION:
        return parse_choice(option, text, CHOICES(operation_names));
    case AXIS_SIZE:
        return (double)parse_count(option, text, 1, MAX_MEASURED_KEYS);
    case AXIS_FPR:
        return parse_fpr(option, text);
    case AXIS_HIT_RATE:
        return parse_fraction(option, text);
    case AXIS_BATCH:
        return (double)(g_str_equal(text, "single") ? SINGLE_CALLS
                                                    : parse_count(option, text, 1, 1 << 27));
    case AXIS_THREADS:
        return (double)parse_count(option, text, 1, 1024);
    case AXIS_ISA:
        return parse_isa(option, text);
    case AXIS_ZIPF:
        constexpr double max_exponent = 10;
        if (parse_weight(option, text) > max_exponent) {
            fatal("%s takes an exponent from 0 to %g, not '%s'", option, max_exponent, text);
        }
        return parse_weight(option, text);
    case AXIS_MIX:
        parse_mix(text);
        return g_quark_from_string(text);
    default:
        return parse_positive(option, text);
    }
}

static GStrv split_axis_list(axis id, const char *option, const char *list) {
    if (id == AXIS_MIX && *list) {
        return g_strsplit(list, ";", -1);
    }
    return id == AXIS_ISA && g_str_equal(list, "all") ? list_available_isas(BL_ISA_AUTO)
                                                      : parse_list(option, list);
}

void axes_parse(axes *self, axis id, const char *list) {
    const char *option = id == AXIS_SIZE ? "-n" : intern_printf("--%s", axis_options[id]);
    g_auto(GStrv) items = split_axis_list(id, option, list);
    for (char **item = items; *item; item++) {
        axes_add(self, id, parse_axis_value(id, option, *item));
    }
}

request *request_new(void) {
    return NEW(request, .options = json_array(), .labels = g_ptr_array_new(), .axes = axes_new());
}

void request_free(request *self) {
    json_decref(self->options);
    g_ptr_array_unref(self->labels);
    axes_clear(&self->axes);
    g_free(self);
}

void request_set(request *self, const char *option, const char *text) {
    int id = find_choice(CHOICES(axis_options), option);
    text = g_intern_string(text);
    if (id >= 0) {
        axes_parse(&self->axes, id, text);
    } else if (g_str_equal(option, "preset")) {
        self->preset = text;
    } else if (g_str_equal(option, "variant")) {
        const char *label = text;
        for (int copy = 2; !add_unique_pointer(self->labels, label); copy++) {
            label = intern_printf("%s#%d", text, copy);
        }
    } else if (g_str_equal(option, "keys")) {
        self->keys_path = text;
    } else if (g_str_equal(option, "absent")) {
        self->absent_path = text;
    } else if (g_str_equal(option, "queries")) {
        self->queries_path = text;
    } else if (g_str_equal(option, "size-by-trial")) {
        self->sizes_by_trial = true;
    } else if (g_str_equal(option, "counters")) {
        self->reads_counters = true;
    } else if (g_str_equal(option, "seed")) {
        self->seed = parse_count("--seed", text, 0, UINT64_MAX);
    } else if (g_str_equal(option, "repetitions")) {
        self->repetitions = parse_count("--repetitions", text, 1, 1000);
    } else if (g_str_equal(option, "probes")) {
        self->probes = parse_count("--probes", text, 1, GENERATED_KEYS / 2);
    } else if (!key_format_set_option(&self->key_format, option, text)) {
        fatal("the run has the option '%s', which this release does not know", option);
    }
    json_array_append_new(self->options, json_pack("[so]", option, json_new_text(text)));
}

bool request_has_range(const request *self) {
    FOR_EACH_POINTER(const char, label, self->labels) {
        if (has_range(label)) {
            return true;
        }
    }
    return false;
}

void request_validate(const request *self) {
    if (self->axes.values[AXIS_FPR]->len && self->axes.values[AXIS_BITS]->len) {
        fatal("give --fpr or --bits-per-key, not both");
    }
    if (self->keys_path && self->axes.values[AXIS_KEY_KIND]->len) {
        fatal("give --keys or --key-kind, not both");
    }
    key_format_validate(&self->key_format);
    key_format_require_file(&self->key_format, self->keys_path);
    if (self->absent_path && !self->keys_path) {
        fatal("--absent %s requires --keys", self->absent_path);
    }
    if (self->queries_path && (!self->keys_path || self->absent_path)) {
        fatal("--queries %s requires --keys, and replaces --absent", self->queries_path);
    }
    if (axes_contains(&self->axes, AXIS_EXPERIMENT, EXPERIMENT_REPLAY) && !self->queries_path) {
        fatal("--experiment replay requires --keys and --queries");
    }
    if (axes_contains(&self->axes, AXIS_EXPERIMENT, EXPERIMENT_RANGE) && !request_has_range(self)) {
        fatal("--experiment range requires a spec with a range, as in --variant "
              "cuckoo:fp_bits=8..16");
    }
    if (self->sizes_by_trial && self->axes.values[AXIS_BITS]->len) {
        fatal("--size-by-trial needs a target FPR, not --bits-per-key");
    }
    FOR_EACH_POINTER(const char, label, self->labels) {
        g_autoptr(GArray) values = list_range_values(label);
        FOR_EACH(const double, value, values) {
            catalog_validate_spec(get_label_spec(substitute_range(label, *value)));
        }
    }
}

const char *get_label_spec(const char *label) {
    return intern_printf("%.*s", (int)strcspn(label, "#"), label);
}
