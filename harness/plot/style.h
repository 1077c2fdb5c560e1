/* The colour and marker of a variant, the same in every figure. */
#pragma once

#include <glib.h>
#include <stdint.h>

typedef enum marker_shape : int {
    MARKER_CIRCLE,
    MARKER_SQUARE,
    MARKER_TRIANGLE,
    MARKER_DIAMOND,
    MARKER_WEDGE, /* a triangle that points down */
    MARKER_PENTAGON,
    MARKER_CROSS,
    MARKER_PLUS,
    MARKER_STAR,
    MARKER_END,
} marker_shape;

typedef enum line_dash : int { DASH_SOLID, DASH_DASHED, DASH_DOTTED, DASH_MIXED } line_dash;

typedef struct series_style {
    uint32_t colour; /* 0xRRGGBB */
    marker_shape marker;
    bool hollow;
    line_dash dash;
    bool is_emphasised; /* a plug-in: heavier than the others, and first in the legend */
} series_style;

constexpr uint32_t COLOUR_BLACK = 0x000000;
constexpr uint32_t COLOUR_GREY = 0x777777;
/* For bounds, ideals and other lines that are not measurements. */
constexpr series_style REFERENCE_LINE_STYLE = {.colour = COLOUR_GREY, .dash = DASH_DASHED};

/* Halfway to white. */
uint32_t lighten_colour(uint32_t colour);

/* A built-in variant's style follows from its index in the registry and its layout; parameters that
 * only tune it, such as classic's k, change nothing. Boost's layouts are hollow and dashed, and
 * plug-ins are black and emphasised. */
series_style get_variant_style(const char *label);

/* The style with the next marker, for an index from 1 to 2 * MARKER_END; then darker as well. */
series_style vary_style(series_style style, unsigned index);
/* Whether the markers look alike without their colours. */
bool have_same_shape(series_style a, series_style b);

/* A label's order in legends and tables: built-in variants, other names, then Boost's. */
int get_variant_rank(const char *label);
/* By rank, then by text. */
int compare_variant_labels(const char *a, const char *b);

/* A style map gives each label its variant's style, varied so that no two labels look alike. Use
 * one map for all figures of a page. */
static inline GHashTable *style_map_new(void) {
    return g_hash_table_new_full(nullptr, nullptr, nullptr, g_free);
}

series_style style_map_get(GHashTable *styles, const char *label);
