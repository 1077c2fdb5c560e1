/* Internal to the line reader: chunks of complete lines, from each input file in turn. */
#pragma once

#include "harness/input/text_stream.h"

constexpr size_t LINE_READ_BYTES = 256 << 10;

typedef struct line_chunk {
    const char *name; /* of its file */
    char *text;
    size_t capacity;
    bl_key *lines;
    size_t count;
    uint64_t first_line_number; /* in its file, from 1 */
    uint64_t bytes_read;        /* of all files so far, before decoding */
    bool ends_file;             /* then it has at most one line */
    bool is_last;
    char *error; /* set in the last chunk if reading failed */
} line_chunk;

typedef struct line_source {
    const char *const *paths; /* those not yet opened */
    size_t path_count;
    input_file file;
    bool keeps_empty_lines;

    text_stream *stream; /* NULL between files */
    uint64_t lines_read;
    const char *partial_line; /* at the end of the latest chunk */
    size_t partial_line_bytes;
} line_source;

/* Reads until there is a complete line or the file ends. The latest chunk must be unchanged, and
 * may be `chunk`. */
void line_chunk_fill(line_chunk *chunk, line_source *source);
void line_chunk_clear(line_chunk *chunk);
