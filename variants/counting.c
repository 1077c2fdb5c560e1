/* The counting Bloom filter: a 4-bit counter in place of each bit, so that keys can be removed.
 * A counter that reaches 15 has lost count, and stays there: falling could lose a key. */
#include "variants/kernel/partition.h"
#include "variants/kernel/scatter_filter.h"

enum { PARAM_K };
constexpr uint64_t CELL_BITS = 4;
constexpr unsigned SATURATED = 15;

/* Each byte with its low or its high counter raised. Looking it up beats testing for 15. */
#define INCREMENTED(byte, shift)                                                                   \
    ((byte) + ((((byte) >> (shift)) & SATURATED) == SATURATED ? 0 : 1 << (shift)))
#define INCREMENTED_BYTE(byte) {[0] = INCREMENTED(byte, 0), [4] = INCREMENTED(byte, 4)}
static const uint8_t INCREMENTED_BYTES[256][8] = {
    BL_LIST_64_FROM(INCREMENTED_BYTE, 0), BL_LIST_64_FROM(INCREMENTED_BYTE, 64),
    BL_LIST_64_FROM(INCREMENTED_BYTE, 128), BL_LIST_64_FROM(INCREMENTED_BYTE, 192)};

BL_INLINE bool increment(uint8_t *data, uint64_t bit) {
    data[bit / 8] = INCREMENTED_BYTES[data[bit / 8]][bit % 8];
    return true;
}

BL_INLINE bool decrement(uint8_t *data, uint64_t bit) {
    uint8_t *word = data + BL_WORD_OF(bit);
    const uint64_t counter = bl_read_cell(data, bit, CELL_BITS);
    if (__builtin_expect(counter != 0 && counter != SATURATED, 1)) {
        bl_store64(word, bl_load64(word) - BL_ONE_HOT(bit));
    }
    return counter != 0;
}

BL_INLINE bl_status add_one(const bl_table *table, uint64_t hash) {
    bl_scatter_update(table, hash, table->probes, CELL_BITS, increment);
    return BL_OK;
}

BL_INLINE bl_status remove_one(const bl_table *table, uint64_t hash) {
    const size_t decremented = bl_scatter_update(table, hash, table->probes, CELL_BITS, decrement);
    if (decremented == table->probes) {
        return BL_OK;
    }
    bl_scatter_update(table, hash, decremented, CELL_BITS, increment);
    return BL_ABSENT;
}

BL_INLINE size_t add_groups(const bl_table *table, bl_keys keys) {
    bl_scatter_update_groups(table, bl_get_whole_groups(keys), CELL_BITS, increment);
    return bl_get_whole_groups(keys).count;
}

BL_INLINE size_t remove_groups(const bl_table *table, bl_keys keys) {
    keys = bl_get_whole_groups(keys);
    size_t decremented = bl_scatter_update_groups(table, keys, CELL_BITS, decrement);
    if (decremented == keys.count * table->probes) {
        return keys.count;
    }
    /* A zero stopped a chunk part of the way. Put that chunk back, to go key by key. */
    const size_t removed = decremented / (BL_UPDATE_KEYS * table->probes) * BL_UPDATE_KEYS;
    const size_t count = bl_get_chunk_size(removed, keys.count, BL_UPDATE_KEYS);
    decremented -= removed * table->probes;
    for (size_t i = 0; i < count; i++) {
        bl_scatter_update(table, bl_hash_key_at(table, keys, removed + i),
                          (decremented / count) + (i < decremented % count ? 1 : 0), CELL_BITS,
                          increment);
    }
    return removed;
}

BL_INLINE bool contains_one(const bl_table *table, uint64_t hash) {
    return bl_scatter_contains(table, hash, CELL_BITS);
}

BL_INLINE size_t contains_groups(const bl_table *table, bl_keys keys, uint8_t *found) {
    return bl_scatter_contains_groups(table, keys, found, CELL_BITS);
}

BL_DEFINE_UPDATE(add, add_one, add_groups)
BL_DEFINE_UPDATE(remove, remove_one, remove_groups)
BL_DEFINE_LOOKUP(contains, contains_one, contains_groups)

static void update_cells(uint8_t *slice, const uint32_t *cells, size_t count) {
    bl_scatter_update_cells(slice, cells, count, CELL_BITS, increment);
}

BL_DEFINE_BULK_ADD(counting, .add_many = add_many, .update_cells = update_cells,
                   .key_entries = table->probes)

BL_DECLARE_ATTACH(bl_counting_attach);
const bl_ops *BL_ISA_SYMBOL(bl_counting_attach)(bl_table *table) {
    static const bl_ops OPS = {BL_METHODS(add, add), BL_METHODS(contains, contains),
                               BL_METHODS(remove, remove), .add_bulk = counting_add_bulk,
                               .prefetch_hash = bl_scatter_prefetch};
    bl_scatter_attach(table, (size_t)table->shape.params[PARAM_K], CELL_BITS, bl_salts64);
    return &OPS;
}

#if BL_IS_SCALAR
#include "variants/kernel/models.h"

#include <math.h>

static uint64_t get_grain_bits(const bl_shape *) {
    return CELL_BITS;
}

static double get_fpr(const bl_shape *shape, uint64_t keys) {
    return bl_get_bloom_fpr(shape->bits / CELL_BITS, keys, (size_t)shape->params[PARAM_K]);
}

static double get_overshoot_probability(const bl_shape *shape, double fpr) {
    return bl_get_bloom_overshoot(shape->bits / CELL_BITS, shape->capacity,
                                  (size_t)shape->params[PARAM_K], fpr);
}

static double get_lines(const bl_shape *shape, bool present) {
    const double probes = shape->params[PARAM_K];
    double fill =
        bl_get_expected_fill((double)shape->bits / CELL_BITS, (double)shape->capacity * probes);
    return bl_get_expected_probes(present ? 1 : fill, (size_t)probes);
}

static void get_health(const void *self, bl_health_report *report) {
    const bl_table *table = self;
    uint64_t byte_counts[256] = {};
    for (size_t i = 0; i < table->bytes; i++) {
        byte_counts[table->data[i]]++;
    }
    uint64_t used = 0;
    uint64_t total = 0;
    for (unsigned byte = 0; byte < 256; byte++) {
        for (unsigned counters = byte; counters != 0; counters >>= CELL_BITS) {
            unsigned counter = counters & SATURATED;
            used += counter != 0 ? byte_counts[byte] : 0;
            report->stuck += counter == SATURATED ? byte_counts[byte] : 0;
            total += counter * byte_counts[byte];
        }
    }
    report->fill = fmin(1, (double)used / (double)table->range.size);
    report->fpr = pow(report->fill, (double)table->probes);
    report->estimated_keys = (double)total / (double)table->probes;
}

static void merge_counters(void *into, const void *from) {
    uint8_t *target = ((bl_table *)into)->data;
    const uint8_t *source = ((const bl_table *)from)->data;
    const size_t bytes = ((bl_table *)into)->bytes;
    constexpr uint64_t tops = 0x8888'8888'8888'8888;
    for (size_t i = 0; i < bytes; i += sizeof(uint64_t)) {
        uint64_t a = bl_load64(target + i);
        uint64_t b = bl_load64(source + i);
        if (bytes - i < sizeof b) {
            b &= (UINT64_C(1) << ((bytes - i) * 8)) - 1;
        }
        /* Sixteen saturating additions: the low three bits first, so that no carry leaves a cell.
         */
        uint64_t low_sums = (a & ~tops) + (b & ~tops);
        uint64_t carries = ((a & b) | ((a | b) & low_sums)) & tops;
        bl_store64(target + i, low_sums | ((a | b) & tops) | ((carries >> 3) * SATURATED));
    }
}

const bl_builtin bl_builtin_counting = {
    .variant =
        {
            .abi_version = BL_ABI_VERSION,
            .name = "counting",
            .summary = "Bloom filter of 4-bit counters",
            .formula = "(1 - e^(-k n / (m / 4)))^k, made exact for a small m",
            .params = {{.name = "k",
                        .summary = "counters raised by a key",
                        .min = 1,
                        .max = BL_MAX_POSITIONS}},
            .model = get_fpr,
            .grain_bits = get_grain_bits,
            .lines = get_lines,
            .health = get_health,
            .positions = bl_scatter_get_positions,
            .merge = merge_counters,
        },
    .attach = BL_PER_ISA(bl_counting_attach),
    .is_in_format_1 = true,
    .get_overshoot_probability = get_overshoot_probability,
};
#endif
