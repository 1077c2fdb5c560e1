/* The kernels of a cuckoo filter with semi-sorted buckets. */
#include "variants/cuckoo/semi_sorted.h"

#include "variants/cuckoo/insert.h"
#include "variants/cuckoo/stash.h"
#include "variants/kernel/methods.h"

#if BL_IS_SCALAR
#include <stdatomic.h>

uint16_t bl_cuckoo_prefixes[CODE_MASK + 4];

/* Not call_once, which WebAssembly lacks. */
void bl_cuckoo_init_prefixes(void) {
    enum { EMPTY, FILLING, READY };
    static atomic_int state;
    int expected = EMPTY;
    if (atomic_load(&state) == EMPTY &&
        atomic_compare_exchange_strong(&state, &expected, FILLING)) {
        for (uint64_t prefixes = 0; prefixes <= UINT16_MAX; prefixes++) {
            const uint64_t p[] = {prefixes & 15, (prefixes >> 4) & 15, (prefixes >> 8) & 15,
                                  prefixes >> 12};
            if (p[0] <= p[1] && p[1] <= p[2] && p[2] <= p[3]) {
                bl_cuckoo_prefixes[encode_prefixes(p[0], p[1], p[2], p[3])] = (uint16_t)prefixes;
            }
        }
        atomic_store(&state, READY);
    }
    while (atomic_load(&state) != READY) {
    }
}
#endif

BL_INLINE size_t count_in_bucket(const bl_table *table, uint64_t bucket, uint64_t fingerprint) {
    uint64_t slots[SORTED_SLOTS];
    read_sorted_bucket(table, bucket, slots);
    return (size_t)(slots[0] == fingerprint) + (slots[1] == fingerprint) +
           (slots[2] == fingerprint) + (slots[3] == fingerprint);
}

BL_INLINE bool contains_key(const bl_table *table, candidate_buckets key) {
    return count_in_bucket(table, key.buckets[0], key.fingerprint) +
               count_in_bucket(table, key.buckets[1], key.fingerprint) !=
           0;
}

/* For a bucket that fits one load, and its decoded prefixes; for one key or for lanes. Not zero if
 * a slot has the fingerprint, which is where both of its fields are zero after the XORs. */
#define DEFINE_MATCH(type, name)                                                                   \
    BL_INLINE type name(const geometry *shape, type word, type prefixes, type fingerprint) {       \
        const uint64_t suffix_bits = shape->fp_bits - 4;                                           \
        const uint64_t suffix_mask = shape->fp_max >> 4;                                           \
        type matches = {};                                                                         \
        word ^= BL_MUL(fingerprint & suffix_mask, shape->slot_lows);                               \
        prefixes ^= BL_MUL32(BL_SHIFT_RIGHT(fingerprint, suffix_bits), 0x1111);                    \
        BL_UNROLL                                                                                  \
        for (size_t i = 0; i < SORTED_SLOTS; i++) {                                                \
            matches |= (type)(((word & (suffix_mask << CODE_BITS << (i * suffix_bits))) |          \
                               (prefixes & (UINT64_C(15) << (4 * i)))) == 0);                      \
        }                                                                                          \
        return matches;                                                                            \
    }
DEFINE_MATCH(uint64_t, match_bucket)
DEFINE_MATCH(bl_lanes, match_lane_buckets)

[[gnu::noinline]] static bool contains_in_any_table(const bl_table *table, uint64_t hash) {
    return count_stash_copies(table, hash) != 0 || contains_key(table, locate_key(table, hash));
}

BL_INLINE bool contains_one(const bl_table *table, uint64_t hash) {
    if (get_geometry(table)->parts != 1 || get_stash_count(table) != 0) {
        return contains_in_any_table(table, hash);
    }
    const candidate_buckets key = locate_key(table, hash);
    uint64_t matches = 0;
    BL_UNROLL
    for (size_t choice = 0; choice < 2; choice++) {
        const uint64_t word = bl_read_bits(table->data, key.buckets[choice]);
        matches |= match_bucket(get_geometry(table), word, bl_cuckoo_prefixes[word & CODE_MASK],
                                key.fingerprint);
    }
    return matches != 0;
}

BL_INLINE void test_narrow_buckets(const bl_table *table, const bl_group *group, uint8_t *found) {
    const geometry *shape = get_geometry(table);
    alignas(BL_LINE_BYTES) uint64_t words[2][BL_GROUP_KEYS];
    alignas(BL_LINE_BYTES) uint64_t code_offsets[2][BL_GROUP_KEYS];
    BL_UNROLL
    for (size_t i = 0; i < 2 * BL_GROUP_KEYS; i += BL_LANES) {
        const bl_lanes word =
            bl_group_read_bits(table, group, i / BL_GROUP_KEYS, i % BL_GROUP_KEYS, 0);
        BL_STORE(bl_lanes, &words[i / BL_GROUP_KEYS][i % BL_GROUP_KEYS], word);
        BL_STORE(bl_lanes, &code_offsets[i / BL_GROUP_KEYS][i % BL_GROUP_KEYS],
                 (word & CODE_MASK) * sizeof(uint16_t));
    }
    for (size_t lane = 0; lane < BL_GROUP_KEYS; lane += BL_LANES) {
        const bl_lanes fingerprints = BL_LOAD(bl_lanes, group->patterns + lane);
        bl_lanes matches = {};
        BL_UNROLL
        for (size_t choice = 0; choice < 2; choice++) {
            const bl_lanes prefixes =
                bl_lanes_gather((const uint8_t *)bl_cuckoo_prefixes, code_offsets[choice] + lane);
            matches |= match_lane_buckets(shape, BL_LOAD(bl_lanes, words[choice] + lane), prefixes,
                                          fingerprints);
        }
        bl_lanes_flag_zero(found + lane, (bl_lanes)(matches == 0));
    }
}

BL_INLINE size_t test_group(const bl_table *table, const bl_group *group, void *context,
                            size_t first) {
    uint8_t *found = (uint8_t *)context + first;
    if (get_geometry(table)->parts == 1) {
        test_narrow_buckets(table, group, found);
    } else {
        for (size_t i = 0; i < BL_GROUP_KEYS; i++) {
            found[i] = contains_key(table, get_group_key(group, i));
        }
    }
    find_group_in_stash(table, group, found);
    return BL_GROUP_KEYS;
}

BL_INLINE size_t contains_groups(const bl_table *table, bl_keys keys, uint8_t *found) {
    const bl_stages stages = {locate_keys_with_hashes, test_group, .accesses = 2,
                              .extent = get_prefetch_extent(table)};
    return bl_run_pipeline(table, keys, stages, found);
}

BL_INLINE bl_status add_key(const bl_table *table, uint64_t hash, candidate_buckets key) {
    const size_t emptier =
        count_in_bucket(table, key.buckets[1], 0) > count_in_bucket(table, key.buckets[0], 0);
    return replace_sorted(table, key.buckets[emptier], 0, key.fingerprint)
               ? BL_OK
               : bl_cuckoo_add_to_full_buckets(table, hash);
}

/* The stash goes first: a stashed key's fingerprint in a bucket belongs to another key. */
BL_INLINE bl_status remove_key(const bl_table *table, uint64_t hash, candidate_buckets key) {
    const size_t holder = count_in_bucket(table, key.buckets[0], key.fingerprint) == 0;
    return stash_remove(table, hash) ||
                   replace_sorted(table, key.buckets[holder], key.fingerprint, 0)
               ? BL_OK
               : BL_ABSENT;
}

DEFINE_KEY_BY_KEY_UPDATE(add)
DEFINE_KEY_BY_KEY_UPDATE(remove)
BL_DEFINE_LOOKUP(contains, contains_one, contains_groups)

const bl_ops bl_cuckoo_semi_sorted_ops = {BL_METHODS(add, add), BL_METHODS(contains, contains),
                                          BL_METHODS(remove, remove),
                                          .prefetch_hash = prefetch_buckets};
