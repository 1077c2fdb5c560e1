#include "harness/util/spec.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The library allows blanks around names and values. */
static const char *skip_blanks(const char *text) {
    return text + strspn(text, " \t");
}

static bool starts_with_token(const char *text, const char *token) {
    size_t length = strlen(token);
    return strncmp(text, token, length) == 0 && strchr(":,=# \t", text[length]);
}

spec_text spec_get_name(const char *spec) {
    spec_text name;
    spec = skip_blanks(spec);
    snprintf(name.text, sizeof name.text, "%.*s", (int)strcspn(spec, ":# \t"), spec);
    return name;
}

bool spec_has_name(const char *spec, const char *name) {
    return strcmp(spec_get_name(spec).text, name) == 0;
}

double spec_get_value(const char *spec, const bl_param *param) {
    const char *item = strchr(spec, ':');
    while (item && !starts_with_token(skip_blanks(item + 1), param->name)) {
        item = strchr(item + 1, ',');
    }
    const char *equals = item ? strchr(item, '=') : nullptr;
    for (const bl_choice *choice = param->choices; equals && choice && choice->value > 0;
         choice++) {
        if (choice->name && starts_with_token(skip_blanks(equals + 1), choice->name)) {
            return choice->value;
        }
    }
    return equals ? strtod(equals + 1, nullptr) : NAN;
}

spec_text format_param_value(const bl_param *param, double value) {
    spec_text result;
    snprintf(result.text, sizeof result.text, "%.15g", value);
    for (const bl_choice *choice = param->choices; choice && choice->value > 0; choice++) {
        if (choice->value == value && choice->name) {
            snprintf(result.text, sizeof result.text, "%s", choice->name);
        }
    }
    return result;
}

static spec_text append_value(const char *spec, const bl_param *param, double value) {
    spec_text result;
    snprintf(result.text, sizeof result.text, "%.*s%c%.32s=%.64s", BL_MAX_SPEC, spec,
             strchr(spec, ':') ? ',' : ':', param->name, format_param_value(param, value).text);
    return result;
}

spec_text spec_append_param(const char *spec, const char *name, double value) {
    return append_value(spec, &(bl_param){.name = name}, value);
}

size_t count_params(const bl_variant *variant) {
    size_t count = 0;
    while (count < BL_MAX_PARAMS && variant->params[count].name) {
        count++;
    }
    return count;
}

const bl_param *find_param(const bl_variant *variant, const char *name) {
    for (size_t i = 0; i < count_params(variant); i++) {
        if (strcmp(variant->params[i].name, name) == 0) {
            return &variant->params[i];
        }
    }
    return nullptr;
}

double get_planned_param(const bl_info *info, const char *name) {
    const bl_param *param = find_param(info->variant, name);
    return param ? fmax(info->shape.params[param - info->variant->params], 0) : 0;
}

bool spec_get_layout(const bl_variant *variant, const char *spec, size_t index, bool exhaustive,
                     spec_text *out) {
    snprintf(out->text, sizeof out->text, "%s", spec);
    for (size_t i = 0; i < count_params(variant); i++) {
        const bl_param *param = &variant->params[i];
        size_t choice_count = 0;
        for (const bl_choice *choice = param->choices; choice && choice->value > 0; choice++) {
            choice_count += exhaustive || !(param->quiet || choice->on_request);
        }
        if (choice_count == 0 || !isnan(spec_get_value(spec, param))) {
            continue;
        }
        size_t ordinal = 0;
        for (const bl_choice *choice = param->choices; choice->value > 0; choice++) {
            if ((exhaustive || !choice->on_request) && ordinal++ == index % choice_count) {
                *out = append_value(out->text, param, choice->value);
            }
        }
        index /= choice_count;
    }
    return index == 0;
}

bool spec_has_open_range(const char *spec, const bl_param *param) {
    return !param->choices && isnan(spec_get_value(spec, param));
}
