#include "core/spec.h"

#include "variants/kernel/error.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <string.h>

/* Fractions are read and written by hand, since the C library's follow the program's locale. */
constexpr uint64_t FRACTION_SCALE = 1'000'000;
constexpr size_t FRACTION_DIGITS = 6;

typedef struct {
    const char *start;
    size_t length;
} span;

typedef struct {
    char text[2 * BL_MAX_SPEC];
} text_buffer;

[[gnu::format(printf, 2, 3)]] static void append_text(text_buffer *out, const char *format, ...) {
    const size_t used = strlen(out->text);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(out->text + used, sizeof out->text - used, format, arguments);
    va_end(arguments);
}

static void append_value(text_buffer *out, const bl_param *param, double value) {
    for (const bl_choice *choice = param->choices; choice && choice->value > 0; choice++) {
        if (choice->value == value && choice->name != nullptr) {
            append_text(out, "%s", choice->name);
            return;
        }
    }
    const uint64_t scaled = (uint64_t)llround(value * FRACTION_SCALE);
    append_text(out, "%" PRIu64, scaled / FRACTION_SCALE);
    uint64_t rest = scaled % FRACTION_SCALE;
    for (const char *point = "."; rest != 0; point = "", rest = rest * 10 % FRACTION_SCALE) {
        append_text(out, "%s%" PRIu64, point, rest * 10 / FRACTION_SCALE);
    }
}

/* NaN unless the text is plain digits with at most one point. */
static double parse_number(span text) {
    const char *point = memchr(text.start, '.', text.length);
    const size_t whole = point != nullptr ? (size_t)(point - text.start) : text.length;
    const size_t decimals = point != nullptr ? text.length - whole - 1 : 0;
    if (whole + decimals == 0 || whole > 9 || decimals > FRACTION_DIGITS) {
        return NAN;
    }
    double digits = 0;
    double scale = 1;
    for (size_t i = 0; i < text.length; i++) {
        if (i != whole) {
            if (text.start[i] < '0' || text.start[i] > '9') {
                return NAN;
            }
            digits = (digits * 10) + (text.start[i] - '0');
            scale *= i > whole ? 10 : 1;
        }
    }
    return digits / scale;
}

static span trim_span(const char *start, size_t length) {
    for (; length > 0 && start[0] == ' '; length--) {
        start++;
    }
    while (length > 0 && start[length - 1] == ' ') {
        length--;
    }
    return (span){start, length};
}

static bool span_equals(span text, const char *name) {
    return strlen(name) == text.length && memcmp(text.start, name, text.length) == 0;
}

size_t bl_count_params(const bl_variant *variant) {
    size_t count = 0;
    while (count < BL_MAX_PARAMS && variant->params[count].name != nullptr) {
        count++;
    }
    return count;
}

static bl_status parse_value(const bl_variant *variant, const bl_param *param, span text,
                             double *value) {
    *value = parse_number(text);
    text_buffer allowed = {};
    if (param->choices == nullptr) {
        if (*value >= param->min && *value <= param->max &&
            (param->fractional || *value == floor(*value))) {
            return BL_OK;
        }
        append_text(&allowed, "a %s from %g to %g%s", param->fractional ? "number" : "whole number",
                    param->min, param->max, param->fractional ? ", with up to 6 decimals" : "");
    }
    for (const bl_choice *choice = param->choices; choice && choice->value > 0; choice++) {
        if (choice->name != nullptr ? span_equals(text, choice->name) : *value == choice->value) {
            *value = choice->value;
            return BL_OK;
        }
    }
    for (const bl_choice *choice = param->choices; choice && choice->value > 0; choice++) {
        append_text(&allowed, "%s", choice == param->choices ? "one of " : ", ");
        append_value(&allowed, param, choice->value);
    }
    return bl_fail(BL_INVALID, "%s: %s must be %s, not '%.*s'", variant->name, param->name,
                   allowed.text, (int)text.length, text.start);
}

static bl_status parse_setting(span setting, bl_spec *spec) {
    const bl_variant *variant = spec->variant;
    const char *sign = memchr(setting.start, '=', setting.length);
    if (sign == nullptr) {
        return bl_fail(BL_INVALID, "%s: expected param=value, not '%.*s'", variant->name,
                       (int)setting.length, setting.start);
    }
    const size_t name_length = (size_t)(sign - setting.start);
    const span name = trim_span(setting.start, name_length);
    const size_t count = bl_count_params(variant);
    for (size_t i = 0; i < count; i++) {
        const bl_param *param = &variant->params[i];
        if (span_equals(name, param->name)) {
            return isnan(spec->params[i])
                       ? parse_value(variant, param,
                                     trim_span(sign + 1, setting.length - name_length - 1),
                                     &spec->params[i])
                       : bl_fail(BL_INVALID, "%s: %s is given twice", variant->name, param->name);
        }
    }
    text_buffer known = {};
    for (size_t i = 0; i < count; i++) {
        append_text(&known, "%s%s", i > 0 ? ", " : "", variant->params[i].name);
    }
    return bl_fail(BL_INVALID, "%s has no parameter '%.*s' (it has %s)", variant->name,
                   (int)name.length, name.start, count > 0 ? known.text : "none");
}

static const bl_variant *get_known_variant(const bl_variant *custom, size_t index) {
    if (custom != nullptr) {
        return index == 0 ? custom : nullptr;
    }
    return bl_builtin_variant(index);
}

static const bl_variant *find_variant(span name, const bl_variant *custom) {
    const bl_variant *variant = nullptr;
    for (size_t i = 0; (variant = get_known_variant(custom, i)) != nullptr; i++) {
        if (span_equals(name, variant->name)) {
            return variant;
        }
    }
    text_buffer known = {};
    for (size_t i = 0; (variant = get_known_variant(custom, i)) != nullptr; i++) {
        append_text(&known, "%s%s", i > 0 ? ", " : "", variant->name);
    }
    bl_fail(BL_INVALID, "unknown variant '%.*s' (known: %s)", (int)name.length, name.start,
            known.text);
    return nullptr;
}

bl_status bl_spec_parse(const char *text, const bl_variant *custom, bl_spec *out) {
    if (text == nullptr || text[0] == '\0') {
        text = custom != nullptr ? custom->name : "simd";
    }
    if (strnlen(text, BL_MAX_SPEC) == BL_MAX_SPEC) {
        return bl_fail(BL_INVALID, "the spec '%.20s...' is longer than %d characters", text,
                       BL_MAX_SPEC - 1);
    }
    size_t length = strcspn(text, ":");
    out->variant = find_variant(trim_span(text, length), custom);
    if (out->variant == nullptr) {
        return BL_INVALID;
    }
    for (size_t i = 0; i < BL_MAX_PARAMS; i++) {
        out->params[i] = i < bl_count_params(out->variant) ? NAN : 0;
    }
    while (text[length] != '\0') {
        text += length + 1;
        length = strcspn(text, ",");
        if (parse_setting(trim_span(text, length), out) != BL_OK) {
            return BL_INVALID;
        }
    }
    for (size_t i = 0; i < BL_MAX_PARAMS; i++) {
        const bl_param *param = &out->variant->params[i];
        out->is_default[i] = isnan(out->params[i]) && (param->fallback != 0 || param->optional ||
                                                       out->variant->model == nullptr);
        if (out->is_default[i]) {
            out->params[i] = param->fallback;
        }
    }
    return BL_OK;
}

void bl_spec_write(const bl_variant *variant, const double *params, char text[BL_MAX_SPEC]) {
    text_buffer spec = {};
    append_text(&spec, "%s", variant->name);
    const char *separator = ":";
    for (size_t i = 0; i < bl_count_params(variant); i++) {
        const bl_param *param = &variant->params[i];
        const bool implied = params[i] == param->fallback && (param->quiet || params[i] == 0);
        if (!isnan(params[i]) && !implied) {
            append_text(&spec, "%s%s=", separator, param->name);
            append_value(&spec, param, params[i]);
            separator = ",";
        }
    }
    (void)snprintf(text, BL_MAX_SPEC, "%.*s", BL_MAX_SPEC - 1, spec.text);
}
