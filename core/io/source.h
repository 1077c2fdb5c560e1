/* Where a filter is read from: a stream or memory. */
#pragma once

#include <bloomlab.h>

constexpr uint64_t BL_UNKNOWN_LENGTH = UINT64_MAX;

typedef struct bl_source {
    FILE *stream;
    const uint8_t *memory; /* the first byte, if there is no stream */
    uint64_t length;       /* may be unknown, for a stream */
    uint64_t position;
    bool whole; /* nothing may follow the filter */
} bl_source;

/* A block of memory, and how to release it. */
typedef struct bl_memory {
    void *start;
    size_t bytes;
    void (*release)(void *start, size_t bytes);
} bl_memory;

/* A file's bytes in memory. */
typedef struct bl_image {
    uint8_t *data; /* aligned to BL_IMAGE_ALIGNMENT */
    bl_memory memory;
} bl_image;

/* Reads up to `bytes`; fewer only at the end. */
[[nodiscard]] bl_status bl_source_read(bl_source *source, void *into, size_t bytes,
                                       size_t *read_count);

/* Refuses a source whose length is known and does not suit a filter that ends at `end`. */
[[nodiscard]] bl_status bl_source_check_length(const bl_source *source, uint64_t end);

/* The last `bytes` bytes of a filter, placed after `prefix_bytes` bytes that the caller fills in.
 * `bytes` comes from the input, so memory is taken only for what is really there. */
[[nodiscard]] bl_status bl_source_read_rest(bl_source *source, size_t prefix_bytes, uint64_t bytes,
                                            bl_image *out);
