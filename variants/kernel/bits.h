/* Whole-table work on arrays of bits. */
#pragma once

#include "variants/kernel/table.h"

/* The merge method of every bit-array filter. */
void bl_merge_bits(void *into, const void *from);

/* Set bits among `count` bytes. */
uint64_t bl_count_bits(const uint8_t *bytes, size_t count);

/* Blocks of equal parts, in each of which a lookup makes `probes` probes. */
typedef struct bl_block_geometry {
    uint64_t blocks;
    size_t step_bytes; /* from one block's start to the next */
    size_t parts;
    size_t part_bytes;
    size_t probes;
} bl_block_geometry;

/* Sets the report's fill and fpr. */
void bl_get_block_health(const bl_table *table, bl_block_geometry geometry,
                         bl_health_report *report);
