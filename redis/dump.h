/* A value as a filter file in numbered chunks. BF.SCANDUMP, BF.LOADCHUNK, RDB files and AOF
 * rewrites all use this form. */
#pragma once

#include "redis/value.h"

typedef struct dump_chunk {
    uint64_t cursor; /* 0 marks the end of a dump */
    uint8_t *data;
    size_t bytes;
} dump_chunk;

/* The chunk after the one that had `cursor`, or the first for 0. The caller frees its data. */
const char *dump_next_chunk(const filter_value *value, uint64_t cursor, dump_chunk *out);

/* Visits the chunks from which load_chunk rebuilds a value, even a partly loaded one. */
void visit_chunks(const filter_value *value, void (*visit)(void *state, dump_chunk chunk),
                  void *state);

/* Appends a chunk to a value that has no filter yet; chunk 1 starts afresh. The last chunk gives
 * the value its filter. An error changes nothing. */
const char *load_chunk(server_context *context, filter_value *value, dump_chunk chunk);

/* The header of a filter file, as in docs/file-format.md. */
typedef struct file_header {
    char magic[8];
    uint32_t version;
    uint32_t stage_count;
    uint64_t file_bytes;
    uint64_t checksum;
} file_header;
