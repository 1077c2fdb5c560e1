/* The floor's table, and its batches, which are compiled once for each ISA. */
#pragma once

#include "variants/kernel/hash.h"

constexpr size_t FLOOR_MAX_LINES = 4;

typedef struct floor_table floor_table;
/* `count` is a multiple of BL_GROUP_KEYS. Without `found`, this adds. */
typedef void floor_batch(const floor_table *table, const uint64_t *keys, size_t count,
                         uint8_t *found);
floor_batch floor_batch_scalar, floor_batch_neon, floor_batch_avx2, floor_batch_avx512;

struct floor_table {
    floor_batch *run;
    uint8_t *data;
    size_t bytes;
    uint64_t seed;
    uint32_t cache_lines;
    unsigned lines; /* touched by each key */
    bool prefetch;
};

static const int FLOOR_SHIFTS[FLOOR_MAX_LINES] = {32, 0, 16, 8};

/* The byte that a hash, or lanes of them, accesses in its line-th cache line. */
#define FLOOR_OFFSET(table, hash, line)                                                            \
    (BL_MUL32((hash) >> FLOOR_SHIFTS[line], (table).cache_lines) >> 26)
