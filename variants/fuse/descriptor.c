/* The fuse filter's model, and the size at which a build soon succeeds. */
#include "variants/fuse/layout.h"
#include "variants/kernel/models.h"

#include <math.h>

static bool is_three_wise(const bl_shape *shape) {
    return (int)shape->params[PARAM_ARITY] == 3;
}

/* Graf and Lemire's segments double for each 3.33 (3-wise) or 2.91 (4-wise) times the keys. Here
 * they stop at 8192 slots, so that a build stays in cache, until two keys would too often share all
 * of their slots. */
uint64_t bl_fuse_get_segment_log(const bl_shape *shape) {
    const bool three_wise = is_three_wise(shape);
    uint64_t log = three_wise ? 3 : 1;
    for (uint64_t keys = three_wise ? 9 : 15; log < 13 && keys <= shape->capacity; log++) {
        keys = keys * (three_wise ? 333 : 291) / 100;
    }
    while (three_wise && UINT64_C(1) << (2 * log) < 4 * shape->capacity) {
        log++;
    }
    return log;
}

static uint64_t get_segment_bits(const bl_shape *shape) {
    return (uint64_t)shape->params[PARAM_FP_BITS] << bl_fuse_get_segment_log(shape);
}

static double get_segment_count(const bl_shape *shape) {
    const uint64_t segments = (shape->bits - 64) / get_segment_bits(shape);
    return (double)segments;
}

static double get_fpr(const bl_shape *shape, uint64_t keys) {
    const bool fits =
        keys <= shape->capacity && get_segment_count(shape) >= shape->params[PARAM_ARITY];
    return fits ? exp2(-shape->params[PARAM_FP_BITS]) : NAN;
}

/* The authors' slots for each key, and also a limit on the density away from the table's thin ends,
 * which their fit passes at some sizes. */
static bool holds_capacity(const bl_shape *shape) {
    const double keys = fmax(2, (double)shape->capacity);
    const double length = exp2((double)bl_fuse_get_segment_log(shape));
    const bool three_wise = is_three_wise(shape);
    const double per_key = three_wise ? fmax(1.125, 0.875 + (0.25 * log(1e6) / log(keys)))
                                      : fmax(1.075, 0.77 + (0.305 * log(6e5) / log(keys)));
    const double density = (three_wise ? 0.917 : 0.976) - (1.0 / sqrt(length));
    const double starts = get_segment_count(shape) - (shape->params[PARAM_ARITY] - 1);
    return get_segment_count(shape) * length >= keys * fmin(per_key, 3) &&
           (starts + 0.1) * length * density >= keys;
}

static double get_lines(const bl_shape *shape, bool) {
    return shape->params[PARAM_ARITY] *
           bl_get_expected_lines((uint64_t)shape->params[PARAM_FP_BITS]);
}

static void get_health(const void *self, bl_health_report *report) {
    const bl_table *table = self;
    const layout *shape = get_layout(table);
    report->estimated_keys = (double)bl_get_built_keys(table);
    report->fill =
        fmin(1, report->estimated_keys / (double)(shape->segments << shape->segment_log));
    report->fpr = get_fpr(&table->shape, 0);
}

static size_t get_positions(const void *self, uint64_t hash, uint64_t out[BL_MAX_POSITIONS]) {
    const bl_table *table = self;
    const uint64_t attempt = bl_get_attempt(table);
    get_slots(table, BL_HASH_FOR_ATTEMPT(hash, attempt), table->probes, out);
    return table->probes;
}

static const bl_choice ARITIES[] = {{.value = 3}, {.value = 4}, {}};

BL_DECLARE_ATTACH(bl_fuse_attach);
const bl_builtin bl_builtin_fuse = {
    .variant =
        {
            .abi_version = BL_ABI_VERSION,
            .name = "fuse",
            .summary = "Binary fuse filter: small and fast, but built once from all of its keys",
            .formula = "2^-fp_bits",
            .params = {{.name = "fp_bits", .summary = "bits in a fingerprint", .min = 1, .max = 32},
                       {.name = "arity",
                        .summary = "slots for a key",
                        .choices = ARITIES,
                        .fallback = 3,
                        .may_switch = true}},
            .model = get_fpr,
            .grain_bits = get_segment_bits,
            .extra_bits = 64,
            .holds = holds_capacity,
            .lines = get_lines,
            .health = get_health,
            .positions = get_positions,
        },
    .attach = BL_PER_ISA(bl_fuse_attach),
    .is_in_format_1 = true,
};
