/* Adding one key: a breadth-first search for the shortest chain of moves that frees a slot. */
#include "variants/cuckoo/insert.h"

#include "variants/cuckoo/semi_sorted.h"
#include "variants/cuckoo/stash.h"

constexpr size_t SEARCH_LIMIT = 2048;
constexpr uint32_t ROOT = UINT32_MAX;

typedef struct {
    uint64_t bucket;
    uint32_t fingerprint; /* that would move into this bucket, from the parent's */
    uint32_t parent;
} move;

/* Makes the moves before `last`, backwards. A shortest chain visits no bucket twice. */
static void apply_moves(const bl_table *table, const move *moves, move last) {
    for (; last.parent != ROOT; last = moves[last.parent]) {
        const move parent = moves[last.parent];
        remove_from_bucket(table, parent.bucket, last.fingerprint);
        insert_into_bucket(table, parent.bucket, parent.fingerprint);
    }
}

static bool insert_by_search(const bl_table *restrict table, candidate_buckets key) {
    move moves[SEARCH_LIMIT];
    size_t count = 0;
    for (; count < 2; count++) {
        moves[count] = (move){key.buckets[count], (uint32_t)key.fingerprint, ROOT};
    }
    for (size_t next = 0; next < count; next++) {
        const uint64_t bucket = moves[next].bucket;
        if (insert_into_bucket(table, bucket, moves[next].fingerprint)) {
            apply_moves(table, moves, moves[next]);
            return true;
        }
        uint64_t fingerprints[MAX_BUCKET_SLOTS];
        const size_t slot_count = read_bucket(table, bucket, fingerprints);
        for (size_t i = 0; i < slot_count && count < SEARCH_LIMIT; i++) {
            const uint64_t fingerprint = fingerprints[i];
            uint64_t other = OTHER_BUCKET(table, bucket, fingerprint);
            __builtin_prefetch(table->data + (other / 8));
            moves[count++] = (move){other, (uint32_t)fingerprint, (uint32_t)next};
        }
    }
    return false;
}

/* Whether the key's own fingerprint fills both of its buckets, so that no move can help. */
static bool is_saturated(const bl_table *table, candidate_buckets key) {
    for (size_t choice = 0; choice < 2; choice++) {
        uint64_t fingerprints[MAX_BUCKET_SLOTS];
        for (size_t i = read_bucket(table, key.buckets[choice], fingerprints); i-- > 0;) {
            if (fingerprints[i] != key.fingerprint) {
                return false;
            }
        }
    }
    return true;
}

/* Removals may have made room for stashed keys since they came. */
static bool drain_stash(const bl_table *table) {
    for (size_t i = get_stash_count(table); i-- > 0;) {
        if (insert_by_search(table, locate_key(table, bl_load64(get_stash_entry(table, i))))) {
            stash_drop(table, i);
        }
    }
    return get_stash_count(table) < STASH_KEYS;
}

[[gnu::noinline]] bl_status bl_cuckoo_add_to_full_buckets(const bl_table *table, uint64_t hash) {
    const candidate_buckets key = locate_key(table, hash);
    const bool saturated = is_saturated(table, key);
    if (!saturated && insert_by_search(table, key)) {
        return BL_OK;
    }
    /* Different keys can saturate a pair of buckets, so the first of a hash is stashed. A key whose
     * two buckets are one may stash as many copies as the other bucket would have held. */
    const size_t allowed =
        key.buckets[0] == key.buckets[1] ? (size_t)table->shape.params[PARAM_BUCKET] : 1;
    if ((saturated && count_stash_copies(table, hash) >= allowed) || !drain_stash(table)) {
        return saturated ? BL_TOO_MANY_COPIES : BL_FULL;
    }
    stash_append(table, hash);
    return BL_OK;
}

BL_INLINE bl_status add_in_parts(const bl_table *restrict table, uint64_t hash, uint64_t parts) {
    const geometry *shape = get_geometry(table);
    const candidate_buckets key = locate_key(table, hash);
    const uint64_t top = (parts - 1) * shape->part_bits;
    uint64_t first = bl_read_bits(table->data, key.buckets[0] + top) & shape->part_mask;
    uint64_t second = bl_read_bits(table->data, key.buckets[1] + top) & shape->part_mask;
    if ((first < second ? first : second) >> (shape->part_bits - shape->fp_bits) != 0) {
        return bl_cuckoo_add_to_full_buckets(table, hash);
    }
    uint64_t to_second = -(uint64_t)(second < first);
    push_fingerprint(table, key.buckets[0] ^ ((key.buckets[0] ^ key.buckets[1]) & to_second),
                     key.fingerprint, parts);
    return BL_OK;
}

bl_status bl_cuckoo_add(const bl_table *table, uint64_t hash) {
    const uint64_t parts = get_geometry(table)->parts;
    return parts == 1 ? add_in_parts(table, hash, 1) : add_in_parts(table, hash, parts);
}
