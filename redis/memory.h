/* The library's allocator: it takes the server's memory, counts it for each filter, and enforces
 * bloomlab.max-filter-size before it allocates. */
#pragma once

#include "redis/server.h"

#include <bloomlab.h>

/* Registers the setting and gives the library its allocator. */
[[nodiscard]] bool register_allocator(server_context *context);

/* False for what a primary has already accepted: the replication stream, the AOF and RDB files.
 * Refusing that would lose items. `context` is NULL while a value is deserialized. */
bool are_limits_enforced(server_context *context);

typedef struct allocation_scope {
    server_context *context;
    size_t *memory_bytes;   /* the filter's count, which follows each allocation and release */
    size_t requested_bytes; /* that count at the start, plus every request since */
    bool is_unlimited;
    bool is_over_limit;
} allocation_scope;

/* This thread's allocations belong to `scope` until end_allocations. */
void begin_allocations(allocation_scope *scope);
/* The error for the status of the library call that was made in the scope, or NULL. */
const char *end_allocations(bl_status status);

/* An error if a filter of `bytes` bytes would pass the limit. */
const char *check_filter_size(server_context *context, uint64_t bytes);
