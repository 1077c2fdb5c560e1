/* One key against many filters: hash once, prefetch in each filter, and then test each. The default
 * layout needs no call for either, which would cost as much as the lookup. */
#include "core/filter.h"

static inline void prefetch_in_filter(const bl_filter *filter, uint64_t hash) {
    if (filter->view.table != nullptr) {
        __builtin_prefetch(bl_inline_find_block(&filter->view, hash));
    } else {
        bl_prefetch_hash(filter, hash);
    }
}

static inline bool test_in_filter(const bl_filter *filter, uint64_t hash, const void *key,
                                  size_t length) {
    if (filter->view.table != nullptr) {
        return bl_simd_contains_hash(&filter->view, hash);
    }
    /* A custom variant has a hash of its own. */
    return filter->builtin != nullptr ? filter->ops.contains_hash(filter->self, hash)
                                      : bl_contains(filter, key, length);
}

void bl_contains_in_filters(const bl_filter *const *filters, size_t filter_count, const void *key,
                            size_t length, uint8_t *found) {
    /* More misses than this cannot be in flight at once. */
    constexpr size_t max_group = 64;
    const bl_format_descriptor *format = nullptr;
    uint64_t seed = 0;
    uint64_t hash = 0;
    for (size_t first = 0; first < filter_count; first += max_group) {
        const size_t count = filter_count - first < max_group ? filter_count - first : max_group;
        uint64_t hashes[max_group];
        for (size_t i = 0; i < count; i++) {
            const bl_filter *filter = filters[first + i];
            if (filter->format != format || filter->table.shape.seed != seed) {
                hash = bl_hash(filter, key, length);
                format = filter->format;
                seed = filter->table.shape.seed;
            }
            hashes[i] = hash;
            prefetch_in_filter(filter, hash);
        }
        for (size_t i = 0; i < count; i++) {
            found[first + i] = test_in_filter(filters[first + i], hashes[i], key, length);
        }
    }
}
