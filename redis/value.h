/* The value under a key: a filter, or the chunks of one that have been loaded so far. */
#pragma once

#include "redis/server.h"

#include <bloomlab.h>

/* The chunks of a filter file that have arrived. */
typedef struct file_buffer {
    void *allocation;
    uint8_t *data; /* in `allocation`, aligned to BL_IMAGE_ALIGNMENT */
    size_t bytes;  /* of the whole file */
    size_t received_bytes;
    uint64_t chunk_count;
} file_buffer;

typedef struct filter_value {
    bl_filter *filter;   /* NULL until the last chunk is loaded */
    uint64_t item_count; /* adds that returned 1 */
    uint64_t max_items;  /* UINT64_MAX for a filter that grows or forgets */
    uint64_t revision;   /* new after each change, and unique among this server's values */
    size_t memory_bytes; /* held by `filter` */
    bl_key_encoding key_encoding;
    bool can_add;
    bool forgets;
    file_buffer file; /* after the last chunk, it holds the table of a flat filter */
} filter_value;

/* So that a dump cursor from before a restart, or from another server, matches no value. */
void randomize_revisions(void);

/* A value with neither a filter nor chunks. */
filter_value *new_value(void);
/* NULL is allowed. */
void free_value(filter_value *value);
size_t get_value_bytes(const filter_value *value);

/* These give a value its filter. */
const char *create_filter(server_context *context, filter_value *value, const bl_config *config);
const char *clone_filter(filter_value *value, const filter_value *source);
/* A flat filter keeps its table in `file`, which must then outlive it. */
const char *load_filter(filter_value *value, const file_buffer *file);

typedef struct add_result {
    size_t done;       /* keys that are now in the filter, each with its `seen` set */
    const char *error; /* why the next key was refused */
    bool is_changed;
} add_result;

add_result add_keys(server_context *context, filter_value *value, bl_keys keys, uint8_t *seen);
