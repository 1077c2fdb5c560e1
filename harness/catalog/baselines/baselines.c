#include "harness/catalog/baselines/baselines.h"

#include "harness/catalog/baselines/variants.h"
#include "harness/catalog/catalog.h"
#include "harness/util/fatal.h"
#include "harness/util/format.h"

#include <math.h>

static const bl_variant *const baseline_variants[] = {
#if BLOOMLAB_HAS_BOOST
    &boost_classic_variant, &boost_blocked_variant, &boost_simd_variant, &boost_any_variant,
#endif
#if BLOOMLAB_HAS_LIBBLOOM
    &libbloom_variant,
#endif
    &floor_variant,
};

const bl_variant *get_baseline_variant(size_t index) {
    return index < G_N_ELEMENTS(baseline_variants) ? baseline_variants[index] : nullptr;
}

void require_all_baselines(void) {
    if (!BLOOMLAB_HAS_BOOST || !BLOOMLAB_HAS_LIBBLOOM) {
        fatal("this build lacks %s; in the source directory, scripts/peers fetches it and builds "
              "again",
              BLOOMLAB_HAS_BOOST ? "libbloom" : "Boost.Bloom");
    }
}

bool is_memory_baseline(const bl_variant *variant) {
    return variant == &floor_variant;
}

/* Appends the baseline if it can be planned. A positive k is added to its spec. */
static void add_baseline(GArray *list, const bl_info *subject, baseline_config baseline, double k) {
    if (!catalog_find(baseline.label)) {
        return;
    }
    bl_config config = {.capacity = MAX(subject->shape.capacity, baseline.config.capacity),
                        /* Rounded up, so that a baseline never has less memory. */
                        .bits = (subject->shape.bits + 31) / 32 * 32,
                        .seed = subject->shape.seed,
                        .isa = subject->isa};
    baseline.label = g_intern_string(baseline.label);
    baseline.config = catalog_make_config(
        k > 0 ? g_intern_string(spec_append_param(baseline.label, "k", k).text) : baseline.label,
        config);
    if (bl_plan(&baseline.config, &(bl_info){}) == BL_OK) {
        g_array_append_val(list, baseline);
    }
}

static void add_boost(GArray *list, const bl_info *subject, const char *label, double k) {
    baseline_config bulk = {.label = label, .takes_strings = true, .measures_fpr = true};
    baseline_config loop = {
        .label = intern_printf("%s%ccalls=loop", label, strchr(label, ':') ? ',' : ':'),
        .takes_strings = true};
    add_baseline(list, subject, bulk, k);
    add_baseline(list, subject, loop, k);
}

GArray *list_baselines(const bl_info *subject) {
    GArray *list = NEW_ARRAY(baseline_config);
    const char *name = subject->variant->name;
    double k = get_planned_param(subject, "k");
    if (g_str_equal(name, "classic")) {
        add_boost(list, subject, "boost-classic", k);
        if (libbloom_can_make(subject->shape.capacity, subject->shape.bits + 31)) {
            add_baseline(list, subject,
                         (baseline_config){.label = "libbloom", .measures_fpr = true}, 0);
        }
    } else if (g_str_equal(name, "blocked")) {
        bool is_narrow = get_planned_param(subject, "block_bits") == 64;
        add_boost(list, subject, is_narrow ? "boost-blocked:block_bits=64" : "boost-blocked", k);
    } else if (g_str_equal(name, "simd")) {
        double word_bits = get_planned_param(subject, "word_bits");
        add_boost(list, subject, intern_printf("boost-simd:k=%g,word_bits=%g", k, word_bits), 0);
    } else if (g_str_equal(name, "counting")) {
        /* With a bit for each bit of the 4-bit counters, four times the keys give the same fill. */
        baseline_config classic = {.label = "classic",
                                   .config.capacity = 4 * subject->shape.capacity};
        add_baseline(list, subject, classic, k);
    }
    if (subject->lines_present > 0 && subject->lines_present == subject->lines_absent) {
        const char *label = intern_printf("floor:lines=%.0f", floor(subject->lines_present));
        add_baseline(list, subject, (baseline_config){.label = label}, 0);
    }
    return list;
}
