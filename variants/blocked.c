/* The blocked Bloom filter: k probes anywhere in one block, a cache line or a machine word. */
#include "variants/kernel/block_filter.h"
#include "variants/kernel/line_bits.h"

enum { PARAM_K, PARAM_BLOCK_BITS };

/* ---- 512-bit blocks: probe i is the top nine bits of a half of the pattern times salt i ---- */

#define LINE_POSITIONS(halves, salts) (((halves) * (salts)) >> 23)

BL_INLINE bl_words get_line_positions(uint64_t pattern, size_t first_probe) {
    return LINE_POSITIONS(bl_words_alternate(pattern, first_probe),
                          BL_LOAD(bl_words, bl_salts32 + first_probe));
}

BL_INLINE void line_set(const bl_table *table, uint8_t *block, uint64_t pattern) {
    uint32_t positions[BL_MAX_POSITIONS];
    size_t probe = 0;
    do {
        BL_STORE(bl_words, positions + probe, get_line_positions(pattern, probe));
        probe += BL_WORDS;
    } while (probe < table->probes);
    bl_lines_set_bits(block, &(uint64_t){0}, 1, positions, table->probes);
}

/* The same positions across keys: each pattern's two halves give a pair of probes. */
BL_INLINE void line_set_group(const bl_table *table, const bl_group *group) {
    alignas(BL_LINE_BYTES) uint32_t positions[BL_MAX_POSITIONS * BL_GROUP_KEYS];
    for (size_t probe = 0; probe < table->probes; probe += 2) {
        BL_UNROLL
        for (size_t word = 0; word < 2 * BL_GROUP_KEYS; word += BL_WORDS) {
            bl_words halves = BL_LOAD(bl_words, (const uint8_t *)group->patterns + (word * 4));
            bl_words salts = bl_words_alternate(bl_load64(bl_salts32 + probe), word);
            BL_STORE(bl_words, positions + (probe * BL_GROUP_KEYS) + word,
                     LINE_POSITIONS(halves, salts));
        }
    }
    bl_lines_set_bits(table->data, group->accesses[0].offsets, BL_GROUP_KEYS, positions,
                      table->probes);
}

BL_INLINE bl_words get_missing_bits_from(const bl_table *table, const uint8_t *block,
                                         uint64_t pattern, size_t first_probe) {
    /* A window on this has a 1 in each lane that holds one of the k probes. */
#define ONE(i) 1
    static const uint32_t IN_USE[BL_MAX_POSITIONS + BL_WORDS] = {BL_LIST_64(ONE)};
    bl_words in_use = BL_LOAD(bl_words, IN_USE + BL_MAX_POSITIONS - table->probes + first_probe);
    bl_words positions = get_line_positions(pattern, first_probe);
    return bl_words_rotate(in_use, positions) & ~bl_line_permute(block, positions >> 5);
}

BL_INLINE bl_lanes get_first_missing_bits(const bl_table *table, const uint8_t *block,
                                          uint64_t pattern) {
    return (bl_lanes)get_missing_bits_from(table, block, pattern, 0);
}

BL_INLINE bl_lanes get_missing_bits(const bl_table *table, const uint8_t *block, uint64_t pattern) {
    bl_lanes missing = get_first_missing_bits(table, block, pattern);
    for (size_t probe = BL_WORDS; probe < table->probes; probe += BL_WORDS) {
        missing |= (bl_lanes)get_missing_bits_from(table, block, pattern, probe);
    }
    return missing;
}

BL_INLINE bool line_test(const bl_table *table, const uint8_t *block, uint64_t pattern) {
    return bl_is_zero(get_missing_bits(table, block, pattern));
}

BL_INLINE void line_test_group(const bl_table *table, const bl_group *group, uint8_t *found) {
    if (table->probes <= BL_WORDS) {
        bl_test_each_block(table, group, found, get_first_missing_bits);
    } else {
        bl_test_each_block(table, group, found, get_missing_bits);
    }
}

static const bl_block_layout LINE = {BL_LINE_BYTES, bl_line_locate_one, bl_line_locate_lanes,
                                     line_set,      line_test,          line_test_group,
                                     line_set_group};
BL_DEFINE_BLOCK_FILTER(line, LINE);

/* ---- 64-bit blocks: the pattern is the mask itself, built across keys ---- */

/* Each remix of the hash gives ten probes of six bits, from the top down. */
#define DEFINE_WORD_MASK(type, name)                                                               \
    BL_INLINE type name(const bl_table *table, type hash) {                                        \
        type mask = {};                                                                            \
        for (size_t left = table->probes;; hash = BL_ROTATE(hash, 32)) {                           \
            hash = BL_REMIX(hash);                                                                 \
            BL_UNROLL                                                                              \
            for (int shift = 58; shift > 0; shift -= 6) {                                          \
                mask |= BL_ONE_HOT(hash >> shift);                                                 \
                if (--left == 0) {                                                                 \
                    return mask;                                                                   \
                }                                                                                  \
            }                                                                                      \
        }                                                                                          \
    }
DEFINE_WORD_MASK(uint64_t, bl_scalar_make_word_mask)
DEFINE_WORD_MASK(bl_lanes, bl_lanes_make_word_mask)

#define WORD_OFFSET(table, hash) (BL_REDUCE(hash, (table)->range) * sizeof(uint64_t))
#define WORD_PATTERN(table, hash) BL_OVERLOAD(make_word_mask, hash)(table, hash)
BL_DEFINE_LOCATE(word, WORD_OFFSET, WORD_PATTERN)

BL_INLINE void word_set(const bl_table *, uint8_t *block, uint64_t mask) {
    bl_store64(block, bl_load64(block) | mask);
}

BL_INLINE bool word_test(const bl_table *, const uint8_t *block, uint64_t mask) {
    return (mask & ~bl_load64(block)) == 0;
}

BL_INLINE void word_test_group(const bl_table *table, const bl_group *group, uint8_t *found) {
    BL_UNROLL
    for (size_t i = 0; i < BL_GROUP_KEYS; i += BL_LANES) {
        bl_lanes blocks = bl_lanes_gather(table->data, group->accesses[0].offsets + i);
        bl_lanes_flag_zero(found + i, BL_LOAD(bl_lanes, group->patterns + i) & ~blocks);
    }
}

static const bl_block_layout WORD = {sizeof(uint64_t), word_locate_one, word_locate_lanes,
                                     word_set,         word_test,       word_test_group};
BL_DEFINE_BLOCK_FILTER(word, WORD);

static uint64_t get_block_bits(const bl_shape *shape) {
    return (uint64_t)shape->params[PARAM_BLOCK_BITS];
}

BL_DECLARE_ATTACH(bl_blocked_attach);
const bl_ops *BL_ISA_SYMBOL(bl_blocked_attach)(bl_table *table) {
    table->probes = (size_t)table->shape.params[PARAM_K];
    table->range = bl_make_range(table->shape.bits / get_block_bits(&table->shape));
    return get_block_bits(&table->shape) == 64 ? &word_ops : &line_ops;
}

#if BL_IS_SCALAR
#include "variants/kernel/bits.h"
#include "variants/kernel/models.h"

static double get_fpr(const bl_shape *shape, uint64_t keys) {
    return bl_get_blocked_fpr(shape->bits / get_block_bits(shape), get_block_bits(shape), keys,
                              (size_t)shape->params[PARAM_K]);
}

static double get_overshoot_probability(const bl_shape *shape, double fpr) {
    const double block_bits = shape->params[PARAM_BLOCK_BITS];
    const bl_block_model table = {.blocks = (double)shape->bits / block_bits,
                                  .parts = 1,
                                  .part_bits = block_bits,
                                  .probes = shape->params[PARAM_K]};
    return bl_get_block_overshoot(table, shape->capacity, fpr);
}

static double get_lines(const bl_shape *, bool) {
    return 1;
}

static void get_health(const void *self, bl_health_report *report) {
    const bl_table *table = self;
    const size_t block_bytes = (size_t)get_block_bits(&table->shape) / 8;
    bl_get_block_health(table,
                        (bl_block_geometry){.blocks = table->range.size,
                                            .step_bytes = block_bytes,
                                            .parts = 1,
                                            .part_bytes = block_bytes,
                                            .probes = table->probes},
                        report);
    report->estimated_keys = bl_estimate_keys(
        report->fill, bl_get_expected_fill(8 * (double)block_bytes, (double)table->probes) /
                          (double)table->range.size);
}

static size_t get_positions(const void *self, uint64_t hash, uint64_t out[BL_MAX_POSITIONS]) {
    const bl_table *table = self;
    return get_block_bits(&table->shape) == 64 ? bl_block_get_positions(table, hash, out, WORD)
                                               : bl_block_get_positions(table, hash, out, LINE);
}

static const bl_choice BLOCK_SIZES[] = {{.value = 512}, {.value = 64}, {}};

const bl_builtin bl_builtin_blocked = {
    .variant =
        {
            .abi_version = BL_ABI_VERSION,
            .name = "blocked",
            .summary = "Bloom filter with all of a key's bits in one block",
            .formula = "sum over i of P(a block has i keys) * FPR of block_bits bits with i keys",
            .params =
                {{.name = "k", .summary = "bits set by a key", .min = 1, .max = BL_MAX_POSITIONS},
                 {.name = "block_bits",
                  .summary = "a cache line or a machine word",
                  .choices = BLOCK_SIZES,
                  .fallback = 512,
                  .may_switch = true}},
            .model = get_fpr,
            .grain_bits = get_block_bits,
            .lines = get_lines,
            .health = get_health,
            .positions = get_positions,
            .merge = bl_merge_bits,
        },
    .attach = BL_PER_ISA(bl_blocked_attach),
    .is_in_format_1 = true,
    .get_overshoot_probability = get_overshoot_probability,
};
#endif
