/* The classic Bloom filter: k probes anywhere in one array of bits. */
#include "variants/kernel/concurrent.h"
#include "variants/kernel/partition.h"
#include "variants/kernel/scatter_filter.h"

enum { PARAM_K, PARAM_PROBES };
enum { INDEPENDENT = 1, DOUBLE_HASHING };
constexpr uint64_t CELL_BITS = 1;

BL_INLINE bool set_bit(uint8_t *data, uint64_t bit) {
    uint8_t *word = data + BL_WORD_OF(bit);
    bl_store64(word, bl_load64(word) | BL_ONE_HOT(bit));
    return true;
}

BL_INLINE bl_status add_one(const bl_table *table, uint64_t hash) {
    bl_scatter_update(table, hash, table->probes, CELL_BITS, set_bit);
    return BL_OK;
}

BL_INLINE size_t add_groups(const bl_table *table, bl_keys keys) {
    bl_scatter_update_groups(table, bl_get_whole_groups(keys), CELL_BITS, set_bit);
    return bl_get_whole_groups(keys).count;
}

BL_INLINE bool contains_one(const bl_table *table, uint64_t hash) {
    return bl_scatter_contains(table, hash, CELL_BITS);
}

BL_INLINE size_t contains_groups(const bl_table *table, bl_keys keys, uint8_t *found) {
    return bl_scatter_contains_groups(table, keys, found, CELL_BITS);
}

BL_DEFINE_UPDATE(add, add_one, add_groups)
BL_DEFINE_LOOKUP(contains, contains_one, contains_groups)

BL_INLINE bool add_atomically(const bl_table *table, uint64_t hash) {
    for (size_t probe = 0; probe < table->probes; probe++) {
        uint64_t bit = BL_PROBE_CELL(table, hash, probe);
        bl_atomic_or(table->data + BL_WORD_OF(bit), BL_ONE_HOT(bit));
    }
    return true;
}

BL_INLINE bool contains_atomically(const bl_table *table, uint64_t hash) {
    uint64_t missing = 0;
    for (size_t probe = 0; probe < table->probes; probe++) {
        uint64_t bit = BL_PROBE_CELL(table, hash, probe);
        missing |= BL_ONE_HOT(bit) & ~bl_atomic_load(table->data + BL_WORD_OF(bit));
    }
    return missing == 0;
}

BL_DEFINE_CONCURRENT(classic, bl_scatter_prefetch, add_atomically, contains_atomically)

/* A lookup and an add in one pass: setting bits that are all set changes nothing. */
BL_INLINE bool test_and_set(const bl_table *table, uint64_t hash) {
    const bl_table copy = *table; /* that no store can alias */
    uint64_t missing = 0;
    for (size_t probe = 0; probe < copy.probes; probe++) {
        uint64_t bit = BL_PROBE_CELL(&copy, hash, probe);
        missing |= BL_ONE_HOT(bit) & ~bl_load64(copy.data + BL_WORD_OF(bit));
        set_bit(copy.data, bit);
    }
    return missing == 0;
}

static bl_status add_unseen(void *self, bl_keys keys, uint8_t *seen, size_t *done) {
    bl_visit_keys(self, keys, (bl_visit_steps){bl_scatter_prefetch, test_and_set}, seen);
    return bl_report_done(BL_OK, done, keys.count);
}

static void update_cells(uint8_t *slice, const uint32_t *cells, size_t count) {
    bl_scatter_update_cells(slice, cells, count, CELL_BITS, set_bit);
}

BL_DEFINE_BULK_ADD(classic, .add_many = add_many, .update_cells = update_cells,
                   .key_entries = table->probes)

BL_DECLARE_ATTACH(bl_classic_attach);
const bl_ops *BL_ISA_SYMBOL(bl_classic_attach)(bl_table *table) {
    /* Kirsch and Mitzenmacher's h1 + i * h2, where h2 is the hash times a constant. */
#define DOUBLE_HASHING_MULTIPLIER(i) (1 + ((i) * BL_SALT(0)))
    static const uint64_t DOUBLE_HASHING_MULTIPLIERS[] = {BL_LIST_64(DOUBLE_HASHING_MULTIPLIER)};
    static const bl_ops OPS = {BL_METHODS(add, add),
                               BL_METHODS(contains, contains),
                               .add_bulk = classic_add_bulk,
                               .prefetch_hash = bl_scatter_prefetch,
                               .add_unseen = add_unseen,
                               .concurrent_add = classic_concurrent_add,
                               .concurrent_contains = classic_concurrent_contains};
    const double *params = table->shape.params;
    bl_scatter_attach(table, (size_t)params[PARAM_K], CELL_BITS,
                      (int)params[PARAM_PROBES] == INDEPENDENT ? bl_salts64
                                                               : DOUBLE_HASHING_MULTIPLIERS);
    return &OPS;
}

#if BL_IS_SCALAR
#include "variants/kernel/bits.h"
#include "variants/kernel/models.h"

#include <math.h>

/* What double hashing adds to the rate, to first order in 1 / bits. Where the step is close to a
 * fraction of the table with denominator q, the probes crowd into q clusters of neighbouring bits,
 * and few set bits are enough to pass. */
static double get_double_hashing_excess(double bits, double fill, size_t probes) {
    static const double FRACTIONS[] = {0, 1, 1, 2, 2, 4, 2, 6, 4}; /* Euler's totient of q */
    double excess = 0;
    for (size_t q = 1; q < probes && q < sizeof FRACTIONS / sizeof *FRACTIONS; q++) {
        double clustered = pow(fill, (double)q);
        double spread = pow(fill, (double)probes);
        double spans = (double)(probes - q) / (double)q;
        double passing = (1 + clustered) * (clustered - spread) / (2 * (1 - clustered));
        excess +=
            FRACTIONS[q] * 2 * fmax(0, passing - (spans * spread)) / ((double)(probes - q) * bits);
    }
    return excess;
}

static double add_probe_excess(const bl_shape *shape, double rate, double fill) {
    if ((int)shape->params[PARAM_PROBES] == INDEPENDENT || fill >= 1) {
        return rate;
    }
    size_t probes = (size_t)shape->params[PARAM_K];
    return fmin(1, rate + get_double_hashing_excess((double)shape->bits, fill, probes));
}

static double get_fill(const bl_shape *shape, uint64_t keys) {
    return bl_get_expected_fill((double)shape->bits, (double)keys * shape->params[PARAM_K]);
}

static double get_fpr(const bl_shape *shape, uint64_t keys) {
    double rate = bl_get_bloom_fpr(shape->bits, keys, (size_t)shape->params[PARAM_K]);
    return add_probe_excess(shape, rate, get_fill(shape, keys));
}

static double get_overshoot_probability(const bl_shape *shape, double fpr) {
    return bl_get_bloom_overshoot(shape->bits, shape->capacity, (size_t)shape->params[PARAM_K],
                                  fpr);
}

static double get_lines(const bl_shape *shape, bool present) {
    return bl_get_expected_probes(present ? 1 : get_fill(shape, shape->capacity),
                                  (size_t)shape->params[PARAM_K]);
}

static void get_health(const void *self, bl_health_report *report) {
    const bl_table *table = self;
    const double bits = (double)table->range.size;
    const double probes = (double)table->probes;
    report->fill = fmin(1, (double)bl_count_bits(table->data, table->bytes) / bits);
    report->fpr = add_probe_excess(&table->shape, pow(report->fill, probes), report->fill);
    report->estimated_keys = bl_estimate_keys(report->fill, bl_get_expected_fill(bits, probes));
}

static const bl_choice PROBE_SEQUENCES[] = {
    {INDEPENDENT, "independent"}, {DOUBLE_HASHING, "double"}, {}};

const bl_builtin bl_builtin_classic = {
    .variant =
        {
            .abi_version = BL_ABI_VERSION,
            .name = "classic",
            .summary = "Bloom filter over one bit array",
            .formula = "(1 - e^(-k n / m))^k, made exact for a small m",
            .params =
                {{.name = "k", .summary = "bits set by a key", .min = 1, .max = BL_MAX_POSITIONS},
                 {.name = "probes",
                  .summary = "independent probes, or Kirsch and Mitzenmacher's double hashing",
                  .choices = PROBE_SEQUENCES,
                  .fallback = INDEPENDENT,
                  .quiet = true}},
            .model = get_fpr,
            .lines = get_lines,
            .health = get_health,
            .positions = bl_scatter_get_positions,
            .merge = bl_merge_bits,
        },
    .attach = BL_PER_ISA(bl_classic_attach),
    .is_in_format_1 = true,
    .get_overshoot_probability = get_overshoot_probability,
};
#endif
