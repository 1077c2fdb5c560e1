#include "core/fallback.h"

#include "variants/kernel/methods.h"

/* The next chunk of a batch, as precomputed hashes if `buffer` is given. */
static bl_keys get_chunk(const bl_filter *filter, bl_keys keys, size_t first, uint64_t *buffer) {
    keys = bl_keys_slice(keys, first, bl_get_chunk_size(first, keys.count, BL_HASH_CHUNK));
    if (buffer == nullptr || keys.type == BL_KEY_HASH) {
        return keys;
    }
    bl_hash_keys(filter, keys, buffer);
    return (bl_keys){BL_KEY_HASH, buffer, keys.count};
}

/* The single call that suits key i. */
#define CALL_SINGLE(filter, verb, keys, i)                                                         \
    ((keys).type == BL_KEY_BYTES                                                                   \
         ? bl_##verb(filter, bl_key_at(keys, i).data, bl_key_at(keys, i).length)                   \
     : (keys).type == BL_KEY_U64 ? bl_##verb##_u64(filter, bl_load64(bl_key_at(keys, i).data))     \
                                 : bl_##verb##_hash(filter, bl_load64(bl_key_at(keys, i).data)))

static bool uses_chunks(const bl_filter *filter, bl_keys keys) {
    return filter->hash_ops != nullptr && keys.count >= BL_GROUP_KEYS;
}

bl_status bl_check_writable(const bl_filter *filter, bool capable) {
    if (filter->read_only) {
        return BL_READ_ONLY;
    }
    return capable ? BL_OK : BL_UNSUPPORTED;
}

bl_status bl_fallback_add(bl_filter *filter, const void *items, size_t count, size_t *done,
                          bl_key_type type) {
    const bl_keys keys = {type, items, count};
    bl_status status = bl_check_writable(filter, filter->info.can_add);
    size_t added = 0;
    while (status == BL_OK && added < keys.count) {
        size_t step = 0;
        if (uses_chunks(filter, keys)) {
            uint64_t buffer[BL_HASH_CHUNK];
            const bl_keys chunk = get_chunk(filter, keys, added, buffer);
            status = filter->hash_ops->add_many(filter->self, chunk.items, chunk.count, &step,
                                                BL_KEY_HASH);
        } else {
            status = CALL_SINGLE(filter, add, keys, added);
            step = status == BL_OK;
        }
        added += step;
    }
    return bl_report_done(status, done, added);
}

bl_status bl_fallback_remove(bl_filter *filter, const void *items, size_t count, size_t *done,
                             bl_key_type type) {
    const bl_keys keys = {type, items, count};
    bl_status status = bl_check_writable(filter, filter->info.can_remove);
    size_t removed = 0;
    while (status == BL_OK && removed < keys.count) {
        status = CALL_SINGLE(filter, remove, keys, removed);
        removed += status == BL_OK;
    }
    return bl_report_done(status, done, removed);
}

void bl_fallback_contains(const bl_filter *filter, const void *items, size_t count, uint8_t *found,
                          bl_key_type type) {
    const bl_keys keys = {type, items, count};
    if (!uses_chunks(filter, keys)) {
        for (size_t i = 0; i < keys.count; i++) {
            found[i] = CALL_SINGLE(filter, contains, keys, i);
        }
        return;
    }
    for (size_t first = 0; first < keys.count; first += BL_HASH_CHUNK) {
        uint64_t buffer[BL_HASH_CHUNK];
        const bl_keys chunk = get_chunk(filter, keys, first, buffer);
        filter->hash_ops->contains_many(filter->self, chunk.items, chunk.count, found + first,
                                        BL_KEY_HASH);
    }
}

/* A batch lookup settles the keys that were there before, and draws the others' lines into cache.
 */
static bl_status add_unseen_chunk(bl_filter *filter, bl_keys keys, uint8_t *seen, size_t *done) {
    if (filter->hash_ops != nullptr && filter->hash_ops->add_unseen != nullptr) {
        return filter->hash_ops->add_unseen(filter->self, keys, seen, done);
    }
    bl_contains_keys(filter, keys, seen);
    for (size_t i = 0; i < keys.count; i++) {
        seen[i] = seen[i] != 0 || CALL_SINGLE(filter, contains, keys, i);
        const bl_status status = seen[i] != 0 ? BL_OK : CALL_SINGLE(filter, add, keys, i);
        if (status != BL_OK) {
            return bl_report_done(status, done, i);
        }
    }
    return bl_report_done(BL_OK, done, keys.count);
}

bl_status bl_fallback_add_unseen(bl_filter *filter, bl_keys keys, uint8_t *seen, size_t *done) {
    const bool takes_hashes = filter->table.data != nullptr || filter->hash_ops != nullptr;
    bl_status status = bl_check_writable(filter, filter->info.can_add);
    size_t first = 0;
    while (status == BL_OK && first < keys.count) {
        uint64_t buffer[BL_HASH_CHUNK];
        size_t step = 0;
        const bl_keys chunk = get_chunk(filter, keys, first, takes_hashes ? buffer : nullptr);
        status = add_unseen_chunk(filter, chunk, seen + first, &step);
        first += step;
    }
    return bl_report_done(status, done, first);
}

bl_status bl_fallback_concurrent_add(bl_filter *filter, const void *items, size_t count,
                                     bl_key_type type) {
    const bl_keys keys = {type, items, count};
    bl_status status = bl_check_writable(filter, filter->info.can_share);
    for (size_t first = 0; status == BL_OK && first < keys.count; first += BL_HASH_CHUNK) {
        uint64_t buffer[BL_HASH_CHUNK];
        const bl_keys chunk = get_chunk(filter, keys, first, buffer);
        status =
            filter->hash_ops->concurrent_add(filter->self, chunk.items, chunk.count, chunk.type);
    }
    return status;
}

void bl_fallback_concurrent_contains(const bl_filter *filter, const void *items, size_t count,
                                     uint8_t *found, bl_key_type type) {
    const bl_keys keys = {type, items, count};
    if (filter->hash_ops == nullptr || !filter->info.can_share) {
        bl_contains_keys(filter, keys, found);
        return;
    }
    for (size_t first = 0; first < keys.count; first += BL_HASH_CHUNK) {
        uint64_t buffer[BL_HASH_CHUNK];
        const bl_keys chunk = get_chunk(filter, keys, first, buffer);
        filter->hash_ops->concurrent_contains(filter->self, chunk.items, chunk.count, found + first,
                                              chunk.type);
    }
}
