/* Where a filter is written: a stream, or memory that takes a range of the file's bytes. */
#pragma once

#include <bloomlab.h>

typedef struct bl_sink {
    FILE *stream;
    uint8_t *memory; /* if there is no stream: gets bytes [first, end) of the file */
    uint64_t first;
    uint64_t end;
    uint64_t offset; /* in the file, of the next byte that is written */
} bl_sink;

[[nodiscard]] bl_status bl_sink_write(bl_sink *sink, const void *data, size_t bytes);
