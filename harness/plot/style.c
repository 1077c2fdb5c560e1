#include "harness/plot/style.h"

#include "harness/util/containers.h"
#include "harness/util/spec.h"

#include <math.h>

/* By index in the registry. The colours are Okabe and Ito's and Paul Tol's, which colour-blind
 * readers can distinguish. Entries with the same marker differ in hue, lightness and fill. */
static const series_style builtin_styles[] = {
    {.colour = 0x0072B2, .marker = MARKER_CIRCLE},
    {.colour = 0xE69F00, .marker = MARKER_SQUARE},
    {.colour = 0x009E73, .marker = MARKER_TRIANGLE},
    {.colour = 0x56B4E9, .marker = MARKER_PENTAGON, .hollow = true, .dash = DASH_DASHED},
    {.colour = 0xD55E00, .marker = MARKER_DIAMOND},
    {.colour = 0xCC79A7, .marker = MARKER_WEDGE},
    {.colour = 0x332288, .marker = MARKER_PENTAGON},
    {.colour = 0x882255, .marker = MARKER_CIRCLE, .hollow = true, .dash = DASH_MIXED},
    {.colour = 0x999933, .marker = MARKER_TRIANGLE, .hollow = true, .dash = DASH_DASHED},
    {.colour = 0xEE3377, .marker = MARKER_PLUS, .dash = DASH_DOTTED},
    {.colour = 0x117733, .marker = MARKER_SQUARE, .hollow = true, .dash = DASH_MIXED},
    {.colour = 0x7744DD, .marker = MARKER_WEDGE, .hollow = true, .dash = DASH_DASHED},
};

static const struct {
    const char *name;
    series_style style;
} baseline_styles[] = {
    {"exact", {.colour = 0x999999, .marker = MARKER_CROSS}},
    {"libbloom", {.colour = 0x555555, .marker = MARKER_STAR, .dash = DASH_MIXED}},
    {"floor", {.colour = COLOUR_GREY, .marker = MARKER_PLUS, .dash = DASH_DOTTED}},
};

static const char boost_prefix[] = "boost-";

/* The registry's count if the label names no built-in variant, nor Boost's counterpart of one. */
static size_t find_registry_index(const char *label) {
    label += g_str_has_prefix(label, boost_prefix) ? strlen(boost_prefix) : 0;
    size_t index = 0;
    while (bl_builtin_variant(index) && !spec_has_name(label, bl_builtin_variant(index)->name)) {
        index++;
    }
    return index;
}

int get_variant_rank(const char *label) {
    return (int)find_registry_index(label) + (g_str_has_prefix(label, boost_prefix) ? 1000 : 0);
}

int compare_variant_labels(const char *a, const char *b) {
    int by_rank = get_variant_rank(a) - get_variant_rank(b);
    return by_rank ? by_rank : strverscmp(a, b);
}

static uint32_t darken_colour(uint32_t colour) {
    return (colour >> 1U) & 0x7F7F7FU;
}

uint32_t lighten_colour(uint32_t colour) {
    return darken_colour(colour) + 0x808080;
}

/* Layouts of one variant differ in lightness, which every kind of colour blindness preserves:
 * darker where the label changes the last parameter that is a choice or a flag, and lighter for an
 * earlier one. */
static uint32_t shade_by_layout(uint32_t colour, const bl_variant *variant, const char *label) {
    bool is_last = true;
    for (size_t i = count_params(variant); i-- > 0;) {
        const bl_param *param = &variant->params[i];
        double value = spec_get_value(label, param);
        bool is_layout = param->choices || param->max == 1;
        double first = param->choices ? param->choices[0].value : 0;
        if (is_layout && !isnan(value) &&
            value != (param->fallback != 0 ? param->fallback : first)) {
            return is_last ? darken_colour(colour) : lighten_colour(colour);
        }
        is_last &= !is_layout;
    }
    return colour;
}

series_style get_variant_style(const char *label) {
    size_t index = find_registry_index(label);
    if (bl_builtin_variant(index)) {
        series_style style = builtin_styles[index % G_N_ELEMENTS(builtin_styles)];
        uint32_t shade = shade_by_layout(style.colour, bl_builtin_variant(index), label);
        if (shade != style.colour) {
            style = (series_style){.colour = shade,
                                   .marker = style.marker,
                                   .hollow = !style.hollow,
                                   .dash = DASH_MIXED};
        }
        if (g_str_has_prefix(label, boost_prefix)) {
            style.hollow = true;
            style.dash = DASH_DASHED;
        }
        return style;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(baseline_styles); i++) {
        if (spec_has_name(label, baseline_styles[i].name)) {
            return baseline_styles[i].style;
        }
    }
    if (g_str_has_prefix(label, boost_prefix)) {
        return (series_style){
            .colour = 0x555555, .marker = MARKER_DIAMOND, .hollow = true, .dash = DASH_DASHED};
    }
    return (series_style){.colour = COLOUR_BLACK, .marker = MARKER_STAR, .is_emphasised = true};
}

series_style vary_style(series_style style, unsigned index) {
    style.marker = (marker_shape)((style.marker + index) % MARKER_END);
    style.dash = (line_dash)((style.dash + index) % (DASH_MIXED + 1));
    style.hollow ^= index / MARKER_END % 2;
    for (unsigned shade = 0; shade < index / MARKER_END / 2; shade++) {
        style.colour = darken_colour(style.colour);
    }
    return style;
}

bool have_same_shape(series_style a, series_style b) {
    return a.marker == b.marker && (a.hollow == b.hollow || a.marker >= MARKER_CROSS);
}

static gboolean has_same_marker(void *, void *style, void *other_style) {
    const series_style *a = style;
    const series_style *b = other_style;
    return a->colour == b->colour && have_same_shape(*a, *b);
}

series_style style_map_get(GHashTable *styles, const char *label) {
    constexpr unsigned variation_count = MARKER_END * 6;
    label = g_intern_string(label);
    if (!g_hash_table_contains(styles, label)) {
        series_style style = get_variant_style(label);
        for (unsigned i = 1;
             i < variation_count && g_hash_table_find(styles, has_same_marker, &style); i++) {
            style = vary_style(get_variant_style(label), i);
        }
        g_hash_table_insert(styles, (void *)label, g_memdup2(&style, sizeof style));
    }
    return *(series_style *)g_hash_table_lookup(styles, label);
}
