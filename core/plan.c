/* From a user's config to a filter's description. */
#include "core/plan.h"

#include "core/format.h"
#include "core/registry.h"
#include "core/shaping.h"
#include "variants/kernel/error.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

constexpr double DEFAULT_FPR = 0.01;

double bl_model_fpr(const bl_info *info, uint64_t keys) {
    if (info->variant->model == nullptr) {
        return NAN;
    }
    const double fpr = info->variant->model(&info->shape, keys);
    return fpr + ((1 - fpr) * bl_get_collision_fpr(info->variant, keys));
}

static const bl_ops *get_ops(const bl_variant *variant, const bl_shape *shape) {
    if (!bl_is_flat(variant)) {
        return &variant->ops;
    }
    bl_table table = {.shape = *shape};
    return bl_find_builtin(variant)->attach[BL_ISA_SCALAR](&table);
}

static void describe_shape(const bl_variant *variant, const bl_shape *shape, bl_info *info) {
    const bl_ops *ops = get_ops(variant, shape);
    bl_spec_write(variant, shape->params, info->spec);
    info->variant = variant;
    info->shape = *shape;
    info->bytes = variant->model != nullptr ? (shape->bits + 7) / 8 : 0;
    info->model_fpr = bl_model_fpr(info, shape->capacity);
    info->lines_absent = variant->lines != nullptr ? variant->lines(shape, false) : 0;
    info->lines_present = variant->lines != nullptr ? variant->lines(shape, true) : 0;
    info->can_add = ops->add != nullptr || ops->add_hash != nullptr;
    info->can_remove = ops->remove != nullptr;
    info->can_merge = variant->merge != nullptr;
    info->can_grow = variant->grows;
    info->forgets = variant->forgets;
    info->can_share = ops->concurrent_add != nullptr;
}

static bl_status check_custom(const bl_variant *variant) {
    if (variant->abi_version != BL_ABI_VERSION) {
        return bl_fail(BL_INVALID,
                       "the custom variant has abi_version=%" PRIu32
                       ", and this library needs %d: rebuild it with this release's headers",
                       variant->abi_version, BL_ABI_VERSION);
    }
    const bl_ops *ops = &variant->ops;
    if (bl_find_builtin(variant) == nullptr &&
        !(variant->name && variant->create && variant->free && variant->bytes && ops->contains &&
          (ops->add || ops->build))) {
        return bl_fail(BL_INVALID,
                       "a variant needs a name, create, free, bytes, contains, and add or build");
    }
    return BL_OK;
}

static bl_status check_numbers(const bl_config *config) {
    if (config->capacity > BL_MAX_CAPACITY) {
        return bl_fail(BL_INVALID, "capacity=%" PRIu64 " exceeds the limit of %" PRIu64,
                       config->capacity, BL_MAX_CAPACITY);
    }
    if (!(config->fpr >= 0 && config->fpr < 1)) {
        return bl_fail(BL_INVALID, "fpr must be above 0 and below 1, not %g", config->fpr);
    }
    if (!(config->bits_per_key >= 0 && isfinite(config->bits_per_key))) {
        return bl_fail(BL_INVALID, "bits_per_key must be above 0, not %g", config->bits_per_key);
    }
    const double bits =
        fmax((double)config->bits, config->bits_per_key * fmax(1, (double)config->capacity));
    if (config->bits > BL_MAX_BITS || bits > (double)BL_MAX_BITS) {
        return bl_fail(BL_INVALID, "a table has at most 2^54 bits (2 PiB), not %g", bits);
    }
    const int size_count = (config->fpr > 0) + (config->bits_per_key > 0) + (config->bits > 0);
    if (size_count > 1 && (config->bits_per_key > 0 || config->capacity > 0)) {
        return bl_fail(BL_INVALID,
                       "give only one of fpr (%g), bits_per_key (%g) and bits (%" PRIu64 ")",
                       config->fpr, config->bits_per_key, config->bits);
    }
    return BL_OK;
}

static bl_status apply_required_spec(const bl_format_descriptor *format, const bl_config *config,
                                     bl_spec *spec) {
    bl_spec required;
    BL_TRY(bl_spec_parse(format->required_spec, nullptr, &required));
    bool matches = spec->variant == required.variant && config->seed == 0;
    for (size_t i = 0; i < BL_MAX_PARAMS; i++) {
        matches = matches && (isnan(spec->params[i]) || spec->params[i] == required.params[i]);
    }
    char requested[BL_MAX_SPEC];
    bl_spec_write(spec->variant, spec->params, requested);
    *spec = required;
    return matches ? BL_OK
                   : bl_fail(BL_INVALID, "a %s filter is %s with seed 0, not %s with seed %" PRIu64,
                             format->name, format->required_spec, requested, config->seed);
}

/* `bits` replaces config->bits. */
static bl_status choose_shape(const bl_config *config, const bl_spec *spec, uint64_t bits,
                              bl_shape *shape) {
    bl_sizing request = {.spec = *spec,
                         .capacity = config->capacity > 0 ? config->capacity : 1,
                         .fpr = config->fpr,
                         .bits = bits};
    if (config->bits_per_key > 0) {
        request.bits = (uint64_t)fmax(1, round(config->bits_per_key * (double)request.capacity));
    } else if (request.bits == 0 && request.fpr == 0) {
        request.fpr = DEFAULT_FPR;
    }
    if (spec->variant->model == nullptr) {
        *shape = (bl_shape){.capacity = request.capacity, .fpr = request.fpr, .bits = request.bits};
        memcpy(shape->params, spec->params, sizeof shape->params);
        return request.bits > 0 && request.fpr > 0
                   ? bl_fail(BL_UNSUPPORTED, "%s has no model to find its capacity by",
                             spec->variant->name)
                   : BL_OK;
    }
    if (request.bits == 0) {
        return bl_find_shape_for_fpr(request, shape);
    }
    if (request.fpr > 0) {
        return bl_shape_for_max_keys(request, shape);
    }
    if (config->bits_per_key > 0) {
        return bl_shape_for_bits_per_key(request, config->bits_per_key, shape);
    }
    if (config->capacity == 0) {
        bl_sizing at_default_fpr = request;
        at_default_fpr.fpr = DEFAULT_FPR;
        request.capacity =
            bl_shape_for_max_keys(at_default_fpr, shape) == BL_OK ? shape->capacity : 1;
    }
    return bl_shape_for_bits(request, shape);
}

static bl_status choose_shape_in_format(const bl_format_descriptor *format, const bl_config *config,
                                        bl_spec *spec, bl_shape *shape) {
    uint64_t bits = config->bits;
    BL_TRY(format->required_spec != nullptr ? apply_required_spec(format, config, spec) : BL_OK);
    if (format->round_bits == nullptr) {
        return choose_shape(config, spec, bits, shape);
    }
    /* The capacity and the FPR must be those of the rounded size. */
    BL_TRY(bits > 0 ? format->round_bits(&bits, true) : BL_OK);
    BL_TRY(choose_shape(config, spec, bits, shape));
    shape->bits = bits > 0 ? bits : shape->bits;
    return bits > 0 ? BL_OK : format->round_bits(&shape->bits, false);
}

bl_status bl_plan(const bl_config *config, bl_info *out) {
    static const bl_config DEFAULTS = {};
    config = config != nullptr ? config : &DEFAULTS;
    const bl_format_descriptor *format = bl_get_format(config->format);
    bl_spec spec;
    bl_shape shape = {};
    *out = (bl_info){.format = config->format};
    if (format == nullptr) {
        bl_fail(BL_INVALID, "format=%d is unknown", config->format);
        return BL_INVALID;
    }
    BL_TRY(config->custom != nullptr ? check_custom(config->custom) : BL_OK);
    BL_TRY(bl_spec_parse(config->variant, config->custom, &spec));
    BL_TRY(check_numbers(config));
    BL_TRY(bl_record_key_encoding(out, config->key_encoding));
    BL_TRY(bl_isa_resolve(config->isa, &out->isa));
    BL_TRY(choose_shape_in_format(format, config, &spec, &shape));
    shape.seed = config->seed;
    if (shape.fpr == 0 && spec.variant->model != nullptr) {
        shape.fpr = bl_get_guaranteed_fpr(spec.variant, &shape);
    }
    describe_shape(spec.variant, &shape, out);
    return BL_OK;
}

bl_status bl_plan_grown(const bl_config *config, uint64_t keys, bl_info *out) {
    BL_TRY(bl_plan(config, out));
    const bl_builtin *builtin = bl_find_builtin(out->variant);
    if (builtin != nullptr && builtin->describe_grown != nullptr) {
        BL_TRY(builtin->describe_grown(out, keys));
    }
    out->model_fpr = bl_model_fpr(out, keys);
    return BL_OK;
}

bl_status bl_info_from_shape(const char *spec_text, bl_shape shape, bl_isa isa, bl_info *out) {
    bl_spec spec;
    *out = (bl_info){};
    BL_TRY(bl_spec_parse(spec_text, nullptr, &spec));
    BL_TRY(bl_isa_resolve(isa, &out->isa));
    for (size_t i = 0; i < BL_MAX_PARAMS; i++) {
        shape.params[i] = spec.params[i];
        if (isnan(shape.params[i])) {
            return bl_fail(BL_INVALID, "%s: %s is missing", spec_text,
                           spec.variant->params[i].name);
        }
    }
    if (shape.capacity == 0 || shape.capacity > BL_MAX_CAPACITY ||
        !(shape.fpr > 0 && shape.fpr <= 1)) {
        return bl_fail(BL_INVALID, "capacity=%" PRIu64 " or fpr=%g is out of range", shape.capacity,
                       shape.fpr);
    }
    if (!bl_is_whole_table(spec.variant, &shape) ||
        (bl_is_flat(spec.variant) && isnan(spec.variant->model(&shape, 0)))) {
        return bl_fail(BL_INVALID, "%s cannot have bits=%" PRIu64, spec_text, shape.bits);
    }
    describe_shape(spec.variant, &shape, out);
    return BL_OK;
}
