
/* What a user pastes: code, commands and option values. */
#include "harness/advise/output.h"

#include <inttypes.h>

formatted format_as_argument(formatted value) {
    formatted result = {};
    char *out = result.text;
    for (const char *in = value.text; *in; in++) {
        if (*in != ' ' && *in != ',') {
            *out++ = *in;
        }
    }
    return result;
}

formatted format_byte_limit(double bytes) {
    double unit = 1;
    while (bytes >= 1000 * unit && unit < 0x1p40) {
        unit *= 1024;
    }
    return format_as_argument(format_bytes(round_up(bytes / unit) * unit));
}

formatted format_fpr_limit(double fpr) {
    return format_rate(round_up(fpr * (1 + 1e-8)));
}

const candidate *get_recipe_candidate(const advice *self) {
    FOR_EACH(const candidate, item, self->ranking) {
        if (!item->entry || item->entry->origin != ORIGIN_EXACT) {
            return item->entry ? item : nullptr;
        }
    }
    return nullptr;
}

/* A static filter is sized by the keys that it is given, so its recipe has no capacity. */
static formatted format_capacity(const candidate *filter, const char *prefix) {
    uint64_t capacity = candidate_get_config(filter, filter->keys).capacity;
    return filter->can_add ? format_text("%s%" PRIu64, prefix, capacity) : (formatted){};
}

const char *format_c_config(const candidate *filter) {
    return intern_printf("bl_config config = {.variant = \"%s\"%s, .fpr = %.15g%s};", filter->spec,
                         format_capacity(filter, ", .capacity = ").text, filter->target,
                         filter->entry->origin == ORIGIN_PLUGIN ? ", .custom = &bloomlab_plugin"
                                                                : "");
}

const char *format_c_call(const candidate *filter, const scenario *needs) {
    static const char *const suffixes[] = {
        [BL_KEY_U64] = "_u64", [BL_KEY_BYTES] = "", [BL_KEY_HASH] = "_hash"};
    return filter->can_add
               ? "bl_status status = bl_create(&config, &filter);"
               : intern_printf("bl_status status = bl_build%s(&config, keys, count, &filter);",
                               suffixes[key_kinds[needs->key_kind].type]);
}

const char *format_build_command(const candidate *filter, const scenario *needs) {
    if (filter->entry->origin != ORIGIN_BUILTIN) {
        return nullptr;
    }
    const char *path =
        needs->whole_set && !g_str_equal(needs->sample_path, "-") ? needs->sample_path : "keys.txt";
    path = intern_printf("%s%s", path[0] == '-' ? "./" : "", path);
    g_autofree char *quoted = g_shell_quote(path);
    bool is_plain = g_regex_match_simple("\\A[A-Za-z0-9_./-]+\\z", path, G_REGEX_RAW, 0);
    g_autofree char *key_options = key_format_to_options(&needs->sample_format);
    return intern_printf("bloomlab build -o keys.bloom --variant %s%s --fpr %.15g%s %s",
                         filter->spec, format_capacity(filter, " -n ").text, filter->target,
                         key_options, is_plain ? path : quoted);
}
