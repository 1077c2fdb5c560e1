/* The cuckoo filter's model, and the load that a table can guarantee. */
#include "variants/cuckoo/semi_sorted.h"
#include "variants/cuckoo/stash.h"
#include "variants/kernel/models.h"

#include <math.h>

static uint64_t get_grain_bits(const bl_shape *shape) {
    return shape->params[PARAM_SEMI_SORTED] == 0 || shape->params[PARAM_BUCKET] == SORTED_SLOTS
               ? get_bucket_bits(shape)
               : 0;
}

static double get_bucket_count(const bl_shape *shape) {
    const uint64_t buckets = (shape->bits - (STASH_BYTES * 8)) / get_bucket_bits(shape);
    return (double)buckets;
}

static double get_fingerprint_count(const bl_shape *shape) {
    return exp2(shape->params[PARAM_FP_BITS]) - 1;
}

static double get_fpr_at(const bl_shape *shape, double keys) {
    return bl_get_two_choice_fpr(get_bucket_count(shape), get_fingerprint_count(shape), keys);
}

static double get_fpr(const bl_shape *shape, uint64_t keys) {
    const double slots = get_bucket_count(shape) * shape->params[PARAM_BUCKET];
    return (double)keys > slots + STASH_KEYS ? NAN : get_fpr_at(shape, (double)keys);
}

/* Keys that share a fingerprint and a pair of buckets can never be separated, so all past 2 *
 * bucket of them need the stash. This is how many such overflows to expect; a self-paired bucket
 * takes half as many. */
static double get_expected_overflows(const bl_shape *shape) {
    const double bucket = shape->params[PARAM_BUCKET];
    const double pairs = get_bucket_count(shape) * get_fingerprint_count(shape) / 2;
    const double mean = (double)shape->capacity / pairs;
    return (pairs * pow(mean, (2 * bucket) + 1) / tgamma((2 * bucket) + 2)) +
           (get_fingerprint_count(shape) * pow(mean / 2, bucket + 1) / tgamma(bucket + 2));
}

static bool holds_capacity(const bl_shape *shape) {
    /* By bucket size. Each load is some points short of where the search starts to fail, and the
     * margin, in units of the square root of the slots, covers the wider swings of small tables. */
    static const struct {
        double load, margin;
    } LIMITS[] = {[1] = {0.42, 1.0}, [2] = {0.84, 1.2}, [4] = {0.945, 1.0}, [8] = {0.975, 1.0}};
    /* More than STASH_KEYS overflows then have a chance below 1e-12. */
    constexpr double max_overflows = 0.1;

    if (shape->capacity <= STASH_KEYS) {
        return true;
    }
    const size_t bucket = (size_t)shape->params[PARAM_BUCKET];
    const double slots = get_bucket_count(shape) * (double)bucket;
    const double room = (LIMITS[bucket].load * slots) - (LIMITS[bucket].margin * sqrt(slots));
    return (double)shape->capacity <= room && get_expected_overflows(shape) <= max_overflows;
}

static double get_lines(const bl_shape *shape, bool) {
    return 2 * bl_get_expected_lines(get_bucket_bits(shape));
}

static void get_health(const void *self, bl_health_report *report) {
    const bl_table *table = self;
    const geometry *shape = get_geometry(table);
    uint64_t used = 0;
    for (uint64_t bucket = 0; bucket < table->range.size; bucket++) {
        uint64_t fingerprints[MAX_BUCKET_SLOTS];
        for (size_t i = read_bucket(table, bucket * shape->bucket_bits, fingerprints); i-- > 0;) {
            used += fingerprints[i] != 0;
        }
    }
    report->fill = (double)used / ((double)table->range.size * table->shape.params[PARAM_BUCKET]);
    report->estimated_keys = (double)(used + get_stash_count(table));
    report->fpr = get_fpr_at(&table->shape, (double)used);
}

static size_t get_positions(const void *self, uint64_t hash, uint64_t out[BL_MAX_POSITIONS]) {
    const candidate_buckets key = locate_key(self, hash);
    out[0] = key.buckets[0] / get_geometry(self)->bucket_bits;
    out[1] = key.buckets[1] / get_geometry(self)->bucket_bits;
    return 2;
}

static const bl_choice BUCKET_SIZES[] = {
    {.value = 1}, {.value = 2}, {.value = 4}, {.value = 8}, {}};

BL_DECLARE_ATTACH(bl_cuckoo_attach);
const bl_builtin bl_builtin_cuckoo = {
    .variant =
        {
            .abi_version = BL_ABI_VERSION,
            .name = "cuckoo",
            .summary = "Fingerprints in one of two buckets",
            .formula = "1 - (1 - 2 / (buckets * (2^fp_bits - 1)))^n, with buckets = m / (bucket * "
                       "fp_bits)",
            .params = {{.name = "fp_bits", .summary = "bits in a fingerprint", .min = 4, .max = 32},
                       {.name = "bucket",
                        .summary = "fingerprints in a bucket",
                        .choices = BUCKET_SIZES,
                        .fallback = 4,
                        .may_switch = true},
                       {.name = "semi_sorted",
                        .summary = "1 saves a bit in each slot; needs bucket=4",
                        .min = 0,
                        .max = 1,
                        .optional = true}},
            .model = get_fpr,
            .grain_bits = get_grain_bits,
            .extra_bits = STASH_BYTES * 8,
            .holds = holds_capacity,
            .lines = get_lines,
            .health = get_health,
            .positions = get_positions,
        },
    .attach = BL_PER_ISA(bl_cuckoo_attach),
    .is_in_format_1 = true,
    .copy_limit = "keys with the same fingerprint and buckets share their slots, so a table holds "
                  "at most `bucket` copies of every key",
};
