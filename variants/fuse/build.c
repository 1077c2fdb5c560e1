/* Building a fuse table. A slot that only one key uses can be set last, to suit that key; so the
 * key is peeled off, which may leave others alone in their slots. Slots are set in the reverse
 * order.
 *
 * Peeling moves through the segments as a wave. The keys are sorted by segment and added just ahead
 * of it, so all random access stays within a window of segments that fits in cache. A large table
 * has a wave from each end, which can run at once; the first then takes over what the second has
 * left. */
#include "variants/fuse/layout.h"

#include <stdckdint.h>

/* A wave trails its keys by a few segments, and by more where they are short. */
constexpr uint64_t WINDOW_SEGMENTS = 32;
constexpr uint64_t WINDOW_SLOTS = 1 << 18;
constexpr uint64_t MIN_TWO_WAVE_SEGMENTS = 4 * WINDOW_SEGMENTS;

typedef struct wave {
    /* For each slot in the window: how many keys use it, and the XOR of their hashes. */
    alignas(BL_LINE_BYTES) uint8_t *degrees;
    uint64_t *sums;
    uint64_t *queue; /* of slots with degree 1 */
    size_t next;     /* where the next peeled key goes in `hashes`; the second wave counts down */
    bool has_failed;
} wave;

typedef struct builder {
    const bl_table *table;
    size_t starts; /* segments in which a key can start */
    size_t middle; /* the first of those that belongs to the second wave */
    size_t count;  /* of hashes */
    uint64_t window_slots;

    /* Sorted by starting segment. The order of peeling overwrites those already added. */
    uint64_t *hashes;
    size_t *ends;   /* of each segment's hashes */
    uint8_t *owned; /* for each peeled key, which of its slots it had to itself */
    wave waves[2];
    size_t first_wave_end; /* of the keys that the first wave peeled before the two met */
} builder;

/* Drops repeats, one segment at a time. False if a segment has more keys than it could ever take.
 */
static bool remove_duplicates(builder *build) {
    const uint64_t set_log = get_layout(build->table)->segment_log + 3;
    const size_t set_size = (size_t)1 << set_log;
    uint64_t *set = build->waves[0].queue; /* of indexes into the kept hashes, plus one */
    memset(set, 0, set_size * sizeof *set);
    size_t kept = 0;
    for (size_t segment = 0, i = 0; segment < build->starts; segment++) {
        const size_t first = kept; /* entries from earlier segments count as free */
        for (; i < build->ends[segment]; i++) {
            const uint64_t hash = build->hashes[i];
            size_t at = (size_t)((hash * bl_salts64[1]) >> (64 - set_log));
            while (set[at] > first && build->hashes[set[at] - 1] != hash) {
                at = (at + 1) & (set_size - 1);
            }
            if (set[at] <= first) {
                build->hashes[kept++] = hash;
                set[at] = kept;
            }
            if (kept - first > set_size / 2) {
                return false;
            }
        }
        build->ends[segment] = kept;
    }
    build->count = kept;
    return true;
}

/* Adds the keys that start in `segment`. False if a degree exceeds what its counter can tell. */
BL_INLINE bool add_segment(const builder *build, wave self, const bl_table *table, size_t segment,
                           size_t arity) {
    const uint64_t wrap = build->window_slots - 1;
    const uint64_t *end = build->hashes + build->ends[segment];
    unsigned degree_bits = 0;
    for (const uint64_t *next = build->hashes + (segment > 0 ? build->ends[segment - 1] : 0);
         next < end; next++) {
        const uint64_t hash = *next;
        uint64_t slots[MAX_ARITY];
        get_slots(table, hash, arity, slots);
        BL_UNROLL
        for (size_t j = 0; j < arity; j++) {
            self.sums[slots[j] & wrap] ^= hash;
            degree_bits |= ++self.degrees[slots[j] & wrap];
        }
    }
    return degree_bits < 64;
}

/* Peels all that it can once `segment` has all of its keys. Returns the wave's new `next`. */
BL_INLINE size_t peel_segment(const builder *build, wave self, const bl_table *table,
                              uint64_t segment, bool is_backward, size_t arity) {
    const uint64_t log = get_layout(table)->segment_log;
    const uint64_t wrap = build->window_slots - 1;
    const uint64_t low = segment << log;
    const uint64_t high = (segment + 1) << log;
    uint64_t *const hashes = build->hashes;
    uint8_t *const owned = build->owned;
    size_t queued = 0;
    for (uint64_t slot = low; slot < high; slot++) {
        self.queue[queued] = slot;
        queued += self.degrees[slot & wrap] == 1;
    }
    for (size_t i = 0; i < queued; i++) {
        const uint64_t own = self.queue[i];
        if (self.degrees[own & wrap] == 0) {
            continue;
        }
        const uint64_t hash = self.sums[own & wrap];
        const size_t index = is_backward ? --self.next : self.next++;
        uint64_t slots[MAX_ARITY];
        get_slots(table, hash, arity, slots);
        hashes[index] = hash;
        owned[index] = (uint8_t)((own >> log) - (slots[0] >> log));
        BL_UNROLL
        for (size_t j = 0; j < arity; j++) {
            self.sums[slots[j] & wrap] ^= hash;
            const uint8_t degree = --self.degrees[slots[j] & wrap];
            self.queue[queued] = slots[j];
            queued +=
                (size_t)(degree == 1) & (size_t)(is_backward ? slots[j] >= low : slots[j] < high);
        }
    }
    return self.next;
}

static size_t get_window_index(const builder *build, uint64_t segment) {
    return (size_t)((segment << get_layout(build->table)->segment_log) & (build->window_slots - 1));
}

/* A wave's window reuses the segments that it has passed, which it must have left empty. */
static bool is_unused(const builder *build, const wave *self, uint64_t segment) {
    const uint8_t *degrees = self->degrees + get_window_index(build, segment);
    return degrees[0] == 0 && memcmp(degrees, degrees + 1,
                                     ((size_t)1 << get_layout(build->table)->segment_log) - 1) == 0;
}

BL_INLINE void run_wave(builder *build, bool is_backward, size_t arity) {
    const bl_table table = *build->table; /* that no store can alias */
    wave self = build->waves[is_backward];
    self.next = is_backward ? build->count : 0;
    self.has_failed = false;
    const size_t step_count = is_backward ? build->starts - build->middle : build->middle;
    for (size_t step = 0; step < step_count && !self.has_failed; step++) {
        const size_t start = is_backward ? build->starts - 1 - step : step;
        const size_t last = start + arity - 1;
        self.has_failed = (step > 0 && !is_unused(build, &self, is_backward ? start : last)) ||
                          !add_segment(build, self, &table, start, arity);
        /* The last segment is left, to keep the slots that the two waves touch a whole word apart.
         */
        if (!self.has_failed && step + 1 < step_count) {
            self.next =
                peel_segment(build, self, &table, is_backward ? last : start, is_backward, arity);
        }
    }
    build->waves[is_backward] = self;
}

static void run_wave_task(void *context, size_t index) {
    builder *build = context;
    if (build->table->probes == 3) {
        index == 0 ? run_wave(build, false, 3) : run_wave(build, true, 3);
    } else {
        index == 0 ? run_wave(build, false, 4) : run_wave(build, true, 4);
    }
}

/* Adds what the second wave has left in a segment to the first wave. */
static void merge_segment(const builder *build, uint64_t segment) {
    const size_t first = get_window_index(build, segment);
    const size_t end = first + ((size_t)1 << get_layout(build->table)->segment_log);
    for (size_t i = first; i < end; i++) {
        build->waves[0].sums[i] ^= build->waves[1].sums[i];
        build->waves[0].degrees[i] += build->waves[1].degrees[i];
    }
}

/* The first wave goes on until no key is left. */
static bool peel_remainder(builder *build) {
    const bl_table *table = build->table;
    const uint64_t segments = get_layout(table)->segments;
    const uint64_t window = build->window_slots >> get_layout(table)->segment_log;
    const uint64_t end = build->middle + window < segments ? build->middle + window : segments;
    wave *self = &build->waves[0];
    uint64_t merged = build->middle < build->starts ? build->middle : end;
    build->first_wave_end = self->next;
    for (uint64_t segment = build->middle - 1; segment < end && self->next < build->waves[1].next;
         segment++) {
        for (; merged < end && merged < segment + table->probes; merged++) {
            if (merged >= build->middle + table->probes - 1 && !is_unused(build, self, merged)) {
                return false;
            }
            merge_segment(build, merged);
        }
        self->next = table->probes == 3 ? peel_segment(build, *self, table, segment, false, 3)
                                        : peel_segment(build, *self, table, segment, false, 4);
    }
    return self->next == build->waves[1].next;
}

/* Sets the slots of `count` peeled keys, from `index` on in steps of 1 or -1. */
BL_INLINE void assign_slots(const builder *build, size_t index, size_t count, size_t step,
                            size_t arity) {
    const bl_table table = *build->table; /* that no store can alias */
    const uint64_t *const hashes = build->hashes;
    const uint8_t *const owned = build->owned;
    for (; count > 0; count--, index += step) {
        uint64_t slots[MAX_ARITY];
        get_slots(&table, hashes[index], arity, slots);
        bl_flip_bits(table.data, slots[owned[index]] * get_layout(&table)->fp_bits,
                     get_residual(&table, hashes[index], arity, slots));
    }
}

static void assign_range(const builder *build, size_t index, size_t count, size_t step) {
    build->table->probes == 3 ? assign_slots(build, index, count, step, 3)
                              : assign_slots(build, index, count, step, 4);
}

static void assign_wave_task(void *context, size_t index) {
    const builder *build = context;
    const size_t second_start = build->waves[1].next;
    index == 0 ? assign_range(build, build->first_wave_end - 1, build->first_wave_end, SIZE_MAX)
               : assign_range(build, second_start, build->count - second_start, 1);
}

static void run_both_waves(builder *build, bl_task *task, size_t thread_count) {
    if (thread_count > 1 && build->middle < build->starts) {
        bl_run_parallel(2, task, build);
    } else {
        task(build, 0);
        task(build, 1);
    }
}

static bool solve_table(builder *build, size_t thread_count) {
    run_both_waves(build, run_wave_task, thread_count);
    if (build->waves[0].has_failed || build->waves[1].has_failed || !peel_remainder(build)) {
        return false;
    }
    const size_t remainder_end = build->waves[0].next;
    assign_range(build, remainder_end - 1, remainder_end - build->first_wave_end, SIZE_MAX);
    run_both_waves(build, assign_wave_task, thread_count);
    return true;
}

static bl_status try_attempts(builder *build, bl_hash_sort *sort) {
    const bl_table *table = build->table;
    /* Duplicates never peel, but most inputs have none: look for them only after a failure. */
    bool may_have_duplicates = sort->keys.count > table->shape.capacity;
    for (; sort->attempt < BL_MAX_ATTEMPTS;
         sort->attempt += may_have_duplicates, may_have_duplicates = true) {
        build->ends = bl_sort_hashes(sort);
        build->count = sort->keys.count;
        if (may_have_duplicates && !remove_duplicates(build)) {
            continue;
        }
        if (build->count > table->shape.capacity) {
            break;
        }
        if (solve_table(build, sort->thread_count)) {
            bl_set_trailer(table, sort->attempt, build->count);
            return BL_OK;
        }
        for (size_t i = 0; i < 2 && build->waves[i].sums != nullptr; i++) {
            memset(build->waves[i].degrees, 0, build->window_slots);
            memset(build->waves[i].sums, 0, build->window_slots * sizeof(uint64_t));
        }
    }
    return BL_FULL;
}

bl_status bl_fuse_build(void *self, bl_keys keys) {
    const bl_table *table = self;
    const layout *shape = get_layout(table);
    uint64_t window = 8;
    while (window < shape->segments &&
           (window < WINDOW_SEGMENTS || window << shape->segment_log < WINDOW_SLOTS)) {
        window *= 2;
    }
    const size_t wave_count = shape->segments >= MIN_TWO_WAVE_SEGMENTS ? 2 : 1;
    builder build = {.table = table,
                     .starts = (size_t)shape->segments - (table->probes - 1),
                     .window_slots = window << shape->segment_log};
    build.middle = build.starts / wave_count;
    bl_hash_sort sort = {.table = table,
                         .keys = keys,
                         .range = table->range,
                         .bin_log = shape->segment_log,
                         .bin_count = build.starts,
                         .thread_count =
                             bl_limit_threads(table->build_threads, keys.count, 1 << 16)};
    /* One block: the arrays of words, then those of bytes. A slot joins a queue only once. */
    const size_t slots = (size_t)build.window_slots;
    const size_t cursor_count = sort.bin_count * sort.thread_count;
    size_t bytes = 0;
    if (ckd_mul(&bytes, keys.count, 9) ||
        ckd_add(&bytes, bytes, (wave_count * ((slots * 17) + 8)) + (cursor_count * 8))) {
        return BL_NO_MEMORY;
    }
    uint64_t *scratch = bl_allocate_table(bytes);
    if (scratch == nullptr) {
        return BL_NO_MEMORY;
    }
    uint64_t *words = scratch;
    for (size_t i = 0; i < wave_count; i++, words += (2 * slots) + (slots / 8) + 1) {
        build.waves[i] = (wave){.sums = words,
                                .degrees = (uint8_t *)(words + slots),
                                .queue = words + slots + (slots / 8)};
    }
    sort.cursors = (size_t *)words;
    build.hashes = sort.sorted = words + cursor_count;
    build.owned = (uint8_t *)(build.hashes + keys.count);
    const bl_status status = try_attempts(&build, &sort);
    bl_release_table(scratch, bytes);
    return status;
}
