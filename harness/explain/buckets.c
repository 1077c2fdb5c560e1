#include "harness/explain/trace.h"

uint64_t compute_fingerprint(const trace *self, const traced_key *key) {
    const size_t length = strlen(key->text);
    bl_add(self->empty_filter, key->text, length);
    uint64_t fingerprint = 0;
    for (size_t i = 0; i < key->count; i++) {
        for (uint64_t slot = 0; slot < self->group_cells; slot++) {
            fingerprint |= read_cell(self->empty_filter, self->cell_bits,
                                     (key->positions[i] * self->group_cells) + slot);
        }
    }
    bl_remove(self->empty_filter, key->text, length);
    return fingerprint;
}

size_t count_fingerprint_copies(const trace *self, const traced_key *key, uint64_t bucket) {
    size_t copies = 0;
    for (uint64_t slot = 0; slot < self->group_cells; slot++) {
        copies += trace_get_cell(self, (bucket * self->group_cells) + slot) == key->fingerprint;
    }
    return copies;
}

/* The added keys that are recorded in `bucket` with this key's fingerprint. */
static size_t count_recorded_copies(const trace *self, const traced_key *key, uint64_t bucket) {
    const GPtrArray *owners = trace_get_owners(self, bucket);
    size_t copies = 0;
    for (size_t i = 0; i < owners->len; i++) {
        const traced_key *owner = owners->pdata[i];
        copies += owner->bucket == (int64_t)bucket && owner->fingerprint == key->fingerprint;
    }
    return copies;
}

/* Records the key in one of its buckets that has a copy of its fingerprint not yet recorded. */
static void locate_fingerprint(const trace *self, traced_key *key) {
    key->bucket = BUCKET_STASH;
    for (size_t i = 0; i < key->count && key->bucket == BUCKET_STASH; i++) {
        const uint64_t bucket = key->positions[i];
        if (count_fingerprint_copies(self, key, bucket) >
            count_recorded_copies(self, key, bucket)) {
            key->bucket = (int64_t)bucket;
        }
    }
}

static bool was_evicted(const trace *self, const traced_key *key) {
    return key->bucket >= 0 && count_fingerprint_copies(self, key, (uint64_t)key->bucket) <
                                   count_recorded_copies(self, key, (uint64_t)key->bucket);
}

bool add_to_buckets(trace *self, traced_key *key) {
    if (bl_add(self->filter, key->text, strlen(key->text)) != BL_OK) {
        return false;
    }
    for (size_t i = 0; i < self->added->len; i++) {
        traced_key *other = self->added->pdata[i];
        if (was_evicted(self, other)) {
            eviction move = {.cause = key, .key = other, .from_bucket = (uint64_t)other->bucket};
            locate_fingerprint(self, other);
            move.to_bucket = (uint64_t)other->bucket;
            g_array_append_val(self->evictions, move);
        }
    }
    locate_fingerprint(self, key);
    key->first_bucket = key->bucket;
    return true;
}
