/* The range and the ticks of an axis. */
#include "harness/plot/script.h"

#include <math.h>

axis_scale scale_init(chart_axis axis) {
    return (axis_scale){.axis = axis, .min = INFINITY, .max = -INFINITY};
}

bool scale_can_show(chart_axis axis, double value) {
    constexpr double LIMIT = 1e100; /* so that margins and differences stay finite */
    return fabs(value) < LIMIT && (!axis.log || value > 1 / LIMIT);
}

void scale_include_value(axis_scale *scale, double value) {
    if (scale_can_show(scale->axis, value)) {
        scale->min = fmin(scale->min, value);
        scale->max = fmax(scale->max, value);
    }
}

void scale_finish(axis_scale *scale, double low_margin, double high_margin) {
    if (scale->axis.min != scale->axis.max) {
        scale->min = scale->axis.min;
        scale->max = scale->axis.max;
        return;
    }
    if (scale->min > scale->max) {
        scale_include_value(scale, 1);
    }
    if (scale->axis.log) {
        /* A narrow range would make noise look like a trend. */
        double span =
            fmax(scale->max / scale->min, scale->axis.min_span > 0 ? scale->axis.min_span : 3);
        double middle = sqrt(scale->min * scale->max);
        scale->min = middle / pow(span, 0.5 + low_margin);
        scale->max = middle * pow(span, 0.5 + high_margin);
        return;
    }
    scale_include_value(scale, 0);
    double span = scale->max > scale->min ? scale->max - scale->min : 1;
    scale->min -= scale->min < 0 ? span * low_margin : 0;
    scale->max = fmax(scale->max, scale->min + span) + (span * high_margin);
}

double scale_get_position(const axis_scale *scale, double value) {
    return scale->axis.log ? log(value / scale->min) / log(scale->max / scale->min)
                           : (value - scale->min) / (scale->max - scale->min);
}

/* Uses the largest of up to five suffixes, each 1,000 times the one before. */
static formatted format_with_suffix(double value, const char *const suffixes[static 5]) {
    size_t i = 0;
    for (; fabs(value) >= 999.999 && i < 4 && suffixes[i + 1]; i++) {
        value /= 1000;
    }
    return format_text("%g%s", value, suffixes[i]);
}

static formatted format_tick(axis_unit unit, double value) {
    switch (unit) {
    case UNIT_COUNT:
        return fabs(value - round(value)) < 1e-6
                   ? format_with_suffix(value, (const char *[]){"", "k", "M", "G", "T"})
                   : (formatted){};
    case UNIT_BYTES:
        return format_with_suffix(value, (const char *[]){" B", " kB", " MB", " GB", " TB"});
    case UNIT_NANOSECONDS:
        return format_with_suffix(value, (const char *[5]){" ns", " µs", " ms", " s"});
    case UNIT_RATE:
        return value > 0 && value < 0.999e-6 ? format_text("%g", value)
                                             : format_text("%g%%", value * 100);
    default:
        return format_text("%g%s", value, unit == UNIT_RATIO ? "×" : "");
    }
}

static void add_linear_ticks(GArray *ticks, const axis_scale *scale, unsigned max_labels) {
    double min_step = (scale->max - scale->min) / max_labels;
    double decade = pow(10, floor(log10(min_step)));
    double step = 10 * decade;
    for (int multiple = 5; multiple > 0 && multiple * decade >= min_step; multiple /= 2) {
        step = multiple * decade;
    }
    for (long i = lround(ceil(scale->min / step)); (double)i * step <= scale->max; i++) {
        axis_tick tick = {(double)i * step, format_tick(scale->axis.unit, (double)i * step)};
        g_array_append_val(ticks, tick);
    }
}

/* Whether digit * 10^power has a label, given `density` labels per decade. */
static bool is_log_tick_labelled(int digit, int power, double density) {
    if (density >= 7) {
        return digit <= 3 || digit == 5 || digit == 7;
    }
    if (density >= 3) {
        return digit == 1 || digit == 2 || digit == 5;
    }
    if (density >= 2) {
        return digit == 1 || digit == 3;
    }
    return digit == 1 && power % (int)ceil(1 / density) == 0;
}

static void add_log_ticks(GArray *ticks, const axis_scale *scale, unsigned max_labels) {
    double density = max_labels / log10(scale->max / scale->min);
    for (int power = (int)floor(log10(scale->min)); pow(10, power) <= scale->max; power++) {
        for (int digit = 1; digit <= (density >= 1 ? 9 : 1); digit++) {
            axis_tick tick = {.value = digit * pow(10, power)};
            if (is_log_tick_labelled(digit, power, density)) {
                tick.label = format_tick(scale->axis.unit, tick.value);
            }
            if (tick.value >= scale->min && tick.value <= scale->max) {
                g_array_append_val(ticks, tick);
            }
        }
    }
}

GArray *scale_get_ticks(const axis_scale *scale, unsigned max_labels) {
    GArray *ticks = g_array_new(false, false, sizeof(axis_tick));
    bool logarithmic = scale->axis.log && scale->max / scale->min > 5;
    (logarithmic ? add_log_ticks : add_linear_ticks)(ticks, scale, MAX(max_labels, 3));
    return ticks;
}
