/* Bulk adds to a table beyond the caches. The updates are first sorted into partitions, each for a
 * slice of the table that fits in cache, so that memory is only ever read and written in sequence.
 * Updates commute, so the table ends as after plain adds. */
#pragma once

#include "variants/kernel/hash.h"

typedef struct bl_bulk_methods {
    typeof((bl_ops){}.add_many) add_many; /* the plain path */
    size_t key_entries;                   /* blocks or cells for each key */

    /* One of these two applies a partition. Blocks are given as hashes, with which their addresses
     * rise: the key's own, and then its products with bl_salts64[1] and on. */
    typeof((bl_ops){}.add_many) add_blocks;
    void (*update_cells)(uint8_t *slice, const uint32_t *cells, size_t count);
} bl_bulk_methods;

#define bl_add_partitioned BL_ISA_SYMBOL(bl_add_partitioned)
void bl_add_partitioned(bl_table *table, const bl_keys *keys, const bl_bulk_options *options,
                        const bl_bulk_methods *methods);

/* Defines name_add_bulk from the initialisers of bl_bulk_methods, which may use `table`. */
#define BL_DEFINE_BULK_ADD(name, ...)                                                              \
    static bl_status name##_add_bulk(void *self, bl_keys keys, const bl_bulk_options *options) {   \
        bl_table *table = self;                                                                    \
        bl_add_partitioned(table, &keys, options, &(bl_bulk_methods){__VA_ARGS__});                \
        return BL_OK;                                                                              \
    }
