#include "harness/util/format.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct unit {
    double size;
    const char *suffix;
} unit;

formatted format_text(const char *format, ...) {
    formatted result;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(result.text, sizeof result.text, format, arguments);
    va_end(arguments);
    return result;
}

const char *intern_printf(const char *format, ...) {
    g_autofree char *text = FORMAT_VARIADIC(format);
    return g_intern_string(text);
}

void append_list_item(GString *list, const char *item) {
    g_string_append_printf(list, "%s%s", list->len ? ", " : "", item);
}

formatted format_integer(uint64_t value) {
    formatted digits = format_text("%" PRIu64, value);
    formatted result = {};
    char *out = result.text;
    size_t length = strlen(digits.text);
    for (size_t i = 0; i < length; i++) {
        if (i > 0 && (length - i) % 3 == 0) {
            *out++ = ',';
        }
        *out++ = digits.text[i];
    }
    return result;
}

formatted format_number(double value) {
    if (isnan(value)) {
        return format_text("-");
    }
    if (fabs(value) >= 999.5 && fabs(value) < 1e15) {
        return format_text("%s%s", value < 0 ? "-" : "", format_integer(llround(fabs(value))).text);
    }
    formatted result = format_text("%.3g", value);
    char *exponent = strchr(result.text, 'e');
    if (exponent) {
        return format_text("%.*se%ld", (int)(exponent - result.text), result.text,
                           strtol(exponent + 1, nullptr, 10));
    }
    return result;
}

/* Uses the largest unit that the rounded value reaches. `units` ascends and ends with a zero. */
static formatted format_in_units(double value, const unit *units) {
    if (!isfinite(value)) {
        return format_number(value);
    }
    while (units[1].size != 0 && fabs(value) >= units[1].size * 0.9995) {
        units++;
    }
    return format_text("%s%s", format_number(value / units->size).text, units->suffix);
}

formatted format_count(double count) {
    static const unit units[] = {{1, ""}, {1e3, "k"}, {1e6, "M"}, {1e9, "G"}, {1e12, "T"}, {}};
    return format_in_units(count, units);
}

formatted format_bytes(double bytes) {
    static const unit units[] = {{1, " B"},        {0x1p10, " KiB"}, {0x1p20, " MiB"},
                                 {0x1p30, " GiB"}, {0x1p40, " TiB"}, {}};
    return format_in_units(bytes, units);
}

formatted format_duration(double seconds) {
    static const unit units[] = {
        {1e-9, " ns"}, {1e-6, " us"}, {1e-3, " ms"}, {1, " s"}, {60, " min"}, {3600, " h"}, {}};
    return format_in_units(seconds, units);
}

formatted format_ns(double nanoseconds) {
    return format_duration(nanoseconds * 1e-9);
}

formatted format_rate(double rate) {
    if (!isfinite(rate) || (rate != 0 && fabs(rate) < 0.9995e-5)) {
        return format_number(rate);
    }
    return format_text("%s%%", format_number(rate * 100).text);
}

char *format_printable(const char *text) {
    GString *result = g_string_new(nullptr);
    while (*text) {
        gunichar character = g_utf8_get_char_validated(text, -1);
        if (g_unichar_validate(character) && !g_unichar_iscntrl(character)) {
            g_string_append_unichar(result, character);
            text = g_utf8_next_char(text);
        } else {
            g_string_append_printf(result, "\\x%02x", (unsigned char)*text++);
        }
    }
    return g_string_free(result, false);
}
