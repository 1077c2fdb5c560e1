/* The sliding window: a ring of four split block filters, each for a third of `capacity` adds. When
 * the newest generation is full, the oldest is cleared and becomes the newest.
 *
 * A key has a cache line in each of `lines` equal segments. A line has that block of every
 * generation: generation g owns 64-bit words g and 4 + g, and a key sets one bit in each half of
 * both. The table's last word has the newest generation in its low two bits, and above them that
 * generation's adds. */
#include "variants/kernel/methods.h"
#include "variants/kernel/pipeline.h"
#include "variants/kernel/quad.h"

enum { PARAM_LINES };
constexpr size_t GENERATIONS = 4;
constexpr size_t HALF_LINE_BYTES = BL_LINE_BYTES / 2;
constexpr uint64_t STATE_BITS = 64;

BL_INLINE uint64_t get_generation_keys(const bl_shape *shape) {
    return (shape->capacity + GENERATIONS - 2) / (GENERATIONS - 1);
}

/* Four generations of one key each would outlast twice a capacity of 1. */
BL_INLINE uint64_t get_generation_count(const bl_shape *shape) {
    return shape->capacity == 1 ? 2 : GENERATIONS;
}

BL_INLINE uint8_t *get_state(const bl_table *table) {
    return table->data + table->bytes - (STATE_BITS / 8);
}

/* `hash` is remixed from one line to the next. */
#define LINE_OFFSET(table, hash, line)                                                             \
    ((BL_REDUCE(hash, (table)->range) + ((line) * (table)->range.size)) * BL_LINE_BYTES)

/* Each half of each line gets a bit in both of its words, from the top five bits of salted
 * products. */
#define SALTED_BITS(patterns, salts) (1U << (((patterns) * (salts)) >> 27))

BL_INLINE bl_lanes get_lane_masks(bl_lanes hashes, size_t half_line) {
    const uint32_t *salts = bl_salts32 + (2 * half_line);
#if BL_IS_SCALAR
    return SALTED_BITS((uint32_t)hashes, salts[0]) |
           ((uint64_t)SALTED_BITS((uint32_t)hashes, salts[1]) << 32);
#else
    const bl_words halves = (bl_words)((hashes << 32) | (hashes & UINT32_MAX));
    return (bl_lanes)SALTED_BITS(halves, (bl_words)BL_SPLAT(bl_lanes, bl_load64(salts)));
#endif
}

typedef struct key_location {
    uint64_t offsets[BL_MAX_ACCESSES];
    uint64_t masks[2 * BL_MAX_ACCESSES];
} key_location;

BL_INLINE key_location locate_key(const bl_table *table, uint64_t hash, size_t lines) {
    key_location key = {};
    uint64_t remixed = hash;
    BL_UNROLL
    for (size_t line = 0; line < lines; line++, remixed = BL_REMIX(remixed)) {
        key.offsets[line] = LINE_OFFSET(table, remixed, line);
    }
    BL_UNROLL
    for (size_t word = 0; word < 4 * lines; word += sizeof(bl_half) / 4) {
        BL_STORE(bl_half, (uint8_t *)key.masks + (4 * word),
                 SALTED_BITS((uint32_t)hash, BL_LOAD(bl_half, bl_salts32 + word)));
    }
    return key;
}

BL_INLINE bool test_key(const uint8_t *data, const key_location *key, size_t lines) {
#if BL_IS_SCALAR
    bool found = false;
    for (size_t generation = 0; generation < GENERATIONS; generation++) {
        uint64_t missing = 0;
        BL_UNROLL
        for (size_t i = 0; i < 2 * lines; i++) {
            missing |= key->masks[i] & ~bl_load64(data + key->offsets[i / 2] +
                                                  (i % 2 * HALF_LINE_BYTES) + (8 * generation));
        }
        found |= missing == 0;
    }
    return found;
#else
    bl_quad missing = {};
    BL_UNROLL
    for (size_t i = 0; i < 2 * lines; i++) {
        missing |= bl_quad_and_not(
            BL_SPLAT(bl_quad, key->masks[i]),
            BL_LOAD(bl_quad, data + key->offsets[i / 2] + (i % 2 * HALF_LINE_BYTES)));
    }
    return bl_quad_test_zero(missing) != 0;
#endif
}

/* `data` is the table plus the generation's offset in a line. */
BL_INLINE void set_key(uint8_t *data, const key_location *key, size_t lines) {
    BL_UNROLL
    for (size_t i = 0; i < 2 * lines; i++) {
        uint8_t *word = data + key->offsets[i / 2] + (i % 2 * HALF_LINE_BYTES);
        bl_store64(word, bl_load64(word) | key->masks[i]);
    }
}

BL_INLINE uint64_t get_free_adds(const bl_table *table) {
    const uint64_t add_count = bl_load64(get_state(table)) / GENERATIONS;
    const uint64_t limit = get_generation_keys(&table->shape);
    return add_count < limit ? limit - add_count : 0;
}

[[gnu::noinline]] static void rotate_generations(const bl_table *table) {
    const uint64_t next = (bl_load64(get_state(table)) + 1) % get_generation_count(&table->shape);
    uint8_t *const end = get_state(table);
    for (uint8_t *word = table->data + (8 * next); word < end; word += HALF_LINE_BYTES) {
        bl_store64(word, 0);
    }
    bl_store64(get_state(table), next);
}

/* Counts adds into the newest generation, which has room for them, and returns its `data`. */
BL_INLINE uint8_t *count_adds(const bl_table *table, uint64_t add_count) {
    const uint64_t state = bl_load64(get_state(table));
    bl_store64(get_state(table), state + (add_count * GENERATIONS));
    return table->data + (8 * (state % GENERATIONS));
}

BL_INLINE void add_key(const bl_table *table, const key_location *key, size_t lines) {
    if (__builtin_expect(get_free_adds(table) == 0, 0)) {
        rotate_generations(table);
    }
    set_key(count_adds(table, 1), key, lines);
}

BL_INLINE void locate_keys(const bl_table *table, bl_lanes hashes, bl_group *group, size_t lane,
                           size_t lines) {
    BL_STORE(bl_lanes, group->hashes + lane, hashes);
    BL_UNROLL
    for (size_t line = 0; line < lines; line++, hashes = BL_REMIX(hashes)) {
        BL_STORE(bl_lanes, group->accesses[line].offsets + lane, LINE_OFFSET(table, hashes, line));
    }
}

/* Looks each key up if there is `found`, and then adds it if `adds`. */
BL_INLINE size_t apply_group(const bl_table *table, const bl_group *group, uint8_t *found,
                             bool adds, size_t lines) {
    alignas(BL_LINE_BYTES) uint64_t masks[2 * BL_MAX_ACCESSES][BL_GROUP_KEYS];
    BL_UNROLL
    for (size_t i = 0; i < 2 * lines; i++) {
        BL_UNROLL
        for (size_t lane = 0; lane < BL_GROUP_KEYS; lane += BL_LANES) {
            BL_STORE(bl_lanes, masks[i] + lane,
                     get_lane_masks(BL_LOAD(bl_lanes, group->hashes + lane), i));
        }
    }
    uint8_t *const data = table->data;
    uint8_t *const generation =
        adds && get_free_adds(table) >= BL_GROUP_KEYS ? count_adds(table, BL_GROUP_KEYS) : nullptr;
    for (size_t lane = 0; lane < BL_GROUP_KEYS; lane++) {
        key_location key = {};
        BL_UNROLL
        for (size_t i = 0; i < 2 * lines; i++) {
            key.offsets[i / 2] = group->accesses[i / 2].offsets[lane];
            key.masks[i] = masks[i][lane];
        }
        if (found != nullptr) {
            found[lane] = test_key(data, &key, lines);
        }
        if (generation != nullptr) {
            set_key(generation, &key, lines);
        } else if (adds) {
            add_key(table, &key, lines);
        }
    }
    return BL_GROUP_KEYS;
}

static void prefetch_lines(const void *self, uint64_t hash) {
    const bl_table *table = self;
    for (size_t line = 0; line < table->probes; line++, hash = BL_REMIX(hash)) {
        __builtin_prefetch(table->data + LINE_OFFSET(table, hash, line));
    }
}

/* Every add counts and renews its key, so add_unseen adds the keys that it has seen too. */
#define DEFINE_WINDOW(name, lines)                                                                 \
    BL_INLINE bool name##_contains_one(const bl_table *table, uint64_t hash) {                     \
        const key_location key = locate_key(table, hash, lines);                                   \
        return test_key(table->data, &key, lines);                                                 \
    }                                                                                              \
    BL_INLINE bl_status name##_add_one(const bl_table *table, uint64_t hash) {                     \
        const key_location key = locate_key(table, hash, lines);                                   \
        add_key(table, &key, lines);                                                               \
        return BL_OK;                                                                              \
    }                                                                                              \
    BL_INLINE void name##_locate(const bl_table *table, bl_lanes hashes, bl_group *group,          \
                                 size_t lane) {                                                    \
        locate_keys(table, hashes, group, lane, lines);                                            \
    }                                                                                              \
    BL_INLINE size_t name##_test_group(const bl_table *table, const bl_group *group, void *found,  \
                                       size_t first) {                                             \
        return apply_group(table, group, (uint8_t *)found + first, false, lines);                  \
    }                                                                                              \
    BL_INLINE size_t name##_add_group(const bl_table *table, const bl_group *group, void *seen,    \
                                      size_t first) {                                              \
        return apply_group(table, group, seen ? (uint8_t *)seen + first : nullptr, true, lines);   \
    }                                                                                              \
    BL_INLINE size_t name##_contains_groups(const bl_table *table, bl_keys keys, uint8_t *found) { \
        const bl_stages stages = {name##_locate, name##_test_group, .accesses = (lines)};          \
        return bl_run_pipeline(table, keys, stages, found);                                        \
    }                                                                                              \
    static size_t name##_update_groups(const bl_table *restrict table, bl_keys keys,               \
                                       uint8_t *seen) {                                            \
        const bl_stages stages = {name##_locate, name##_add_group, .accesses = (lines),            \
                                  .writes = true};                                                 \
        return bl_run_pipeline(table, keys, stages, seen);                                         \
    }                                                                                              \
    BL_INLINE size_t name##_add_groups(const bl_table *table, bl_keys keys) {                      \
        return name##_update_groups(table, keys, nullptr);                                         \
    }                                                                                              \
    BL_DEFINE_LOOKUP(name##_contains, name##_contains_one, name##_contains_groups)                 \
    BL_DEFINE_UPDATE(name##_add, name##_add_one, name##_add_groups)                                \
    static bl_status name##_add_unseen(void *self, bl_keys keys, uint8_t *seen, size_t *done) {    \
        for (size_t i = name##_update_groups(self, keys, seen); i < keys.count; i++) {             \
            const uint64_t hash = bl_hash_key_at(self, keys, i);                                   \
            seen[i] = name##_contains_hash(self, hash);                                            \
            name##_add_hash(self, hash);                                                           \
        }                                                                                          \
        return bl_report_done(BL_OK, done, keys.count);                                            \
    }                                                                                              \
    static const bl_ops name##_ops = {                                                             \
        BL_METHODS(add, name##_add), BL_METHODS(contains, name##_contains),                        \
        .add_unseen = name##_add_unseen, .prefetch_hash = prefetch_lines}

DEFINE_WINDOW(two_lines, 2);
DEFINE_WINDOW(three_lines, 3);
DEFINE_WINDOW(four_lines, 4);

static uint64_t get_grain_bits(const bl_shape *shape) {
    return (uint64_t)shape->params[PARAM_LINES] * BL_LINE_BYTES * 8;
}

static uint64_t get_segment_lines(const bl_shape *shape) {
    return (shape->bits - STATE_BITS) / get_grain_bits(shape);
}

BL_DECLARE_ATTACH(bl_window_attach);
const bl_ops *BL_ISA_SYMBOL(bl_window_attach)(bl_table *table) {
    static const bl_ops *const OPS[] = {[2] = &two_lines_ops, &three_lines_ops, &four_lines_ops};
    table->probes = (size_t)table->shape.params[PARAM_LINES];
    table->range = bl_make_range(get_segment_lines(&table->shape));
    return OPS[table->probes];
}

#if BL_IS_SCALAR
#include "variants/kernel/models.h"

#include <math.h>

constexpr size_t BLOCK_WORDS = 4;
constexpr uint64_t WORD_BITS = 32;

static uint64_t get_peak_keys(const bl_shape *shape) {
    return get_generation_count(shape) * get_generation_keys(shape);
}

static double get_generation_fpr(const bl_shape *shape, uint64_t keys) {
    return pow(
        bl_get_split_block_fpr((double)get_segment_lines(shape), WORD_BITS, keys, BLOCK_WORDS),
        shape->params[PARAM_LINES]);
}

/* After `keys` adds of distinct keys. Segments and generations are all independent. */
static double get_fpr(const bl_shape *shape, uint64_t keys) {
    const uint64_t generation_keys = get_generation_keys(shape);
    const uint64_t closed_count = keys == 0 ? 0 : (keys - 1) / generation_keys;
    const double full_count = fmin((double)closed_count, (double)get_generation_count(shape) - 1);
    const double newest_fpr = get_generation_fpr(shape, keys - (closed_count * generation_keys));
    const double full_fpr = full_count > 0 ? get_generation_fpr(shape, generation_keys) : 0;
    return -expm1((full_count * log1p(-full_fpr)) + log1p(-newest_fpr));
}

/* It takes one generation at about 12 times its mean, which is mostly the work of one segment. */
static double get_overshoot_probability(const bl_shape *shape, double fpr) {
    const double lines = shape->params[PARAM_LINES];
    const double segment_fpr = pow(fpr / BL_MAX_FPR_RATIO / GENERATIONS, 1 / lines);
    const bl_block_model segment = {.blocks = (double)get_segment_lines(shape),
                                    .parts = BLOCK_WORDS,
                                    .part_bits = WORD_BITS,
                                    .probes = 1};
    return GENERATIONS * lines *
           bl_get_block_overshoot(segment, get_generation_keys(shape), segment_fpr * 6);
}

static double get_lines(const bl_shape *shape, bool) {
    return shape->params[PARAM_LINES];
}

/* The FPR of one generation in one segment. Adds its set bits to `set_bits`. */
static double measure_segment(const uint8_t *words, uint64_t line_count, uint64_t *set_bits) {
    double sum = 0;
    for (uint64_t line = 0; line < line_count; line++, words += BL_LINE_BYTES) {
        uint64_t product = 1;
        for (size_t half = 0; half < 2; half++) {
            /* The counts of both 32-bit words at once; the baseline CPU has no POPCNT. */
            uint64_t counts = bl_load64(words + (half * HALF_LINE_BYTES));
            counts -= (counts >> 1) & 0x5555'5555'5555'5555;
            counts = (counts & 0x3333'3333'3333'3333) + ((counts >> 2) & 0x3333'3333'3333'3333);
            counts = ((counts + (counts >> 4)) & 0x0F0F'0F0F'0F0F'0F0F) * 0x0101'0101;
            product *= ((counts >> 24) & 0xFF) * (counts >> 56);
            *set_bits += ((counts >> 24) & 0xFF) + (counts >> 56);
        }
        sum += (double)product;
    }
    return sum / pow(WORD_BITS, BLOCK_WORDS) / (double)line_count;
}

static void get_health(const void *self, bl_health_report *report) {
    const bl_table *table = self;
    const uint64_t line_count = table->range.size;
    const double generation_bits = (double)(table->probes * line_count * BLOCK_WORDS * WORD_BITS);
    for (size_t generation = 0; generation < GENERATIONS; generation++) {
        uint64_t set_bits = 0;
        double fpr = 1;
        for (size_t segment = 0; segment < table->probes; segment++) {
            fpr *= measure_segment(table->data + (segment * line_count * BL_LINE_BYTES) +
                                       (8 * generation),
                                   line_count, &set_bits);
        }
        const double fill = (double)set_bits / generation_bits;
        report->fpr += (1 - report->fpr) * fpr;
        report->fill += fill / GENERATIONS;
        report->estimated_keys += bl_estimate_keys(fill, 1 / (double)(line_count * WORD_BITS));
    }
}

const bl_builtin bl_builtin_window = {
    .variant =
        {
            .abi_version = BL_ABI_VERSION,
            .name = "window",
            .summary = "Remembers the last `capacity` adds, in fixed memory",
            .formula = "1 - (1 - f^lines)^4 at its fullest, where f is the FPR of simd 4x32 with n "
                       "/ 3 keys in m / (4 lines) bits",
            .params = {{.name = "lines",
                        .summary = "cache lines for a key",
                        .min = 2,
                        .max = BL_MAX_ACCESSES,
                        .fallback = 2,
                        .may_switch = true}},
            .model = get_fpr,
            .grain_bits = get_grain_bits,
            .extra_bits = STATE_BITS,
            .lines = get_lines,
            .forgets = true,
            .health = get_health,
        },
    .attach = BL_PER_ISA(bl_window_attach),
    .get_peak_keys = get_peak_keys,
    .get_overshoot_probability = get_overshoot_probability,
};
#endif
