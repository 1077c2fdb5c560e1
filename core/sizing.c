#include "core/sizing.h"

#include "core/registry.h"
#include "variants/kernel/error.h"

#include <math.h>
#include <string.h>

typedef struct {
    const bl_sizing *request;
    const bl_variant *variant;
    bool any_valid;
    bool found;
    bl_shape best;
    double best_fpr;
    double max_size_ratio; /* the fraction of its bits within which a candidate must beat `best` */
} search_state;

uint64_t bl_get_grain_bits(const bl_variant *variant, const bl_shape *shape) {
    return variant->grain_bits != nullptr ? variant->grain_bits(shape) : 1;
}

uint64_t bl_get_peak_keys(const bl_variant *variant, const bl_shape *shape) {
    const bl_builtin *builtin = bl_find_builtin(variant);
    return builtin != nullptr && builtin->get_peak_keys != nullptr ? builtin->get_peak_keys(shape)
                                                                   : shape->capacity;
}

bool bl_is_whole_table(const bl_variant *variant, const bl_shape *shape) {
    const uint64_t grain = bl_get_grain_bits(variant, shape);
    return grain != 0 && shape->bits > variant->extra_bits && shape->bits <= BL_MAX_BITS &&
           (shape->bits - variant->extra_bits) % grain == 0;
}

static uint64_t count_grains(const bl_variant *variant, const bl_shape *shape, uint64_t bits) {
    return bits > variant->extra_bits
               ? (bits - variant->extra_bits) / bl_get_grain_bits(variant, shape)
               : 0;
}

/* Resizes the shape, and gives its rate at capacity: infinite if it cannot hold the keys. */
static double resize_and_get_fpr(const bl_variant *variant, bl_shape *shape, uint64_t grains) {
    shape->bits = variant->extra_bits + (grains * bl_get_grain_bits(variant, shape));
    if (grains == 0 || (variant->holds != nullptr && !variant->holds(shape))) {
        return INFINITY;
    }
    const double rate = variant->model(shape, bl_get_peak_keys(variant, shape));
    return isnan(rate) ? INFINITY : rate;
}

/* The logarithm of the rate where that is small, and without its ceiling near 1. */
static double linearize_fpr(double rate) {
    return log(-log1p(-rate));
}

/* Shrinks the shape to the fewest grains that meet `target`, given that `enough` do. The rate is
 * nearly a power of the size, so a few secant steps on their logarithms replace dozens of halvings.
 * Where a step leaves the bracket, as at the edge of what a table holds, it is halved. */
static void shrink_to_target(const bl_variant *variant, bl_shape *shape, uint64_t enough,
                             double target) {
    constexpr int max_secant_steps = 12;
    /* Between closer sizes, the model's rounding would hide the slope. */
    constexpr double min_stride = 1e-7;
    uint64_t too_few = 0;
    double size = (double)enough;
    const double goal = linearize_fpr(target);
    double level = linearize_fpr(resize_and_get_fpr(variant, shape, enough));
    double slope = fmin(goal, -1);
    for (int step = 0; enough - too_few > 1; step++) {
        const double guess = ceil(size * exp((goal - level) / slope));
        uint64_t next = too_few + ((enough - too_few) / 2);
        if (step < max_secant_steps && guess >= (double)too_few && guess <= (double)enough) {
            next = (uint64_t)guess;
            next += (uint64_t)(next == too_few) - (uint64_t)(next == enough);
        }
        const double rate = resize_and_get_fpr(variant, shape, next);
        *(rate <= target ? &enough : &too_few) = next;
        const double stride = log((double)next / size);
        slope = fabs(stride) > min_stride ? (linearize_fpr(rate) - level) / stride : slope;
        size = (double)next;
        level = linearize_fpr(rate);
    }
    shape->bits = variant->extra_bits + (enough * bl_get_grain_bits(variant, shape));
}

/* Some number of grains that meets the target, or 0. Doubles from the information bound. */
static uint64_t find_sufficient_grains(const bl_variant *variant, bl_shape *shape, double target) {
    const uint64_t max_grains = count_grains(variant, shape, BL_MAX_BITS);
    const double bound = (double)shape->capacity * fmax(1, -log2(target));
    uint64_t grains = count_grains(variant, shape, (uint64_t)fmin(bound, (double)BL_MAX_BITS)) + 1;
    for (; grains <= max_grains; grains *= 2) {
        if (resize_and_get_fpr(variant, shape, grains) <= target) {
            return grains;
        }
    }
    return 0;
}

static void set_best(search_state *state, const bl_shape *shape, double rate) {
    state->max_size_ratio = state->found ? 1 : 1 - state->variant->switch_saving;
    state->found = true;
    state->best = *shape;
    state->best_fpr = rate;
}

/* These two return how a candidate's rate compares with the best one's, at the best one's size. */
static double evaluate_for_fpr(search_state *state, bl_shape shape) {
    const bl_variant *variant = state->variant;
    const double target = state->request->fpr;
    uint64_t grains = 0;
    if (state->found || state->request->bits > 0) {
        uint64_t max_bits = state->request->bits;
        if (state->found) {
            max_bits = state->max_size_ratio < 1
                           ? (uint64_t)((double)state->best.bits * state->max_size_ratio)
                           : state->best.bits - 1;
        }
        grains = count_grains(variant, &shape, max_bits);
        const double rate = resize_and_get_fpr(variant, &shape, grains);
        if (rate > target) {
            /* As odds, which unlike rates can be far above a target near 1. */
            return rate < 1 ? rate / (1 - rate) * (1 - target) / target : INFINITY;
        }
    } else {
        grains = find_sufficient_grains(variant, &shape, target);
        if (grains == 0) {
            return 1;
        }
    }
    shrink_to_target(variant, &shape, grains, target);
    set_best(state, &shape, target);
    return 1;
}

static double evaluate_for_bits(search_state *state, bl_shape shape) {
    const bl_variant *variant = state->variant;
    const uint64_t bits = state->request->bits;
    const uint64_t grains = count_grains(variant, &shape, bits);
    if (state->found && state->max_size_ratio < 1) {
        const uint64_t reduced_bits = (uint64_t)((double)bits * state->max_size_ratio);
        if (resize_and_get_fpr(variant, &shape, count_grains(variant, &shape, reduced_bits)) >=
            state->best_fpr) {
            return 1;
        }
    }
    const double rate = resize_and_get_fpr(variant, &shape, grains);
    if (rate < (state->found ? state->best_fpr : INFINITY)) {
        set_best(state, &shape, rate);
    }
    return state->found && rate > state->best_fpr ? rate / state->best_fpr : 1;
}

/* Tries each value of the open parameters from `index` on. Returns the least of the comparisons. */
// NOLINTNEXTLINE(misc-no-recursion): at most BL_MAX_PARAMS deep
static double search_params(search_state *state, bl_shape shape, size_t index) {
    while (index < BL_MAX_PARAMS && !isnan(shape.params[index])) {
        index++;
    }
    if (index == BL_MAX_PARAMS) {
        if (bl_get_grain_bits(state->variant, &shape) == 0) {
            return 1;
        }
        state->any_valid = true;
        return state->request->fpr > 0 ? evaluate_for_fpr(state, shape)
                                       : evaluate_for_bits(state, shape);
    }
    const bl_param *param = &state->variant->params[index];
    double min_ratio = INFINITY;
    if (param->choices != nullptr) {
        for (const bl_choice *choice = param->choices; choice->value > 0; choice++) {
            shape.params[index] = choice->value;
            if (!choice->on_request) {
                min_ratio = fmin(min_ratio, search_params(state, shape, index + 1));
            }
        }
        return min_ratio;
    }
    /* Over a range the rate falls and then rises, so stop once it is well past the best. */
    constexpr double max_ratio = 2;
    double previous = INFINITY;
    for (int64_t step = 0; step <= (int64_t)(param->max - param->min); step++) {
        shape.params[index] = param->min + (double)step;
        const double ratio = search_params(state, shape, index + 1);
        min_ratio = fmin(min_ratio, ratio);
        if (state->found && ratio > max_ratio && ratio >= previous) {
            break;
        }
        previous = ratio;
    }
    return min_ratio;
}

bl_status bl_size(const bl_sizing *request, bl_shape *shape) {
    const bl_variant *variant = request->spec.variant;
    search_state state = {.request = request, .variant = variant};
    bl_shape open = {.capacity = request->capacity};
    memcpy(open.params, request->spec.params, sizeof open.params);
    if (variant->size != nullptr) {
        *shape = open;
        shape->fpr = request->fpr;
        shape->bits = request->fpr > 0 ? 0 : request->bits;
        BL_TRY(variant->size(shape));
        return request->bits == 0 || shape->bits <= request->bits || request->fpr == 0
                   ? BL_OK
                   : BL_IMPOSSIBLE;
    }
    search_params(&state, open, 0);
    if (!state.found) {
        return state.any_valid ? BL_IMPOSSIBLE : BL_INVALID;
    }
    *shape = state.best;
    /* Where the rate does not depend on the size, as in fuse, spare bits would buy nothing. */
    if (request->fpr == 0 && variant->holds != nullptr) {
        const uint64_t grains = count_grains(variant, shape, shape->bits);
        if (resize_and_get_fpr(variant, &state.best, grains - 1) <= state.best_fpr) {
            shrink_to_target(variant, shape, grains, state.best_fpr);
        }
    }
    return BL_OK;
}
