/* Bumped ribbon retrieval (Dillinger, Hübschle-Schneider, Sanders and Walzer, 2022). This file has
 * lookups. */
#include "variants/kernel/methods.h"
#include "variants/kernel/pipeline.h"
#include "variants/kernel/quad.h"
#include "variants/ribbon/layout.h"

/* A key in the layer that holds it. */
typedef struct key_location {
    const uint8_t *words;
    uint64_t hash;
    uint32_t columns;
    uint32_t shift; /* its start's offset in the group */
} key_location;

BL_INLINE bool is_bumped(const bl_table *table, const layer *self, uint64_t start) {
    const uint64_t bucket = self->first_bucket + (start / BUCKET_STARTS);
    const unsigned threshold =
        (table->data[get_layout(table)->thresholds_offset + (bucket / 4)] >> (bucket % 4 * 2)) & 3;
    return start % BUCKET_STARTS < (uint8_t)(BUMP_LIMITS >> (8 * threshold));
}

BL_INLINE key_location make_location(const bl_table *table, const layer *self, uint64_t hash,
                                     uint64_t start) {
    const layout *shape = get_layout(table);
    const uint64_t group = start / GROUP_SLOTS;
    return (key_location){.words = table->data + (8 * get_group_word(shape, self, group)),
                          .hash = hash,
                          .columns = (uint32_t)(shape->columns + (group >= self->narrow_groups)),
                          .shift = start % GROUP_SLOTS};
}

/* For a key that the layer before `self` has bumped. */
BL_INLINE key_location locate_bumped_key(const bl_table *table, layer self, uint64_t hash) {
    for (;; self = get_next_layer(get_layout(table), &self)) {
        hash = BL_HASH_FOR_ATTEMPT(hash, NEXT_LAYER_ATTEMPT);
        const uint64_t start = BL_REDUCE(hash, bl_make_range(self.starts));
        if (is_last_layer(&self) || !is_bumped(table, &self, start)) {
            return make_location(table, &self, hash, start);
        }
    }
}

[[gnu::noinline]] static key_location locate_past_first_layer(const bl_table *table,
                                                              uint64_t hash) {
    const layout *shape = get_layout(table);
    return locate_bumped_key(table, get_next_layer(shape, &shape->first_layer), hash);
}

BL_INLINE key_location locate_key(const bl_table *table, uint64_t hash) {
    const layer *first = &get_layout(table)->first_layer;
    const uint64_t attempt = bl_get_attempt(table);
    hash = BL_HASH_FOR_ATTEMPT(hash, attempt);
    const uint64_t start = BL_REDUCE(hash, table->range);
    return __builtin_expect(!is_last_layer(first) && is_bumped(table, first, start), 0)
               ? locate_past_first_layer(table, hash)
               : make_location(table, first, hash, start);
}

BL_INLINE bool test_key(key_location key) {
    const uint64_t low_mask = COEFFICIENTS(key.hash) << key.shift;
    const uint64_t high_mask = COEFFICIENTS(key.hash) >> 1 >> (63 - key.shift);
    const uint8_t *high_words = key.words + (8 * key.columns);
    uint64_t parities = 0;
    BL_UNROLL_BY(2)
    for (size_t column = key.columns; column-- > 0;) {
        const uint64_t terms = (bl_load64(key.words + (8 * column)) & low_mask) ^
                               (bl_load64(high_words + (8 * column)) & high_mask);
        parities = (2 * parities) + (uint64_t)__builtin_parityll(terms);
    }
    return ((parities ^ FINGERPRINT(key.hash)) & ((UINT64_C(1) << key.columns) - 1)) == 0;
}

BL_INLINE void prefetch_key(key_location key) {
    for (size_t offset = 0; offset < 16 * key.columns; offset += BL_LINE_BYTES) {
        __builtin_prefetch(key.words + offset);
    }
    __builtin_prefetch(key.words + (16 * key.columns) - 1);
}

static void prefetch_hash(const void *self, uint64_t hash) {
    prefetch_key(locate_key(self, hash));
}

BL_INLINE bool contains_one(const bl_table *table, uint64_t hash) {
    return test_key(locate_key(table, hash));
}

/* A batch asks the first layer for every key, and notes the few that it bumps for a second pass. */
constexpr size_t CHUNK_KEYS = 1024;

typedef struct batch {
    uint8_t *found;
    size_t bumped_count;
    uint64_t bumped_indexes[CHUNK_KEYS + BL_LANES];
    uint64_t bumped_hashes[CHUNK_KEYS + BL_LANES];
} batch;

/* The two accesses are a key's two groups. Their `bits` are the start, and the number of columns.
 */
BL_INLINE void locate_keys(const bl_table *table, bl_lanes hashes, bl_group *group, size_t lane) {
    const layout *shape = get_layout(table);
    const uint64_t attempt = bl_get_attempt(table);
    hashes = BL_HASH_FOR_ATTEMPT(hashes, attempt);
    const bl_lanes starts = BL_REDUCE(hashes, table->range);
    const bl_lanes past_narrow = (starts / GROUP_SLOTS) - shape->first_layer.narrow_groups;
    const bl_lanes is_narrow = past_narrow >> 63;
    const bl_lanes words =
        BL_MUL_SMALL(starts / GROUP_SLOTS, shape->columns) + (past_narrow & (is_narrow - 1));
    const bl_lanes columns = shape->columns + 1 - is_narrow;
    BL_STORE(bl_lanes, group->hashes + lane, hashes);
    BL_STORE(bl_lanes, group->patterns + lane,
             (starts / BUCKET_STARTS / 4) + shape->thresholds_offset);
    BL_STORE(bl_lanes, group->accesses[0].offsets + lane, 8 * words);
    BL_STORE(bl_lanes, group->accesses[1].offsets + lane, 8 * (words + columns));
    BL_STORE(bl_lanes, group->accesses[0].bits + lane, starts);
    BL_STORE(bl_lanes, group->accesses[1].bits + lane, columns);
}

BL_INLINE void note_bumped_keys(const bl_table *table, const bl_group *group, batch *state,
                                size_t first) {
    static const uint64_t LANE_INDEXES[] = {0, 1, 2, 3, 4, 5, 6, 7};
    size_t count = state->bumped_count;
    BL_UNROLL
    for (size_t lane = 0; lane < BL_GROUP_KEYS; lane += BL_LANES) {
        const bl_lanes starts = BL_LOAD(bl_lanes, group->accesses[0].bits + lane);
        const bl_lanes thresholds =
            (bl_lanes_gather(table->data, group->patterns + lane) >> ((starts >> 6) & 6)) & 3;
        const bl_lanes limits = (BUMP_LIMITS >> (8 * thresholds)) & 0xFF;
        const unsigned bumped = bl_lanes_test_nonzero(((starts % BUCKET_STARTS) - limits) >> 63);
        bl_lanes_compress(state->bumped_indexes + count,
                          BL_LOAD(bl_lanes, LANE_INDEXES) + (first + lane), bumped);
        bl_lanes_compress(state->bumped_hashes + count, BL_LOAD(bl_lanes, group->hashes + lane),
                          bumped);
        count += bl_count_lanes(bumped);
    }
    state->bumped_count = count;
}

#if BL_IS_SCALAR
BL_INLINE void test_keys(const bl_table *table, const bl_group *group, uint8_t *found) {
    for (size_t i = 0; i < BL_GROUP_KEYS; i++) {
        found[i] = test_key((key_location){.words = table->data + group->accesses[0].offsets[i],
                                           .hash = group->hashes[i],
                                           .columns = (uint32_t)group->accesses[1].bits[i],
                                           .shift = group->accesses[0].bits[i] % GROUP_SLOTS});
    }
}
#else
/* Eight columns at a time. The words past a key's last column are read, and masked off at the end.
 */
BL_INLINE void test_keys(const bl_table *table, const bl_group *group, uint8_t *found) {
    alignas(BL_LINE_BYTES) uint64_t masks[2][BL_GROUP_KEYS];
    alignas(BL_LINE_BYTES) uint64_t residuals[BL_GROUP_KEYS];
    BL_UNROLL
    for (size_t lane = 0; lane < BL_GROUP_KEYS; lane += BL_LANES) {
        const bl_lanes hashes = BL_LOAD(bl_lanes, group->hashes + lane);
        const bl_lanes shifts = BL_LOAD(bl_lanes, group->accesses[0].bits + lane) % GROUP_SLOTS;
        BL_STORE(bl_lanes, masks[0] + lane, COEFFICIENTS(hashes) << shifts);
        BL_STORE(bl_lanes, masks[1] + lane, COEFFICIENTS(hashes) >> 1 >> (63 ^ shifts));
        BL_STORE(bl_lanes, residuals + lane, FINGERPRINT(hashes));
    }
    for (size_t column = 0; column < table->probes; column += 8) {
        const uint8_t *data = table->data + (8 * column);
        for (size_t first = 0; first < BL_GROUP_KEYS; first += 4) {
            bl_quad terms[4][2];
            BL_UNROLL
            for (size_t i = 0; i < 8; i++) {
                const size_t key = first + (i / 2);
                const uint8_t *words = data + (i % 2 * sizeof(bl_quad));
                terms[i / 2][i % 2] =
                    (BL_LOAD(bl_quad, words + group->accesses[0].offsets[key]) & masks[0][key]) ^
                    (BL_LOAD(bl_quad, words + group->accesses[1].offsets[key]) & masks[1][key]);
            }
            const bl_quad parities =
                (BL_SPLAT(bl_quad, bl_get_parities(terms)) >> (bl_quad){0, 8, 16, 24}) & 0xFF;
            BL_STORE(bl_quad, residuals + first,
                     BL_LOAD(bl_quad, residuals + first) ^ (parities << column));
        }
    }
    BL_UNROLL
    for (size_t lane = 0; lane < BL_GROUP_KEYS; lane += BL_LANES) {
        bl_lanes_flag_zero(found + lane,
                           BL_LOAD(bl_lanes, residuals + lane)
                               << (64 - BL_LOAD(bl_lanes, group->accesses[1].bits + lane)));
    }
}
#endif

BL_INLINE size_t test_group(const bl_table *table, const bl_group *group, void *context,
                            size_t first) {
    batch *state = context;
    test_keys(table, group, state->found + first);
    if (!is_last_layer(&get_layout(table)->first_layer)) {
        note_bumped_keys(table, group, state, first);
    }
    return BL_GROUP_KEYS;
}

static void test_bumped_keys(const bl_table *restrict table, const batch *restrict state) {
    constexpr size_t max_pending = 128;
    const layer second = get_next_layer(get_layout(table), &get_layout(table)->first_layer);
    for (size_t first = 0; first < state->bumped_count; first += max_pending) {
        const size_t count = bl_get_chunk_size(first, state->bumped_count, max_pending);
        key_location keys[max_pending];
        for (size_t i = 0; i < count; i++) {
            keys[i] = locate_bumped_key(table, second, state->bumped_hashes[first + i]);
            prefetch_key(keys[i]);
        }
        for (size_t i = 0; i < count; i++) {
            state->found[state->bumped_indexes[first + i]] = test_key(keys[i]);
        }
    }
}

BL_INLINE size_t contains_groups(const bl_table *table, bl_keys keys, uint8_t *found) {
    const bl_stages stages = {locate_keys, test_group, .accesses = 2,
                              .extent = (8 * table->probes) - 1};
    const size_t whole = bl_get_whole_groups(keys).count;
    batch state;
    for (size_t first = 0; first < whole; first += CHUNK_KEYS) {
        state.found = found + first;
        state.bumped_count = 0;
        bl_run_pipeline(table,
                        bl_keys_slice(keys, first, bl_get_chunk_size(first, whole, CHUNK_KEYS)),
                        stages, &state);
        test_bumped_keys(table, &state);
    }
    return whole;
}

BL_DEFINE_LOOKUP(contains, contains_one, contains_groups)

BL_DECLARE_ATTACH(bl_ribbon_attach);
const bl_ops *BL_ISA_SYMBOL(bl_ribbon_attach)(bl_table *table) {
    static const bl_ops OPS = {BL_METHODS(contains, contains), .build = bl_ribbon_build,
                               .prefetch_hash = prefetch_hash};
    layout *shape = (layout *)table->constants;
    bl_ribbon_make_layout(&table->shape, shape);
    table->probes = (size_t)shape->columns + (shape->fraction > 0);
    table->range = bl_make_range(shape->first_layer.starts);
    return &OPS;
}
