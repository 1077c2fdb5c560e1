#include "redis/value.h"

#include "redis/memory.h"
#include "redis/templates.h"

static uint64_t last_revision;

void randomize_revisions(void) {
    server.GetRandomBytes(&last_revision, sizeof last_revision);
}

filter_value *new_value(void) {
    filter_value *value = server.Alloc(sizeof *value);
    *value = (filter_value){};
    return value;
}

void free_value(filter_value *value) {
    if (value != nullptr) {
        bl_free(value->filter);
        server.Free(value->file.allocation);
        server.Free(value);
    }
}

size_t get_value_bytes(const filter_value *value) {
    void *allocation = value->file.allocation;
    return sizeof *value + value->memory_bytes +
           (allocation != nullptr ? server.MallocSize(allocation) : 0);
}

/* Copies what each command needs, since bl_describe takes longer than a lookup. */
static const char *finish_filter(filter_value *value, bl_status status) {
    RETURN_IF_ERROR(end_allocations(status));
    bl_info info;
    bl_describe(value->filter, &info);
    value->max_items = info.can_grow || info.forgets ? UINT64_MAX : info.shape.capacity;
    value->key_encoding = info.key_encoding;
    value->can_add = info.can_add;
    value->forgets = info.forgets;
    value->revision = ++last_revision;
    return nullptr;
}

const char *create_filter(server_context *context, filter_value *value, const bl_config *config) {
    const bl_filter *template = find_template(config);
    allocation_scope scope = {.context = context, .memory_bytes = &value->memory_bytes};
    begin_allocations(&scope);
    RETURN_IF_ERROR(finish_filter(value, template != nullptr ? bl_clone(template, &value->filter)
                                                             : bl_create(config, &value->filter)));
    if (template == nullptr) {
        remember_template(config, value->filter);
    }
    return nullptr;
}

/* A copy would double the memory, and block the server ten times as long as the checksum does. */
static bl_status open_file(const file_buffer *file, bl_filter **out) {
    bl_filter *view = nullptr;
    bl_status status = bl_view_memory(file->data, file->bytes, &view);
    if (status != BL_OK) {
        return status;
    }
    bl_info info;
    bl_describe(view, &info);
    uint8_t *table = (uint8_t *)bl_table_bytes(view);
    status = table != nullptr ? bl_open_table(&info, table, file->data + file->bytes - table, out)
                              : bl_clone(view, out);
    bl_free(view);
    return status;
}

const char *load_filter(filter_value *value, const file_buffer *file) {
    /* The size was checked at the first chunk. */
    allocation_scope scope = {.memory_bytes = &value->memory_bytes, .is_unlimited = true};
    begin_allocations(&scope);
    return finish_filter(value, open_file(file, &value->filter));
}

const char *clone_filter(filter_value *value, const filter_value *source) {
    allocation_scope scope = {.memory_bytes = &value->memory_bytes, .is_unlimited = true};
    begin_allocations(&scope);
    value->item_count = source->item_count;
    return finish_filter(value, bl_clone(source->filter, &value->filter));
}

/* Adds keys from result->done on, up to `max_count` of them. */
static void add_batch(server_context *context, filter_value *value, bl_keys keys, uint8_t *seen,
                      uint64_t max_count, add_result *result) {
    const size_t first = result->done;
    const size_t count = keys.count - first < max_count ? keys.count - first : max_count;
    size_t done = 0;
    allocation_scope scope = {.context = context, .memory_bytes = &value->memory_bytes};
    begin_allocations(&scope);
    result->error = end_allocations(
        bl_add_unseen_keys(value->filter, bl_keys_slice(keys, first, count), seen + first, &done));
    result->done += done;
    for (size_t i = first; i < result->done; i++) {
        value->item_count += seen[i] == 0;
    }
}

/* A full filter still answers 0 for the keys that it has. */
static void skip_seen_keys(const filter_value *value, bl_keys keys, uint8_t *seen,
                           add_result *result) {
    bl_contains_keys(value->filter, bl_keys_slice(keys, result->done, keys.count - result->done),
                     seen + result->done);
    while (result->done < keys.count && seen[result->done] != 0) {
        result->done++;
    }
    result->error = result->done < keys.count ? "ERR non scaling filter is full" : nullptr;
}

add_result add_keys(server_context *context, filter_value *value, bl_keys keys, uint8_t *seen) {
    const uint64_t initial_item_count = value->item_count;
    add_result result = {};
    while (result.done < keys.count && result.error == nullptr) {
        if (value->item_count < value->max_items) {
            add_batch(context, value, keys, seen, value->max_items - value->item_count, &result);
        } else if (are_limits_enforced(context)) {
            skip_seen_keys(value, keys, seen, &result);
        } else {
            add_batch(context, value, keys, seen, UINT64_MAX, &result);
        }
    }
    /* A filter that forgets renews the keys that it has seen. */
    result.is_changed = value->forgets ? result.done > 0 : value->item_count > initial_item_count;
    if (result.is_changed) {
        value->revision = ++last_revision;
    }
    return result;
}
