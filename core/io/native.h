/* bloomlab's own file format, as docs/file-format.md describes it. */
#pragma once

#include "core/format.h"

#define BL_FILE_MAGIC "\211BLOOM\r\n"
constexpr uint8_t BL_FILE_FIRST_BYTE = 0211;
constexpr uint32_t BL_FILE_VERSION = 2;

/* Every version keeps this layout, so a newer file can be told from a damaged one. */
typedef struct bl_file_header {
    char magic[8];
    uint32_t version;
    uint32_t stage_count; /* 0 unless the filter is composite */
    uint64_t file_bytes;
    uint64_t checksum; /* of the fields above */
} bl_file_header;

/* One for the filter, then one for each stage. */
typedef struct bl_file_record {
    char spec[120];
    uint64_t key_encoding; /* in version 1, part of the zeros that end the spec */
    uint64_t capacity;
    double fpr;
    uint64_t bits;
    uint64_t seed;
    uint64_t table_bytes; /* 0 for a composite filter */
    uint64_t state;       /* of a composite filter, as in bl_parts */
} bl_file_record;

static_assert(sizeof(bl_file_header) == 32 && sizeof(bl_file_record) == 176);

/* Where the first table starts. */
static inline uint64_t bl_file_get_tables_offset(uint32_t stage_count) {
    uint64_t bytes =
        sizeof(bl_file_header) + ((stage_count + UINT64_C(1)) * sizeof(bl_file_record));
    return (bytes + 63) / 64 * 64;
}

/* A table with its zeros: at least 8, then up to a cache line's end. */
static inline uint64_t bl_file_get_padded_bytes(uint64_t table_bytes) {
    return (table_bytes + 8 + 63) / 64 * 64;
}

/* The methods of bl_native_format. */
uint64_t bl_native_get_size(const bl_filter *filter);
[[nodiscard]] bl_status bl_native_write(const bl_filter *filter, bl_sink *sink);
