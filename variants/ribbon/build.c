/* Building a ribbon table, layer by layer. Each key is an equation over the slots. The equations
 * are brought to echelon form as they come, with one row for each slot, and then solved from the
 * last. */
#include "variants/ribbon/layout.h"

#include <stdckdint.h>

/* Keys are sorted into bins of this many starts, and then each bin in cache. */
constexpr uint64_t BIN_LOG = 14;
/* Of a bucket's keys, the class that the highest threshold alone bumps comes first. */
constexpr size_t CLASSES = 4;
constexpr size_t BIN_CLASSES = (UINT64_C(1) << BIN_LOG) / BUCKET_STARTS * CLASSES;

typedef struct builder {
    const bl_table *table;
    layer layer;
    bl_range range;
    uint64_t *coefficients; /* for each row, 0 while it is free */
    uint32_t *results;
    uint64_t *bumped; /* overwrites the sorted hashes that are done */
    size_t bumped_count;
    uint64_t row_count; /* in use, in all layers, which is the number of distinct keys */
} builder;

/* A key's equation, as far as it has been reduced: its lowest coefficient is that of `row`. */
typedef struct equation {
    uint64_t row;
    uint64_t coefficients;
    uint32_t result;
} equation;

BL_INLINE equation make_equation(const builder *build, uint64_t hash) {
    return (equation){BL_REDUCE(hash, build->range), COEFFICIENTS(hash),
                      (uint32_t)FINGERPRINT(hash)};
}

/* The rows that one class has taken. No row of a bucket is further on than this. */
typedef struct insertion {
    uint64_t rows[BUCKET_STARTS + GROUP_SLOTS];
    size_t row_count;
    uint32_t residuals; /* of the equations that reduced to nothing; 0 for a repeated key */
} insertion;

/* One step of elimination. Returns whether the equation is finished. */
BL_INLINE bool reduce_equation(const builder *build, equation *key, insertion *log) {
    const uint64_t pivot = build->coefficients[key->row];
    if (__builtin_expect(pivot == 0, 0)) {
        build->coefficients[key->row] = key->coefficients;
        build->results[key->row] = key->result;
        log->rows[log->row_count++] = key->row;
        return true;
    }
    key->coefficients ^= pivot;
    key->result ^= build->results[key->row];
    if (__builtin_expect(key->coefficients == 0, 0)) {
        log->residuals |= key->result;
        return true;
    }
    const int shift = __builtin_ctzll(key->coefficients);
    key->row += (uint64_t)shift;
    key->coefficients >>= shift;
    return false;
}

/* Inserts all of the keys, which are of one bucket, or none. Each step waits for a load, so several
 * equations are interleaved. */
BL_INLINE bool insert_class(builder *build, const uint64_t *hashes, size_t count) {
    constexpr size_t max_pending = 3;
    const builder copy = *build; /* that no store can alias */
    insertion log;
    log.row_count = 0;
    log.residuals = 0;
    size_t next = 0;
    if (count > 2 * max_pending) {
        equation pending[max_pending];
        BL_UNROLL
        for (size_t i = 0; i < max_pending; i++) {
            pending[i] = make_equation(&copy, hashes[next++]);
        }
        while (next + max_pending <= count) {
            BL_UNROLL
            for (size_t i = 0; i < max_pending; i++) {
                if (reduce_equation(&copy, &pending[i], &log)) {
                    pending[i] = make_equation(&copy, hashes[next++]);
                }
            }
        }
        BL_UNROLL
        for (size_t i = 0; i < max_pending; i++) {
            while (!reduce_equation(&copy, &pending[i], &log)) {
            }
        }
    }
    for (; next < count; next++) {
        for (equation key = make_equation(&copy, hashes[next]);
             !reduce_equation(&copy, &key, &log);) {
        }
    }
    if ((log.residuals << (32 - copy.table->probes)) != 0) {
        while (log.row_count > 0) {
            copy.coefficients[log.rows[--log.row_count]] = 0;
        }
        return false;
    }
    build->row_count += log.row_count;
    return true;
}

BL_INLINE size_t get_class_index(const builder *build, uint64_t hash) {
    const uint64_t start = BL_REDUCE(hash, build->range) % (UINT64_C(1) << BIN_LOG);
    const uint64_t offset = start % BUCKET_STARTS;
    return (size_t)((start / BUCKET_STARTS * CLASSES) + (offset < (uint8_t)(BUMP_LIMITS >> 16)) +
                    (offset < (uint8_t)(BUMP_LIMITS >> 8)));
}

/* `buffer` has room for the bin's hashes. False if the last layer would have to bump a key. */
static bool insert_bin(builder *restrict build, uint64_t bin, const uint64_t *hashes, size_t count,
                       uint64_t *buffer) {
    size_t ends[BIN_CLASSES + 1] = {};
    for (size_t i = 0; i < count; i++) {
        ends[get_class_index(build, hashes[i]) + 1]++;
    }
    for (size_t i = 0; i < BIN_CLASSES; i++) {
        ends[i + 1] += ends[i];
    }
    for (size_t i = 0; i < count; i++) {
        buffer[ends[get_class_index(build, hashes[i])]++] = hashes[i];
    }
    uint8_t *thresholds = build->table->data + get_layout(build->table)->thresholds_offset;
    for (size_t index = 0, first = 0; first < count; first = ends[index++]) {
        if (insert_class(build, buffer + first, ends[index] - first)) {
            continue;
        }
        if (is_last_layer(&build->layer)) {
            return false;
        }
        const uint64_t bucket =
            build->layer.first_bucket + (((bin * BIN_CLASSES) + index) / CLASSES);
        thresholds[bucket / 4] |= (uint8_t)((3 - (index % CLASSES)) << (bucket % 4 * 2));
        index |= CLASSES - 1;
        memcpy(build->bumped + build->bumped_count, buffer + first,
               (ends[index] - first) * sizeof *buffer);
        build->bumped_count += ends[index] - first;
    }
    return true;
}

/* Back-substitution, four columns at a time. A free slot gets whatever its row's result was. */
static void solve_layer(const builder *restrict build) {
    constexpr size_t step = 4;
    const layout *shape = get_layout(build->table);
    uint64_t states[32 + step] = {};
    for (uint64_t group = get_group_count(&build->layer); group-- > 0;) {
        const size_t columns = (size_t)shape->columns + (group >= build->layer.narrow_groups);
        for (size_t column = 0; column < columns; column += step) {
            uint64_t window[step];
            memcpy(window, states + column, sizeof window);
            for (uint64_t row = (group + 1) * GROUP_SLOTS; row-- > group * GROUP_SLOTS;) {
                const uint64_t coefficients = build->coefficients[row] >> 1;
                const uint32_t result = build->results[row] >> column;
                BL_UNROLL
                for (size_t i = 0; i < step; i++) {
                    window[i] =
                        (2 * window[i]) +
                        (((uint64_t)__builtin_parityll(window[i] & coefficients) ^ (result >> i)) &
                         1);
                }
            }
            memcpy(states + column, window, sizeof window);
        }
        memcpy(build->table->data + (8 * get_group_word(shape, &build->layer, group)), states,
               8 * columns);
    }
}

typedef struct scratch {
    void *memory;
    size_t bytes;
} scratch;

static void *allocate_scratch(scratch *block, size_t count, size_t item_bytes) {
    block->memory =
        ckd_mul(&block->bytes, count + 1, item_bytes) ? nullptr : bl_allocate_table(block->bytes);
    return block->memory;
}

static void release_scratch(scratch block) {
    bl_release_table(block.memory, block.bytes);
}

static bl_status insert_bins(builder *build, const size_t *ends, size_t bin_count) {
    size_t max_keys = ends[0];
    for (size_t bin = 1; bin < bin_count; bin++) {
        max_keys = ends[bin] - ends[bin - 1] > max_keys ? ends[bin] - ends[bin - 1] : max_keys;
    }
    scratch buffer = {};
    bl_status status = allocate_scratch(&buffer, max_keys, sizeof(uint64_t)) ? BL_OK : BL_NO_MEMORY;
    for (size_t bin = 0, first = 0; status == BL_OK && bin < bin_count; first = ends[bin++]) {
        status = insert_bin(build, bin, build->bumped + first, ends[bin] - first, buffer.memory)
                     ? BL_OK
                     : BL_FULL;
    }
    release_scratch(buffer);
    return status;
}

/* Leaves the hashes of the keys that it bumps at the start of `hashes`, which the caller releases.
 */
static bl_status build_layer(builder *build, bl_keys keys, uint64_t attempt, scratch *hashes) {
    const size_t slots = (size_t)(get_group_count(&build->layer) * GROUP_SLOTS);
    bl_hash_sort sort = {.table = build->table,
                         .keys = keys,
                         .attempt = attempt,
                         .range = bl_make_range(build->layer.starts),
                         .bin_log = BIN_LOG,
                         .bin_count = (slots >> BIN_LOG) + 1,
                         .thread_count =
                             bl_limit_threads(build->table->build_threads, keys.count, 1 << 16)};
    scratch cursors = {};
    scratch rows = {};
    sort.sorted = allocate_scratch(hashes, keys.count, sizeof(uint64_t));
    sort.cursors = allocate_scratch(&cursors, sort.bin_count * sort.thread_count, sizeof(size_t));
    build->coefficients = allocate_scratch(&rows, slots, sizeof(uint64_t) + sizeof(uint32_t));
    bl_status status = BL_NO_MEMORY;
    if (sort.sorted != nullptr && sort.cursors != nullptr && build->coefficients != nullptr) {
        build->results = (uint32_t *)(build->coefficients + slots);
        build->range = sort.range;
        build->bumped = sort.sorted;
        build->bumped_count = 0;
        status = insert_bins(build, bl_sort_hashes(&sort), sort.bin_count);
    }
    if (status == BL_OK) {
        solve_layer(build);
    }
    release_scratch(rows);
    release_scratch(cursors);
    return status;
}

static bl_status build_layers(const bl_table *table, bl_keys keys, uint64_t attempt) {
    const layout *shape = get_layout(table);
    builder build = {.table = table, .layer = shape->first_layer};
    scratch hashes = {};
    memset(table->data + shape->thresholds_offset, 0, table->bytes - shape->thresholds_offset);
    bl_status status = build_layer(&build, keys, attempt, &hashes);
    while (status == BL_OK && !is_last_layer(&build.layer)) {
        const scratch bumped = hashes;
        build.layer = get_next_layer(shape, &build.layer);
        status = build_layer(&build, (bl_keys){BL_KEY_HASH, build.bumped, build.bumped_count},
                             NEXT_LAYER_ATTEMPT, &hashes);
        release_scratch(bumped);
    }
    release_scratch(hashes);
    bl_set_trailer(table, attempt, build.row_count);
    return status;
}

bl_status bl_ribbon_build(void *self, bl_keys keys) {
    const bl_table *table = self;
    bl_status status = BL_FULL;
    for (uint64_t attempt = 0; attempt < BL_MAX_ATTEMPTS && status == BL_FULL; attempt++) {
        status = build_layers(table, keys, attempt);
        /* No attempt will do. The rows in use never outnumber the distinct keys. */
        if (bl_get_built_keys(table) > table->shape.capacity) {
            return BL_FULL;
        }
        /* With that many keys too many, the rows stay just below the capacity in every attempt. */
        if (status == BL_FULL && keys.count > table->shape.capacity && attempt >= 8) {
            break;
        }
    }
    return status;
}
