/* Variant specs: "name" or "name:param=value,...". */
#pragma once

#include <bloomlab/variant.h>

typedef struct bl_spec {
    const bl_variant *variant;
    double params[BL_MAX_PARAMS];   /* NaN where the spec leaves the choice to the planner */
    bool is_default[BL_MAX_PARAMS]; /* the value is the fallback, and was not in the spec */
} bl_spec;

/* `text` may be NULL for the default. With `custom`, the spec is read against that variant alone.
 */
[[nodiscard]] bl_status bl_spec_parse(const char *text, const bl_variant *custom, bl_spec *out);

/* The text that bl_spec_parse reads back as these parameters. Leaves out those that are NaN. */
void bl_spec_write(const bl_variant *variant, const double *params, char text[BL_MAX_SPEC]);

size_t bl_count_params(const bl_variant *variant);
