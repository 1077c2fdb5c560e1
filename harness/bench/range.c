#include "harness/bench/range.h"

#include "harness/catalog/catalog.h"
#include "harness/util/fatal.h"
#include "harness/util/format.h"

#include <math.h>

typedef enum range_group : int { PREFIX = 1, NAME, LOW, HIGH, STEP, SUFFIX } range_group;

static GMatchInfo *match_range(const char *label) {
#define NUMBER "\\s*(\\d+(?:\\.\\d+)?)\\s*"
    g_autoptr(GRegex) pattern = g_regex_new("^(.*[:,]\\s*(\\w+)\\s*=)" NUMBER "\\.\\." NUMBER
                                            "(?:/" NUMBER ")?((?:[,#(].*)?)$",
                                            G_REGEX_RAW, 0, nullptr);
    GMatchInfo *match = nullptr;
    if (!g_regex_match(pattern, label, 0, &match) || has_range(strstr(label, "..") + 2)) {
        fatal("%s: a spec takes one range, as NAME=LOW..HIGH or NAME=LOW..HIGH/STEP", label);
    }
    return match;
}

static const char *get_group(const GMatchInfo *match, range_group group) {
    g_autofree char *text = g_match_info_fetch(match, group);
    return g_intern_string(text ? text : "");
}

GArray *list_range_values(const char *label) {
    constexpr unsigned max_values = 100;
    GArray *values = NEW_ARRAY(double);
    if (!has_range(label)) {
        return g_array_set_size(values, 1);
    }
    g_autoptr(GMatchInfo) match = match_range(label);
    double low = g_ascii_strtod(get_group(match, LOW), nullptr);
    double high = g_ascii_strtod(get_group(match, HIGH), nullptr);
    const catalog_entry *entry = catalog_find(label);
    const bl_param *param = entry ? find_param(entry->variant, get_group(match, NAME)) : nullptr;
    const char *step_text = get_group(match, STEP);
    if (param && param->choices && !*step_text) {
        for (const bl_choice *choice = param->choices; choice->value != 0; choice++) {
            g_array_append_vals(values, &choice->value,
                                choice->value >= low && choice->value <= high);
        }
    } else {
        double step = *step_text ? g_ascii_strtod(step_text, nullptr) : 1;
        /* The margin includes HIGH despite rounding, as in 0.1..0.3/0.1. */
        double count = floor(((high - low) / step) + 1e-9) + 1;
        for (unsigned i = 0; i < count && count <= max_values; i++) {
            g_array_append_val(values, (double){low + (i * step)});
        }
    }
    if (values->len == 0) {
        fatal("%s: the range must hold 1 to %u values of %s", label, max_values,
              get_group(match, NAME));
    }
    return values;
}

const char *get_range_name(const char *label) {
    g_autoptr(GMatchInfo) match = match_range(label);
    return get_group(match, NAME);
}

const char *substitute_range(const char *label, double value) {
    if (!has_range(label)) {
        return g_intern_string(label);
    }
    g_autoptr(GMatchInfo) match = match_range(label);
    return intern_printf("%s%.12g%s", get_group(match, PREFIX), value, get_group(match, SUFFIX));
}
