/* The split block filter's model and health. */
#include "variants/kernel/bits.h"
#include "variants/kernel/models.h"
#include "variants/simd/layout.h"

#include <math.h>

/* The models of overlapping and of several blocks neglect terms in 1 / size: a few percent here. */
constexpr uint64_t MIN_APPROXIMATED_BITS = 8192;

/* 0 for 16 words, unless they are of 32 bits and aligned. */
static uint64_t get_grain_bits(const bl_shape *shape) {
    const bool is_valid = get_word_count(shape) <= 8 ||
                          (get_block_bytes(shape) <= BL_LINE_BYTES && is_fixed_layout(shape));
    return is_valid ? 8 * get_step_bytes(shape) : 0;
}

/* Parquet picks the block with 32 bits of the hash, so some blocks own one more of those values
 * than the others. With few values to a block, that loads them unevenly. */
static double get_parquet_fpr(uint64_t blocks, uint64_t keys) {
    constexpr uint64_t values = UINT64_C(1) << 32;
    if (blocks >= values) {
        return NAN;
    }
    const uint64_t values_per_block = values / blocks;
    if (values_per_block > 1000) {
        return bl_get_split_block_fpr((double)blocks, 32, keys, 8);
    }
    double in_larger = (double)((values % blocks) * (values_per_block + 1)) / values;
    return (in_larger *
            bl_get_split_block_fpr(values / (double)(values_per_block + 1), 32, keys, 8)) +
           ((1 - in_larger) *
            bl_get_split_block_fpr(values / (double)values_per_block, 32, keys, 8));
}

/* Inclusion and exclusion over the subsets of a lookup's probes. A subset's bits are all clear if
 * no key hits any. The keys that overlap the block come at 2k - 1 offsets in words, each a Poisson
 * number. */
static double get_overlapping_fpr(const bl_shape *shape, double keys_per_byte) {
    const size_t words = get_word_count(shape);
    const double word_bytes = (double)get_word_bytes(shape);
    const double word_bits = 8 * word_bytes;
    /* Two neighbouring probes may lie in one word of a key, which then cannot hit both. */
    const double pair_effect =
        (1 - (1 / (word_bytes * word_bytes))) / 6 / ((word_bits - 1) * (word_bits - 1));
    double miss_probabilities[9] = {1};
    for (size_t i = 1; i <= words; i++) {
        miss_probabilities[i] = miss_probabilities[i - 1] * (1 - (1 / word_bits));
    }
    double fpr = 0;
    for (unsigned subset = 1; subset < 1U << words; subset++) {
        double hits = 0;
        for (size_t offset = 1; offset < 2 * words; offset++) {
            const unsigned covered = subset & (((1U << words) - 1) << offset >> words);
            hits += 1 - (miss_probabilities[__builtin_popcount(covered)] *
                         (1 - (pair_effect * __builtin_popcount(covered & (covered >> 1)))));
        }
        fpr += (__builtin_parity(subset) ? -1 : 1) * expm1(-keys_per_byte * word_bytes * hits);
    }
    /* The alternating sum loses its digits far below the chance of a match with one key. */
    return fmin(1, fmax(fpr, keys_per_byte * pow(word_bits, -(double)words)));
}

/* A pattern has a limited number of bits, and two keys of a block that share them all collide. */
static double add_pattern_collisions(const bl_shape *shape, double fpr, double keys_per_start) {
    const int pattern_bits = get_word_bytes(shape) == 4 ? 32 : 48;
    return get_word_count(shape) == 16
               ? fpr
               : fpr + ((1 - fpr) * fmin(1, ldexp(keys_per_start, -pattern_bits)));
}

static double get_block_fpr(const bl_shape *shape, uint64_t entries) {
    const double starts = (double)get_start_count(shape);
    double fpr = 0;
    if (is_parquet_layout(shape)) {
        fpr = get_parquet_fpr(get_start_count(shape), entries);
    } else if (shape->params[PARAM_STRIDE] != 0) {
        /* The blocks at the two ends overlap fewer others, as if a third of a block were added. */
        fpr = get_overlapping_fpr(shape, (double)entries /
                                             (starts + ((double)get_block_bytes(shape) / 3)));
    } else {
        fpr = bl_get_split_block_fpr(starts, 8 * get_word_bytes(shape), entries,
                                     get_word_count(shape));
    }
    return add_pattern_collisions(shape, fpr, (double)entries / starts);
}

static double get_fpr(const bl_shape *shape, uint64_t keys) {
    const double block_count = shape->params[PARAM_BLOCKS];
    const bool is_approximated = block_count > 1 || shape->params[PARAM_STRIDE] != 0;
    if (get_start_count(shape) == 0 || (is_approximated && shape->bits < MIN_APPROXIMATED_BITS)) {
        return NAN;
    }
    return pow(get_block_fpr(shape, keys * (uint64_t)block_count), block_count);
}

/* Overlapping blocks vary less than aligned ones, so this bounds them too. */
static double get_overshoot_probability(const bl_shape *shape, double fpr) {
    const double block_count = shape->params[PARAM_BLOCKS];
    const bl_block_model table = {.blocks =
                                      (double)shape->bits / 8 / (double)get_block_bytes(shape),
                                  .parts = shape->params[PARAM_K],
                                  .part_bits = shape->params[PARAM_WORD_BITS],
                                  .probes = 1};
    return bl_get_block_overshoot(table, shape->capacity * (uint64_t)block_count,
                                  pow(fpr, 1 / block_count));
}

static double get_lines(const bl_shape *shape, bool present) {
    const size_t alignment = get_step_bytes(shape) & -get_step_bytes(shape);
    const double block_lines =
        1 + (fmax(0, (double)get_access_bytes(shape) - (double)alignment) / BL_LINE_BYTES);
    const size_t block_count = (size_t)shape->params[PARAM_BLOCKS];
    const double pass_rate =
        present || block_count == 1 ? 1 : get_block_fpr(shape, shape->capacity * block_count);
    return block_lines * bl_get_expected_probes(pass_rate, block_count);
}

static void get_health(const void *self, bl_health_report *report) {
    const bl_table *table = self;
    const bl_shape *shape = &table->shape;
    const double starts = (double)table->range.size;
    /* Blocks that overlap have nearly the same FPR, so in a large table some stand for all. */
    const size_t sampling =
        get_step_bytes(shape) == 1 && table->range.size > 1 << 20 ? get_block_bytes(shape) + 1 : 1;
    bl_get_block_health(table,
                        (bl_block_geometry){.blocks = table->range.size / sampling,
                                            .step_bytes = get_step_bytes(shape) * sampling,
                                            .parts = table->probes,
                                            .part_bytes = get_word_bytes(shape),
                                            .probes = 1},
                        report);
    const double entries = bl_estimate_keys(
        report->fill,
        1 / (8 * (double)get_word_bytes(shape)) * (double)get_block_bytes(shape) /
            fmax((double)get_block_bytes(shape), starts * (double)get_step_bytes(shape)));
    report->estimated_keys = entries / shape->params[PARAM_BLOCKS];
    report->fpr = pow(add_pattern_collisions(shape, report->fpr, entries / starts),
                      shape->params[PARAM_BLOCKS]);
}

static size_t get_positions(const void *self, uint64_t hash, uint64_t out[BL_MAX_POSITIONS]) {
    const bl_table *table = self;
    size_t count = 0;
    for (size_t i = 0; i < get_layout(table)->block_count; i++) {
        count += (is_fixed_layout(&table->shape)
                      ? bl_simd_get_fixed_positions
                      : bl_simd_get_general_positions)(table, BLOCK_HASH(hash, i), out + count);
    }
    return count;
}

static const bl_choice WORD_COUNTS[] = {{.value = 8},
                                        {.value = 16},
                                        {.value = 4, .on_request = true},
                                        {.value = 5, .on_request = true},
                                        {.value = 6, .on_request = true},
                                        {}};
static const bl_choice WORD_SIZES[] = {{.value = 32}, {.value = 64}, {}};
static const bl_choice BLOCK_COUNTS[] = {
    {.value = 1}, {.value = 2, .on_request = true}, {.value = 3, .on_request = true}, {}};

BL_DECLARE_ATTACH(bl_simd_attach);
const bl_builtin bl_builtin_simd = {
    .variant =
        {
            .abi_version = BL_ABI_VERSION,
            .name = "simd",
            .summary =
                "Split block Bloom filter: up to 8 words or an aligned 16x32, probed as a vector",
            .formula = "sum over i of P(a block has i keys) * (1 - (1 - 1 / word_bits)^i)^k",
            .params = {{.name = "k",
                        .summary = "words in a block, one bit in each",
                        .choices = WORD_COUNTS},
                       {.name = "word_bits", .summary = "bits in a word", .choices = WORD_SIZES},
                       {.name = "stride",
                        .summary = "1 lets blocks start at any byte; 0 aligns them",
                        .min = 0,
                        .max = 1,
                        .optional = true},
                       {.name = "blocks",
                        .summary = "independent blocks for a key",
                        .choices = BLOCK_COUNTS,
                        .fallback = 1,
                        .quiet = true}},
            .model = get_fpr,
            .grain_bits = get_grain_bits,
            .switch_saving = 0.10,
            .lines = get_lines,
            .health = get_health,
            .positions = get_positions,
            .merge = bl_merge_bits,
        },
    .attach = BL_PER_ISA(bl_simd_attach),
    .is_in_format_1 = true,
    .get_overshoot_probability = get_overshoot_probability,
};
