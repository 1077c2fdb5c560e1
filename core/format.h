/* The table of formats. A format decides how a filter is stored, and may also fix its layout, its
 * hash and its size. */
#pragma once

#include "core/io/sink.h"
#include "core/io/source.h"

typedef struct bl_format_descriptor {
    const char *name;

    /* All zero for a format that takes any filter. */
    const char *required_spec; /* which then has seed 0 */
    /* Rounds a size to one that the format allows: down if it `is_limit`, and otherwise up. */
    bl_status (*round_bits)(uint64_t *bits, bool is_limit);
    /* In place of the kernels' XXH3, for byte strings and integers. */
    void (*hash_keys)(const void *items, size_t count, uint64_t *hashes, bl_key_type type);

    uint8_t first_byte; /* which tells the formats apart */
    uint64_t (*get_size)(const bl_filter *filter);
    bl_status (*write)(const bl_filter *filter, bl_sink *sink);
    /* Reads what follows the first byte, which is `first`. */
    bl_status (*read)(bl_source *source, uint8_t first, bl_filter **out);
    /* A filter that uses the image where it lies. NULL if the table has to be copied. */
    bl_status (*view)(const void *image, size_t bytes, bl_filter **out);
} bl_format_descriptor;

/* NULL for a value that is no format. */
const bl_format_descriptor *bl_get_format(bl_format format);

/* The format that starts with this byte or else the native one, whose reader names the problem. */
const bl_format_descriptor *bl_detect_format(uint8_t first_byte);
