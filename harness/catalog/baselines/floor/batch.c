/* The floor's batches of integers. The pipeline is not the library's, so it checks that one. */
#include "harness/catalog/baselines/floor/floor.h"
#include "variants/kernel/pipeline.h"

/* Keys are hashed in groups, and their offsets wait in a ring. */
constexpr size_t RING = 16;
/* Groups between hashing and touching: enough to hide the hash, or a miss to memory. */
constexpr size_t CACHED_LAG = 2;
#define PREFETCHED_LAG(lines) (BL_VECTOR_BITS == 512 ? 1 + (12 / (lines)) : 9)

/* The constants of one batch, so that each kind gets loops of its own. */
typedef struct batch_kind {
    unsigned lines;
    bool add;
    bool prefetch;
} batch_kind;

typedef struct key_group {
    alignas(64) uint64_t offsets[FLOOR_MAX_LINES][BL_GROUP_KEYS];
} key_group;

BL_INLINE void locate(floor_table table, batch_kind kind, const uint64_t *restrict keys,
                      key_group *restrict group) {
    bl_lanes hashes[BL_GROUP_KEYS / BL_LANES];
    BL_UNROLL
    for (size_t i = 0; i < BL_GROUP_KEYS; i += BL_LANES) {
        hashes[i / BL_LANES] =
            BL_HASH_WORD(BL_LOAD(bl_lanes, keys + i), bl_make_word_secret(table.seed));
    }
    BL_UNROLL
    for (unsigned line = 0; line < kind.lines; line++) {
        BL_UNROLL
        for (size_t i = 0; i < BL_GROUP_KEYS; i += BL_LANES) {
            BL_STORE(bl_lanes, group->offsets[line] + i,
                     FLOOR_OFFSET(table, hashes[i / BL_LANES], line));
        }
    }
}

/* Either group may be NULL. Prefetches that alternate with accesses keep the misses flowing evenly;
 * in a loop of their own, they come in bursts that fill the queue. */
BL_INLINE void access(floor_table table, batch_kind kind, const key_group *restrict coming,
                      const key_group *restrict due, uint8_t *restrict found, size_t first) {
    BL_UNROLL
    for (size_t i = 0; i < BL_GROUP_KEYS; i++) {
        uint8_t all = UINT8_MAX;
        BL_UNROLL
        for (unsigned line = 0; line < kind.lines; line++) {
            if (coming && kind.prefetch) {
                bl_prefetch(table.data, coming->offsets[line][i], kind.add);
            }
            if (due && kind.add) {
                table.data[due->offsets[line][i]] = 1;
            } else if (due) {
                all &= table.data[due->offsets[line][i]];
            }
        }
        if (due && !kind.add) {
            found[first + i] = all;
        }
    }
}

/* Each step locates a group, prefetches the one before it and accesses the one `lag` before it. */
BL_INLINE void run_batch(floor_table table, batch_kind kind, const uint64_t *keys, size_t count,
                         uint8_t *found) {
    key_group ring[RING];
    size_t groups = count / BL_GROUP_KEYS;
    size_t lag = kind.prefetch ? PREFETCHED_LAG(kind.lines) : CACHED_LAG;
    for (size_t step = 0; step < groups + lag; step++) {
        if (kind.prefetch && ((step + 1) * BL_GROUP_KEYS) + BL_KEYS_AHEAD <= count) {
            __builtin_prefetch(&keys[(step * BL_GROUP_KEYS) + BL_KEYS_AHEAD]);
            __builtin_prefetch(&keys[(step * BL_GROUP_KEYS) + BL_KEYS_AHEAD + (BL_GROUP_KEYS / 2)]);
        }
        if (step < groups) {
            locate(table, kind, &keys[step * BL_GROUP_KEYS], &ring[step % RING]);
        }
        const key_group *coming = &ring[(step - 1) % RING];
        const key_group *due = &ring[(step - lag) % RING];
        if (step >= lag && step <= groups) {
            access(table, kind, coming, due, found, (step - lag) * BL_GROUP_KEYS);
        } else if (step >= lag) {
            access(table, kind, nullptr, due, found, (step - lag) * BL_GROUP_KEYS);
        } else if (step > 0 && step <= groups) {
            access(table, kind, coming, nullptr, found, 0);
        }
    }
}

BL_INLINE void run_lines(const floor_table *table, unsigned lines, const uint64_t *keys,
                         size_t count, uint8_t *found) {
    if (table->prefetch && found) {
        run_batch(*table, (batch_kind){lines, false, true}, keys, count, found);
    } else if (table->prefetch) {
        run_batch(*table, (batch_kind){lines, true, true}, keys, count, found);
    } else if (found) {
        run_batch(*table, (batch_kind){lines, false, false}, keys, count, found);
    } else {
        run_batch(*table, (batch_kind){lines, true, false}, keys, count, found);
    }
}

void BL_ISA_SYMBOL(floor_batch)(const floor_table *table, const uint64_t *keys, size_t count,
                                uint8_t *found) {
    switch (table->lines) {
    case 1:
        run_lines(table, 1, keys, count, found);
        break;
    case 2:
        run_lines(table, 2, keys, count, found);
        break;
    case 3:
        run_lines(table, 3, keys, count, found);
        break;
    default:
        run_lines(table, FLOOR_MAX_LINES, keys, count, found);
    }
}
