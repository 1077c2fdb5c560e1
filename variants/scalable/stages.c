#include "variants/scalable/stages.h"

#include "variants/kernel/builtin.h"
#include "variants/kernel/error.h"

#include <math.h>

/* A smaller stage would save a few bytes, and its FPR would vary widely from seed to seed. */
constexpr double MIN_STAGE_KEYS = 64;
/* The rest of the target is reserved for collisions of the 64-bit hash. */
constexpr double STAGES_FRACTION = 0.99;
/* A lookup of an absent key reads one cache line of a split block stage, and an add reads one for
 * each block. That is worth this much more memory than classic, whose adds read over 20 at low
 * FPRs. */
static const struct {
    const char *spec;
    double max_ratio;
} SPLIT_BLOCK_STAGES[] = {{"simd", 1.5},
                          {"simd:k=8,word_bits=32,blocks=2", 1.35},
                          {"simd:k=8,word_bits=64,blocks=2", 1.35},
                          {"simd:k=8,word_bits=64,blocks=3", 1.5}};

/* By repeated multiplication, which unlike pow() is the same in every C library. */
static double multiply_by_power(double value, double ratio, size_t exponent) {
    for (size_t i = 0; i < exponent; i++) {
        value *= ratio;
    }
    return value;
}

uint64_t bl_get_stage_keys(const bl_shape *chain, size_t index) {
    const double first = fmax(MIN_STAGE_KEYS, (double)chain->capacity);
    return (uint64_t)fmin(multiply_by_power(first, chain->params[BL_CHAIN_GROWTH], index),
                          (double)BL_MAX_CAPACITY);
}

static bl_status check_stage_fits(const bl_shape *chain, size_t index) {
    const double reserve =
        chain->fpr *
        (1 - STAGES_FRACTION +
         multiply_by_power(STAGES_FRACTION, chain->params[BL_CHAIN_TIGHTEN], index + 1));
    double total_keys = 0;
    for (size_t i = 0; i <= index; i++) {
        total_keys += (double)bl_get_stage_keys(chain, i);
    }
    if (index >= BL_MAX_PARTS) {
        return bl_fail(BL_FULL, "scalable cannot grow past %zu stages: use a growth above %g",
                       BL_MAX_PARTS, chain->params[BL_CHAIN_GROWTH]);
    }
    if (ldexp(total_keys, -64) > reserve) {
        return bl_fail(
            BL_FULL,
            "scalable cannot grow to %.0f keys at fpr=%g, which is the limit of a 64-bit "
            "hash: so many keys need a higher FPR",
            total_keys, chain->fpr);
    }
    return BL_OK;
}

/* The planner counts hash collisions into a target, and the chain has a reserve for those. */
static bl_status plan_layout(const char *spec, bl_config config, bl_info *out) {
    const double stage_fpr = config.fpr;
    config.variant = spec;
    config.fpr += (1 - stage_fpr) * ldexp((double)config.capacity, -64);
    BL_TRY(bl_plan(&config, out));
    out->shape.fpr = stage_fpr;
    return BL_OK;
}

bl_status bl_plan_stage(const bl_shape *chain, size_t index, bl_isa isa, bl_info *out) {
    BL_TRY(check_stage_fits(chain, index));
    const double tighten = chain->params[BL_CHAIN_TIGHTEN];
    bl_config config = {
        .fpr = multiply_by_power(chain->fpr * (STAGES_FRACTION * (1 - tighten)), tighten, index),
        .seed = chain->seed,
        .isa = isa};
    /* Keys that a stage already seems to have are not counted, so it holds a few more. */
    config.capacity = (uint64_t)((double)bl_get_stage_keys(chain, index) / (1 - config.fpr));
    if (plan_layout("classic", config, out) != BL_OK) {
        return bl_fail(BL_FULL, "scalable cannot add stage %zu: %s", index, bl_last_error());
    }
    for (size_t i = 0; i < sizeof SPLIT_BLOCK_STAGES / sizeof *SPLIT_BLOCK_STAGES; i++) {
        bl_info split;
        if (plan_layout(SPLIT_BLOCK_STAGES[i].spec, config, &split) == BL_OK &&
            (double)split.bytes <= (double)out->bytes * SPLIT_BLOCK_STAGES[i].max_ratio) {
            *out = split;
            break;
        }
    }
    return BL_OK;
}

static bool first_stage_fits(bl_shape *chain, double fpr, uint64_t bits) {
    bl_info stage;
    chain->fpr = fpr;
    if (bl_plan_stage(chain, 0, BL_ISA_SCALAR, &stage) != BL_OK) {
        return false;
    }
    chain->bits = stage.shape.bits;
    return chain->bits <= bits;
}

bl_status bl_chain_choose_size(bl_shape *chain) {
    constexpr double max_fpr = 0.999;
    if (chain->fpr > 0) {
        return first_stage_fits(chain, fmin(chain->fpr, max_fpr), UINT64_MAX) ? BL_OK
                                                                              : BL_IMPOSSIBLE;
    }
    /* The lowest target whose first stage fits the size, to a thousandth. */
    const uint64_t bits = chain->bits;
    double fits = max_fpr;
    for (double too_low = 0x1p-64; fits > too_low * 1.001;) {
        const double middle = sqrt(fits * too_low);
        *(first_stage_fits(chain, middle, bits) ? &fits : &too_low) = middle;
    }
    return first_stage_fits(chain, fits, bits) ? BL_OK : BL_IMPOSSIBLE;
}

bl_status bl_chain_describe_grown(bl_info *plan, uint64_t key_count) {
    double remaining = (double)key_count;
    plan->bytes = 0;
    plan->model_fpr = plan->lines_absent = plan->lines_present = 0;
    for (size_t index = 0; index == 0 || remaining >= 1; index++) {
        bl_info stage;
        if (bl_plan_stage(&plan->shape, index, BL_ISA_SCALAR, &stage) != BL_OK) {
            return BL_IMPOSSIBLE;
        }
        /* Keys that earlier stages report as present never reach this one. */
        const double pass_rate = 1 - plan->model_fpr;
        const double stage_keys = fmin(remaining * pass_rate, (double)stage.shape.capacity);
        remaining -= stage_keys / pass_rate;
        plan->model_fpr +=
            pass_rate * stage.variant->model(&stage.shape, (uint64_t)round(stage_keys));
        plan->bytes += stage.bytes;
        /* A batch asks every stage, and at most one has the key. */
        plan->lines_present = plan->lines_absent + stage.lines_present;
        plan->lines_absent += stage.lines_absent;
    }
    return BL_OK;
}

double bl_chain_get_fpr(const bl_shape *chain, uint64_t keys) {
    bl_info plan = {.shape = *chain};
    return bl_chain_describe_grown(&plan, keys) == BL_OK ? plan.model_fpr : NAN;
}

double bl_chain_get_lines(const bl_shape *chain, bool present) {
    bl_info plan = {.shape = *chain};
    if (bl_chain_describe_grown(&plan, 0) != BL_OK) {
        return 0;
    }
    return present ? plan.lines_present : plan.lines_absent;
}
