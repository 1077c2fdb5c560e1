/* The hashes of a whole input, buffered at 8 bytes per key until the filter can be sized. */
#pragma once

#include "harness/input/lines.h"

typedef struct hash_list {
    uint64_t *hashes;
    size_t count;
    size_t capacity;
} hash_list;

void hash_list_clear(hash_list *list);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(hash_list, hash_list_clear)

/* Appends the hashes of whole batches while the list stays within max_count, which is at least
 * LINE_BATCH_KEYS. Returns false at the end of input. */
bool hash_next_lines(hash_list *list, line_reader *lines, const bl_filter *hasher,
                     size_t max_count);
/* One hash per line, in input order, by the hash function and seed of `hasher`. */
hash_list hash_all_lines(line_reader *lines, const bl_filter *hasher);
/* One hash per distinct line, unordered. Memory is proportional to the distinct count. */
hash_list hash_distinct_lines(line_reader *lines, const bl_filter *hasher);
