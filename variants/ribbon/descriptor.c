/* The ribbon filter's size and model. */
#include "variants/ribbon/layout.h"

#include <math.h>
#include <stdlib.h>

uint64_t bl_ribbon_make_layout(const bl_shape *shape, layout *out) {
    const uint64_t scaled_bits = (uint64_t)llround(shape->params[PARAM_FP_BITS] * FRACTION_SCALE);
    *out =
        (layout){.columns = scaled_bits / FRACTION_SCALE, .fraction = scaled_bits % FRACTION_SCALE};
    layer last = out->first_layer = make_layer(out, shape->capacity, 0, 0);
    while (!is_last_layer(&last)) {
        last = get_next_layer(out, &last);
    }
    out->thresholds_offset = 8 * get_group_word(out, &last, get_group_count(&last));
    /* A batch reads up to seven words past a group, and the trailer is the last of these. */
    constexpr uint64_t min_tail_words = 8;
    const uint64_t tail_words = ((last.first_bucket + 31) / 32) + 1;
    return out->thresholds_offset +
           (8 * (tail_words > min_tail_words ? tail_words : min_tail_words));
}

/* Every layer has about the same fraction of narrow groups, so its weight hardly matters. */
static double get_fpr(const bl_shape *shape, uint64_t keys) {
    layout table;
    if (keys > shape->capacity || 8 * bl_ribbon_make_layout(shape, &table) != shape->bits) {
        return NAN;
    }
    double starts = 0;
    double narrow_starts = 0;
    for (layer each = table.first_layer;; each = get_next_layer(&table, &each)) {
        starts += (double)each.starts;
        narrow_starts += fmin((double)each.starts, (double)(each.narrow_groups * GROUP_SLOTS));
        if (is_last_layer(&each)) {
            return ldexp((1 + (narrow_starts / starts)) / 2, -(int)table.columns);
        }
    }
}

static void set_fp_bits(bl_shape *shape, double fp_bits) {
    layout table;
    shape->params[PARAM_FP_BITS] = fp_bits;
    shape->bits = 8 * bl_ribbon_make_layout(shape, &table);
}

/* No capacity has a higher FPR than this, so a planned spec meets its target for any number of
 * keys. */
static double get_max_fpr(double fp_bits) {
    return ldexp(1 - ((fp_bits - floor(fp_bits)) / 2), -(int)fp_bits);
}

/* The fewest bits for a slot that meet the FPR, or the most that fit the size, to a thousandth. */
static double search_fp_bits(bl_shape shape) {
    constexpr int scale = 1000;
    const uint64_t max_bits = shape.bits;
    int sufficient = shape.fpr > 0 ? 32 * scale : scale;
    int insufficient = shape.fpr > 0 ? scale - 1 : (32 * scale) + 1;
    while (abs(sufficient - insufficient) > 1) {
        const int middle = (sufficient + insufficient) / 2;
        set_fp_bits(&shape, (double)middle / scale);
        const bool suffices = shape.fpr > 0 ? get_max_fpr((double)middle / scale) <= shape.fpr
                                            : shape.bits <= max_bits;
        *(suffices ? &sufficient : &insufficient) = middle;
    }
    return (double)sufficient / scale;
}

static bl_status choose_size(bl_shape *shape) {
    const uint64_t max_bits = shape->bits;
    const double fp_bits = shape->params[PARAM_FP_BITS];
    set_fp_bits(shape, isnan(fp_bits) ? search_fp_bits(*shape) : fp_bits);
    const bool suffices =
        shape->fpr > 0 ? get_fpr(shape, 0) <= shape->fpr : shape->bits <= max_bits;
    return suffices ? BL_OK : BL_IMPOSSIBLE;
}

static double get_lines(const bl_shape *shape, bool) {
    return 1 + (((2 * shape->params[PARAM_FP_BITS]) - 1) / 8);
}

static void get_health(const void *self, bl_health_report *report) {
    const bl_table *table = self;
    report->estimated_keys = (double)bl_get_built_keys(table);
    report->fill = fmin(1, report->estimated_keys * table->shape.params[PARAM_FP_BITS] /
                               (8 * (double)get_layout(table)->thresholds_offset));
    report->fpr = get_fpr(&table->shape, 0);
}

BL_DECLARE_ATTACH(bl_ribbon_attach);
const bl_builtin bl_builtin_ribbon = {
    .variant =
        {
            .abi_version = BL_ABI_VERSION,
            .name = "ribbon",
            .summary = "Bumped ribbon filter: the smallest, but built once from all of its keys",
            .formula =
                "2^-r * (1 - f / 2), where fp_bits is the whole number r plus the fraction f",
            .params = {{.name = "fp_bits",
                        .summary = "bits in a fingerprint, on average",
                        .min = 1,
                        .max = 32,
                        .fractional = true}},
            .model = get_fpr,
            .size = choose_size,
            .lines = get_lines,
            .health = get_health,
        },
    .attach = BL_PER_ISA(bl_ribbon_attach),
};
