#include "core/shaping.h"

#include "core/registry.h"
#include "variants/kernel/error.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* So little memory matters less than a predictable layout. */
constexpr uint64_t SMALL_TABLE_BITS = 8192;

double bl_get_collision_fpr(const bl_variant *variant, uint64_t keys) {
    return bl_find_builtin(variant) != nullptr ? ldexp((double)keys, -64) : 0;
}

static bl_status explain_failure(bl_status status, const bl_sizing *request) {
    char spec[BL_MAX_SPEC];
    bl_spec_write(request->spec.variant, request->spec.params, spec);
    if (status == BL_INVALID) {
        return bl_fail(status, "%s: the variant has no layout with these parameters (%s)", spec,
                       request->spec.variant->summary ? request->spec.variant->summary : "");
    }
    if (request->fpr > 0) {
        return bl_fail(status, "%s cannot hold %" PRIu64 " keys at an FPR of %g, at any size", spec,
                       request->capacity, request->fpr);
    }
    bl_sizing any_fpr = *request;
    bl_shape smallest;
    any_fpr.fpr = 1;
    any_fpr.bits = 0;
    if (bl_size(&any_fpr, &smallest) != BL_OK || smallest.bits <= request->bits) {
        return bl_fail(status, "%s cannot address a table of %" PRIu64 " bits", spec,
                       request->bits);
    }
    return bl_fail(status,
                   "%s needs at least %" PRIu64 " bytes for %" PRIu64
                   " keys (%.3g bits per key), and was given %" PRIu64,
                   spec, (smallest.bits + 7) / 8, request->capacity,
                   (double)smallest.bits / (double)request->capacity, request->bits / 8);
}

/* The model gives the mean over all sets of keys. One small table can be far from that mean. */
static bool may_overshoot(const bl_variant *variant, const bl_shape *shape, double target_fpr) {
    constexpr double max_probability = 1e-4;
    const bl_builtin *builtin = bl_find_builtin(variant);
    const double max_fpr = BL_MAX_FPR_RATIO * target_fpr;
    return builtin != nullptr && builtin->get_overshoot_probability != nullptr && max_fpr < 1 &&
           builtin->get_overshoot_probability(shape, max_fpr) > max_probability;
}

double bl_get_guaranteed_fpr(const bl_variant *variant, const bl_shape *shape) {
    const bl_info plan = {.variant = variant, .shape = *shape};
    double fpr = bl_model_fpr(&plan, bl_get_peak_keys(variant, shape));
    while (may_overshoot(variant, shape, fpr)) {
        fpr *= 1.1;
    }
    return fpr;
}

/* Enlarges the table to the fewest grains that are unlikely to overshoot. */
static void add_margin(const bl_variant *variant, bl_shape *shape) {
    const uint64_t grain = bl_get_grain_bits(variant, shape);
    uint64_t step = grain;
    for (; may_overshoot(variant, shape, shape->fpr); step *= 2) {
        shape->bits += step;
    }
    for (step /= 4; step >= grain; step /= 2) {
        shape->bits -= step;
        shape->bits += may_overshoot(variant, shape, shape->fpr) ? step : 0;
    }
}

/* Sizes with the default parameters, and then with those open that may switch. */
static bl_status size_with_switch(bl_sizing request, bl_shape *shape) {
    constexpr double min_saving = 0.1;
    const bl_status status = bl_size(&request, shape);
    bool any_open = false;
    for (size_t i = 0; i < BL_MAX_PARAMS; i++) {
        if (request.spec.is_default[i] && request.spec.variant->params[i].may_switch) {
            request.spec.params[i] = NAN;
            any_open = true;
        }
    }
    if (any_open && status == BL_OK) {
        const uint64_t saving = (uint64_t)fmax(SMALL_TABLE_BITS, min_saving * (double)shape->bits);
        request.bits = shape->bits > saving ? shape->bits - saving : 1;
    }
    bl_shape other;
    if (!any_open || bl_size(&request, &other) != BL_OK) {
        return status;
    }
    *shape = other;
    return BL_OK;
}

bl_status bl_find_shape_for_fpr(bl_sizing request, bl_shape *shape) {
    const bl_variant *variant = request.spec.variant;
    const double target = request.fpr;
    const double collision_fpr = bl_get_collision_fpr(variant, request.capacity);
    if (target <= collision_fpr) {
        return bl_fail(
            BL_IMPOSSIBLE,
            "an FPR of %g is below the floor of %.2g that a 64-bit hash sets for %" PRIu64 " keys",
            target, collision_fpr, request.capacity);
    }
    /* A variant that grows keeps its own reserve for collisions. */
    if (!variant->grows) {
        request.fpr = (target - collision_fpr) / (1 - collision_fpr);
    }
    const bl_status status = size_with_switch(request, shape);
    request.fpr = shape->fpr = target;
    if (status != BL_OK) {
        return explain_failure(status, &request);
    }
    add_margin(variant, shape);
    return BL_OK;
}

bl_status bl_shape_for_bits(bl_sizing request, bl_shape *shape) {
    const bl_status status = bl_size(&request, shape);
    return status == BL_OK ? BL_OK : explain_failure(status, &request);
}

/* As bl_size, but rounds up to whole grains where rounding down would lose over 1% of the bits. */
static bl_status size_rounding_up(bl_sizing request, bl_shape *shape) {
    const bl_variant *variant = request.spec.variant;
    if (bl_size(&request, shape) != BL_OK) {
        /* A few keys can come to less than one block: take the smallest table. */
        const bl_sizing any_fpr = {request.spec, request.capacity, .fpr = 1,
                                   .bits = SMALL_TABLE_BITS};
        request.bits = bl_size(&any_fpr, shape) == BL_OK ? shape->bits : request.bits;
        return bl_shape_for_bits(request, shape);
    }
    const uint64_t grain = bl_get_grain_bits(variant, shape);
    const uint64_t usable_bits = (request.bits - variant->extra_bits) / grain * grain;
    if ((double)usable_bits >= 0.99 * (double)request.bits) {
        return BL_OK;
    }
    /* With the same layout, or the larger size could be rounded down again. */
    for (size_t i = 0; i < BL_MAX_PARAMS; i++) {
        if (variant->params[i].choices != nullptr) {
            request.spec.params[i] = shape->params[i];
        }
    }
    request.bits = variant->extra_bits + ((request.bits + grain - 1) / grain * grain);
    return bl_shape_for_bits(request, shape);
}

static double get_target_fpr(const bl_variant *variant, const bl_shape *shape) {
    return shape->fpr > 0 ? shape->fpr : bl_get_guaranteed_fpr(variant, shape);
}

bl_status bl_shape_for_bits_per_key(bl_sizing request, double bits_per_key, bl_shape *shape) {
    constexpr uint64_t large_capacity = 1'000'000;
    const bl_variant *variant = request.spec.variant;
    const bl_status status = size_rounding_up(request, shape);
    if (request.bits > 4 * SMALL_TABLE_BITS ||
        (variant->holds == nullptr && variant->size == nullptr)) {
        return status;
    }
    /* A variant's minimum size can take most of a small table. Where that costs more than one bit
     * of each fingerprint, the table gets the FPR of a large one instead. */
    const bl_sizing large = {request.spec, large_capacity,
                             .bits = (uint64_t)(bits_per_key * large_capacity)};
    bl_shape large_shape;
    if (bl_size(&large, &large_shape) != BL_OK) {
        return status;
    }
    request.fpr = get_target_fpr(variant, &large_shape);
    request.bits = 0;
    if (status == BL_OK && get_target_fpr(variant, shape) <= 2.01 * request.fpr) {
        return BL_OK;
    }
    return bl_find_shape_for_fpr(request, shape);
}

static void pin_params(bl_spec *spec, const bl_shape *shape) {
    *spec = (bl_spec){.variant = spec->variant};
    memcpy(spec->params, shape->params, sizeof shape->params);
}

static bool size_for_keys(bl_sizing request, uint64_t keys, bl_shape *shape) {
    request.capacity = keys;
    request.bits = 0;
    return bl_find_shape_for_fpr(request, shape) == BL_OK;
}

/* An exponential search from the guess, and then a bisection. 0 if no key fits. */
static uint64_t search_max_keys(bl_sizing request, uint64_t guess, bl_shape *shape) {
    uint64_t fits = 0;
    uint64_t too_many = BL_MAX_CAPACITY + 1;
    for (uint64_t stride = 1; too_many - fits > 1;
         stride = stride < too_many ? stride * 4 : stride) {
        if (guess <= fits || guess >= too_many) {
            guess = fits + ((too_many - fits) / 2);
        }
        bl_shape candidate = {};
        if (size_for_keys(request, guess, &candidate) && candidate.bits <= request.bits) {
            *shape = candidate;
            fits = guess;
            guess += stride;
        } else {
            too_many = guess;
            guess = guess > stride ? guess - stride : 0;
        }
    }
    return fits;
}

bl_status bl_shape_for_max_keys(bl_sizing request, bl_shape *shape) {
    /* Trying all parameters is the slow part. So first come close, since bits are nearly in
     * proportion to keys, and search with the parameters found there. */
    const double bits = (double)request.bits;
    /* At twice as many keys, hash collisions alone would exceed the FPR. */
    const double max_keys = fmin(ldexp(request.fpr, 63) + 1, (double)BL_MAX_CAPACITY);
    uint64_t guess = (uint64_t)fmin((bits / 64) + 1, max_keys);
    bl_sizing pinned = request;
    for (int i = 0; i < 2 && size_for_keys(request, guess, shape); i++) {
        pin_params(&pinned.spec, shape);
        guess = (uint64_t)fmin(((double)guess * bits / (double)shape->bits) + 1, max_keys);
    }
    guess = search_max_keys(pinned, guess, shape);
    /* Near that limit, other parameters take many more keys. */
    while ((double)guess >= max_keys && guess < BL_MAX_CAPACITY &&
           size_for_keys(request, guess + 1, shape) && shape->bits <= request.bits) {
        pin_params(&pinned.spec, shape);
        guess = search_max_keys(pinned, guess + 1, shape);
    }
    if (search_max_keys(request, guess > 0 ? guess : 1, shape) == 0) {
        return bl_fail(BL_IMPOSSIBLE, "%s cannot hold a key at an FPR of %g in %" PRIu64 " bits",
                       request.spec.variant->name, request.fpr, request.bits);
    }
    return BL_OK;
}
