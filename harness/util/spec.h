/* Reads, extends and enumerates specs such as "classic:k=7". Needs only libc. */
#pragma once

#include <bloomlab/variant.h>

/* Returned by value. Truncated text is still too long for the library, which rejects it. */
typedef struct spec_text {
    char text[2 * BL_MAX_SPEC];
} spec_text;

/* The variant's name. Any text after it, such as the "#2" of a label, is ignored. */
spec_text spec_get_name(const char *spec);
bool spec_has_name(const char *spec, const char *name);

/* The value that the spec gives the parameter, or NaN. */
double spec_get_value(const char *spec, const bl_param *param);

/* The name of that choice, or the number. */
spec_text format_param_value(const bl_param *param, double value);
spec_text spec_append_param(const char *spec, const char *name, double value);

size_t count_params(const bl_variant *variant);
/* The variant's parameter of that name, or null. */
const bl_param *find_param(const bl_variant *variant, const char *name);
/* Its planned value, or 0. */
double get_planned_param(const bl_info *info, const char *name);

/* A layout is a spec with a value for each parameter that has a list of choices. This gives the
 * index-th layout that `spec` allows, or false past the last. `quiet` parameters keep their
 * default, and `on_request` choices are left out, unless `exhaustive` is set. The planner may
 * reject a layout. */
bool spec_get_layout(const bl_variant *variant, const char *spec, size_t index, bool exhaustive,
                     spec_text *out);

/* Whether the parameter takes a range of values and the spec gives it none. */
bool spec_has_open_range(const char *spec, const bl_param *param);
