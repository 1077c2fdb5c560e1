/* The state of a built-in filter: one flat buffer that the core owns, and constants for kernels. */
#pragma once

#include <bloomlab/variant.h>

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "tables and keys are little-endian");

constexpr size_t BL_LINE_BYTES = 64;

/* A range [0, size) that a hash can be reduced to with 32-bit multiplies:
 * size = factor << (32 - shift). */
typedef struct bl_range {
    uint64_t size;
    uint64_t factor;
    uint64_t shift;
} bl_range;

typedef struct bl_table {
    uint8_t *data;        /* aligned to a word, and for speed to a cache line */
    uint64_t word_secret; /* the part of XXH3 on 8-byte keys that depends only on the seed */

    /* Set by the variant's attach function. */
    bl_range range;
    size_t probes;
    size_t straddle_bytes;  /* of a block that may cross cache lines, less one; otherwise 0 */
    uint64_t constants[12]; /* room for the variant's own struct */

    /* Whether prefetching pays: where a key accesses one cache line, and where it accesses more. */
    bool prefetch_one, prefetch_many;
    unsigned build_threads; /* that the build method may use; 0 means 1 */
    size_t bytes;
    bl_shape shape;
} bl_table;

/* Kernels load and store whole words, so a table's memory ends on a word's end. */
static inline uint64_t bl_get_table_allocation(uint64_t bits) {
    return (bits + 63) / 64 * 8;
}

/* A size above 2^32 keeps its 32 leading bits, which idles under a billionth of the table. */
static inline bl_range bl_make_range(uint64_t size) {
    uint64_t dropped = size >> 32 == 0 ? 0 : 32 - (uint64_t)__builtin_clzll(size);
    uint64_t factor = size >> dropped;
    return (bl_range){.size = factor << dropped, .factor = factor, .shift = 32 - dropped};
}

/* Sets all that does not depend on the variant. */
void bl_table_init(bl_table *table, const bl_shape *shape, uint8_t *data);
