/* A range in a spec or label: "cuckoo:fp_bits=8..16", or with a step, "ribbon:fp_bits=6..8/0.5". */
#pragma once

#include <glib.h>

static inline bool has_range(const char *label) {
    return strstr(label, "..") != nullptr;
}

/* An array of double. Without a step, a parameter that has a list of choices takes those within the
 * range. A label without a range gives the one value 0. An invalid range is fatal. */
GArray *list_range_values(const char *label);

/* The name of the parameter that has the range; interned. */
const char *get_range_name(const char *label);

/* The label with `value` in place of its range, if it has one; interned. */
const char *substitute_range(const char *label, double value);
