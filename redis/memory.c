#include "redis/memory.h"

#include <inttypes.h>

/* Below the server's default proto-max-bulk-len of 512 MiB, so that RESTORE and MIGRATE work. */
constexpr long long DEFAULT_LIMIT_BYTES = 500LL << 20;
/* A dump of this size still has fewer chunks than a cursor can number. */
constexpr long long MAX_LIMIT_BYTES = 512LL << 30;

static long long limit_bytes = DEFAULT_LIMIT_BYTES;
/* Lazy freeing releases filters on another thread, outside any scope. */
static thread_local allocation_scope *current_scope;

bool are_limits_enforced(server_context *context) {
    const int exempt_flags =
        CONTEXT_IS_LOADING | (context != nullptr ? CONTEXT_IS_REPLICATED : CONTEXT_IS_REPLICA);
    return (server.GetContextFlags(context) & exempt_flags) == 0;
}

static bool exceeds_limit(server_context *context, uint64_t bytes) {
    return bytes > (uint64_t)limit_bytes && are_limits_enforced(context);
}

const char *check_filter_size(server_context *context, uint64_t bytes) {
    return exceeds_limit(context, bytes)
               ? format_error("ERR the filter would take %" PRIu64
                              " bytes, which exceeds bloomlab.max-filter-size=%lld",
                              bytes, limit_bytes)
               : nullptr;
}

static void *allocate_memory(size_t bytes) {
    allocation_scope *scope = current_scope;
    if (scope == nullptr) {
        return server.TryAlloc(bytes);
    }
    scope->requested_bytes += bytes;
    scope->is_over_limit =
        !scope->is_unlimited && exceeds_limit(scope->context, scope->requested_bytes);
    void *memory = scope->is_over_limit ? nullptr : server.TryAlloc(bytes);
    if (memory != nullptr) {
        *scope->memory_bytes += server.MallocSize(memory);
    }
    return memory;
}

static void release_memory(void *memory) {
    if (current_scope != nullptr) {
        *current_scope->memory_bytes -= server.MallocSize(memory);
    }
    server.Free(memory);
}

void begin_allocations(allocation_scope *scope) {
    scope->requested_bytes = *scope->memory_bytes;
    current_scope = scope;
}

const char *end_allocations(bl_status status) {
    const allocation_scope *scope = current_scope;
    current_scope = nullptr;
    if (status == BL_OK) {
        return nullptr;
    }
    if (scope->is_over_limit) {
        return check_filter_size(scope->context, scope->requested_bytes);
    }
    /* A refused add sets no message of its own. */
    const bool has_message = status != BL_FULL && status != BL_TOO_MANY_COPIES;
    return format_error("ERR %s", has_message ? bl_last_error() : bl_strerror(status));
}

static long long get_limit(const char *, void *) {
    return limit_bytes;
}

static int set_limit(const char *, long long bytes, void *, server_string **) {
    limit_bytes = bytes;
    return SERVER_OK;
}

bool register_allocator(server_context *context) {
    bl_set_allocator(allocate_memory, release_memory);
    return server.RegisterNumericConfig(context, "max-filter-size", DEFAULT_LIMIT_BYTES,
                                        CONFIG_IS_MEMORY, 1, MAX_LIMIT_BYTES, get_limit, set_limit,
                                        nullptr, nullptr) == SERVER_OK &&
           server.LoadConfigs(context) == SERVER_OK;
}
