#include "harness/util/numbers.h"

#include "harness/util/fatal.h"
#include "harness/util/format.h"

#include <math.h>
#include <stdlib.h>

/* long double holds every 64-bit integer, so a seed is read exactly. */
typedef struct unit {
    const char *suffix;
    long double size;
} unit;

static const unit plain_units[] = {{"", 1}, {}};
static const unit rate_units[] = {{"", 1}, {"%", 0.01L}, {}};
static const unit count_units[] = {{"", 1},     {"k", 1e3L},  {"M", 1e6L}, {"G", 1e9L},
                                   {"B", 1e9L}, {"T", 1e12L}, {}};
static const unit byte_units[] = {
    {"", 1},      {"B", 1},                                         //
    {"k", 1e3L},  {"kB", 1e3L},  {"Ki", 0x1p10L}, {"KiB", 0x1p10L}, //
    {"M", 1e6L},  {"MB", 1e6L},  {"Mi", 0x1p20L}, {"MiB", 0x1p20L}, //
    {"G", 1e9L},  {"GB", 1e9L},  {"Gi", 0x1p30L}, {"GiB", 0x1p30L}, //
    {"T", 1e12L}, {"TB", 1e12L}, {"Ti", 0x1p40L}, {"TiB", 0x1p40L}, {}};
static const unit time_units[] = {{"ns", 1e-9L},      {"us", 1e-6L}, {"\u00b5s", 1e-6L},
                                  {"\u03bcs", 1e-6L}, {"ms", 1e-3L}, {"s", 1},
                                  {"min", 60},        {"h", 3600},   {}};

/* NaN unless the text is a number followed by one of the units, in either case. */
static long double read_number(const char *text, const unit *units) {
    g_autoptr(GString) digits = g_string_new(text);
    g_string_replace(digits, "_", "", 0);
    if (g_regex_match_simple("^[1-9][0-9]{0,2}(,[0-9]{3})+$", text, G_REGEX_RAW, 0)) {
        g_string_replace(digits, ",", "", 0);
    }
    char *suffix = nullptr;
    long double value = strtold(digits->str, &suffix);
    if (suffix == digits->str || !isfinite(value)) {
        return NAN;
    }
    g_strstrip(suffix);
    for (; units->suffix; units++) {
        if (g_ascii_strcasecmp(suffix, units->suffix) == 0) {
            return value * units->size;
        }
    }
    return NAN;
}

/* 1.1M is an integer, though 1.1 has no exact binary form. */
static long double snap_to_integer(long double value) {
    return fabsl(value - roundl(value)) <= value * 1e-18L ? roundl(value) : value;
}

uint64_t parse_count(const char *option, const char *text, uint64_t min, uint64_t max) {
    long double value = snap_to_integer(read_number(text, count_units));
    if (!(value >= (long double)min && value <= (long double)max && value == floorl(value))) {
        fatal("%s takes a whole number from %s to %s, not '%s'", option, format_integer(min).text,
              format_integer(max).text, text);
    }
    return (uint64_t)value;
}

double parse_fpr(const char *option, const char *text) {
    double value = (double)read_number(text, rate_units);
    if (!(value > 0 && value < 1)) {
        fatal("%s takes a rate above 0 and below 1, such as 0.01 or 1%%, not '%s'", option, text);
    }
    return value;
}

double parse_fraction(const char *option, const char *text) {
    double value = (double)read_number(text, rate_units);
    if (!(value >= 0 && value <= 1)) {
        fatal("%s takes a fraction from 0 to 1, such as 0.9 or 90%%, not '%s'", option, text);
    }
    return value;
}

double parse_positive(const char *option, const char *text) {
    double value = (double)read_number(text, plain_units);
    if (!(value > 0 && isfinite(value))) {
        fatal("%s takes a number above 0, not '%s'", option, text);
    }
    return value;
}

double parse_quantity(const char *option, const char *text) {
    const unit *const kinds[] = {rate_units, byte_units};
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        double value = (double)read_number(text, kinds[i]);
        if (value > 0 && isfinite(value)) {
            return value;
        }
    }
    fatal("%s takes a number above 0, such as 0.0126, 1.26%%, 9.59M or 11.4MiB, not '%s'", option,
          text);
}

uint64_t parse_bytes(const char *option, const char *text) {
    long double value = snap_to_integer(read_number(text, byte_units));
    if (!(value >= 1 && value <= 0x1p60L)) {
        fatal("%s takes a size from 1 to 2^60 bytes, such as 300MB or 4GiB, not '%s'", option,
              text);
    }
    return (uint64_t)value;
}

double parse_duration(const char *option, const char *text) {
    double value = strcmp(text, "0") == 0 ? 0 : (double)read_number(text, time_units);
    if (!(value >= 0 && isfinite(value))) {
        fatal("%s takes a time with its unit, such as 30ns, 100us or 5ms, not '%s'", option, text);
    }
    return value;
}

GStrv parse_list(const char *option, const char *text) {
    if (g_regex_match_simple("[0-9],0[0-9]", text, G_REGEX_RAW, 0)) {
        fatal("%s takes a list, so a comma cannot stand inside a number: in '%s', write thousands "
              "as 10k or 10_000, and decimals with a point",
              option, text);
    }
    if (*text == '\0') {
        fatal("%s takes one or more values, separated by commas", option);
    }
    return g_strsplit(text, ",", -1);
}

const char *get_choice_name(choice_list choices, size_t index) {
    return *(const char *const *)((const char *)choices.items + (index * choices.item_size));
}

int find_choice(choice_list choices, const char *text) {
    for (size_t i = 0; i < choices.count; i++) {
        if (g_ascii_strcasecmp(get_choice_name(choices, i), text) == 0) {
            return (int)i;
        }
    }
    return -1;
}

int parse_choice(const char *option, const char *text, choice_list choices) {
    int index = find_choice(choices, text);
    if (index < 0) {
        g_autoptr(GString) names = g_string_new(nullptr);
        for (size_t i = 0; i < choices.count; i++) {
            append_list_item(names, get_choice_name(choices, i));
        }
        fatal("%s takes %s; not '%s'", option, names->str, text);
    }
    return index;
}
