#include "harness/plot/canvas.h"

#include <string.h>

void canvas_printf(canvas *out, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(out->script, format, arguments);
    va_end(arguments);
}

double get_text_width(const char *text) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return (double)g_utf8_strlen(valid, -1) * CHARACTER_WIDTH;
}

/* gnuplot runs back-ticks and expands macros before it reads escapes, so an octal escape is the one
 * safe way to write them. It drops a backslash when it draws the text, so that gets a look-alike.
 */
static void write_character(canvas *out, gunichar character) {
    if (character == '\\') {
        g_string_append(out->script, "∖");
    } else if (!g_unichar_isprint(character) || character == 0x2028 || character == 0x2029) {
        g_string_append_c(out->script, ' ');
    } else if (character < 0x80 && strchr("`\"'@#", (int)character)) {
        /* gnuplot 5.4 reads a fourth octal digit and 6 does not, so the literal ends here. */
        canvas_printf(out, "\\%03o\".\"", character);
    } else {
        g_string_append_unichar(out->script, character);
    }
}

void canvas_write_string(canvas *out, const char *text, double width) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    long length = 0;
    g_autofree gunichar *characters = g_utf8_to_ucs4_fast(valid, -1, &length);
    long available = (long)((width / CHARACTER_WIDTH) + 0.5);
    g_string_append_c(out->script, '"');
    for (long i = 0; i < length; i++) {
        if (length > available && i == available / 2) {
            g_string_append(out->script, "…");
            i += length - available;
        } else {
            write_character(out, characters[i]);
        }
    }
    g_string_append_c(out->script, '"');
}

void canvas_write_position(canvas *out, double x, double y) {
    canvas_printf(out, "screen %.5f,%.5f", x / out->format.width, 1 - (y / out->height));
}

void canvas_write_line_style(canvas *out, series_style style) {
    static const char *const DASHES[] = {"solid", "(6,4)", "(2,4)", "(8,4,2,4)"};
    canvas_printf(out, " lc rgb '#%06X' lw %g dt %s", style.colour, style.is_emphasised ? 2.8 : 1.5,
                  DASHES[style.dash]);
}

void canvas_write_marker_style(canvas *out, series_style style) {
    /* The hollow form of each of the first six is one less. */
    static const int POINT_TYPES[MARKER_END] = {7, 5, 9, 13, 11, 15, 2, 1, 3};
    static const double SIZES[MARKER_END] = {0.8, 0.72, 0.88, 0.85, 0.88, 0.88, 0.8, 0.9, 0.85};
    canvas_printf(out, " lc rgb '#%06X' lw %g pt %d ps %g", style.colour,
                  style.is_emphasised ? 2.2 : 1.4,
                  POINT_TYPES[style.marker] - (style.hollow && style.marker < MARKER_CROSS),
                  SIZES[style.marker] * (style.is_emphasised ? 1.5 : 1));
}

void canvas_draw_text(canvas *out, text_role role, double x, double y, double width,
                      const char *text) {
    static const char *const MACROS[] = {"TITLE",        "NOTE",        "PANEL",     "PLAIN",
                                         "PLAIN right",  "AXIS",        "UPRIGHT",   "SMALL",
                                         "SMALL center", "SMALL right", "SMALL_BOLD"};
    if (text) {
        canvas_printf(out, "set label ");
        canvas_write_string(out, text, width);
        canvas_printf(out, " at ");
        canvas_write_position(out, x, y);
        canvas_printf(out, " @%s\n", MACROS[role]);
    }
}

void canvas_draw_bound_arrow(canvas *out, uint32_t colour, double x, double y, bool leftwards) {
    constexpr double LENGTH = 15;
    canvas_printf(out, "set arrow from ");
    canvas_write_position(out, x, y);
    canvas_printf(out, " to ");
    canvas_write_position(out, leftwards ? x - LENGTH : x, leftwards ? y : y + LENGTH);
    canvas_printf(out, " @BOUND lc rgb '#%06X'\n", colour);
}
