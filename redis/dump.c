#include "redis/dump.h"

#include "redis/memory.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

constexpr size_t CHUNK_BYTES = 16 << 20;

/* A cursor is the chunk's number from 1, then a flag for the last chunk, then a payload: the item
 * count in the last chunk, which the file does not store, and the revision in the others. So a
 * plain 1, 2, 3 loads a file that was built offline. Cursors fit the 53 bits of a double. */
constexpr uint64_t NUMBER_MASK = 0xffff;
constexpr uint64_t LAST_CHUNK_FLAG = 1 << 16;
constexpr int PAYLOAD_SHIFT = 17;
constexpr uint64_t REVISION_MASK = (UINT64_C(1) << 36) - 1;

static size_t get_min_size(size_t a, size_t b) {
    return a < b ? a : b;
}

/* ---- Dumping ---- */

/* `index` counts from 0, and is that of a chunk of the file. */
static dump_chunk save_chunk(const filter_value *value, uint64_t index, uint64_t revision) {
    const size_t offset = index * CHUNK_BYTES;
    const size_t remaining_bytes = bl_saved_bytes(value->filter) - offset;
    dump_chunk chunk = {.cursor = index + 1, .bytes = get_min_size(remaining_bytes, CHUNK_BYTES)};
    chunk.cursor |= chunk.bytes == remaining_bytes
                        ? LAST_CHUNK_FLAG | (value->item_count << PAYLOAD_SHIFT)
                        : revision << PAYLOAD_SHIFT;
    chunk.data = server.Alloc(chunk.bytes);
    (void)bl_save_range(value->filter, offset, chunk.data, chunk.bytes);
    return chunk;
}

const char *dump_next_chunk(const filter_value *value, uint64_t cursor, dump_chunk *out) {
    const uint64_t index = cursor & NUMBER_MASK;
    const uint64_t revision = value->revision & REVISION_MASK;
    *out = (dump_chunk){};
    if ((cursor & LAST_CHUNK_FLAG) != 0) {
        return nullptr;
    }
    /* The checksum would refuse a mixture of two revisions, but only when the dump is needed. */
    if ((cursor != 0 && cursor >> PAYLOAD_SHIFT != revision) ||
        index * CHUNK_BYTES >= bl_saved_bytes(value->filter)) {
        return "ERR the filter has changed during the dump, or the cursor is not from this dump: "
               "restart from cursor 0, or COPY the key and dump the copy";
    }
    *out = save_chunk(value, index, revision);
    return nullptr;
}

/* Keeps the number of chunks, so that the client's next one follows on. */
static void visit_partial_chunks(const file_buffer *partial, void (*visit)(void *, dump_chunk),
                                 void *state) {
    const size_t max_bytes = (partial->received_bytes / partial->chunk_count) + sizeof(file_header);
    size_t offset = 0;
    for (uint64_t number = 1; number <= partial->chunk_count; number++) {
        const size_t bytes = get_min_size(partial->received_bytes - offset, max_bytes);
        visit(state,
              (dump_chunk){.cursor = number, .data = partial->data + offset, .bytes = bytes});
        offset += bytes;
    }
}

void visit_chunks(const filter_value *value, void (*visit)(void *state, dump_chunk chunk),
                  void *state) {
    if (value->filter == nullptr) {
        visit_partial_chunks(&value->file, visit, state);
        return;
    }
    for (uint64_t index = 0; index * CHUNK_BYTES < bl_saved_bytes(value->filter); index++) {
        const dump_chunk chunk = save_chunk(value, index, 0);
        visit(state, chunk);
        server.Free(chunk.data);
    }
}

/* ---- Loading ---- */

/* Takes the file's size from its header, which starts the first chunk. */
static const char *allocate_file(server_context *context, dump_chunk chunk, file_buffer *out) {
    file_header header = {};
    memcpy(&header, chunk.data, get_min_size(chunk.bytes, sizeof header));
    if (memcmp(header.magic, "\211BLOOM\r\n", sizeof header.magic) != 0) {
        return "ERR chunk 1 does not start a bloomlab filter file; the dumps of RedisBloom and "
               "valkey-bloom, and Parquet filters, cannot be loaded";
    }
    if (chunk.bytes < sizeof header) {
        return format_error("ERR chunk 1 has %zu bytes, and must hold the header of %zu",
                            chunk.bytes, sizeof header);
    }
    RETURN_IF_ERROR(check_filter_size(context, header.file_bytes));
    /* The limit may not apply, and the server's allocator aborts on sizes near SIZE_MAX. */
    uint8_t *allocation = header.file_bytes <= PTRDIFF_MAX / 2
                              ? server.TryAlloc(header.file_bytes + BL_IMAGE_ALIGNMENT)
                              : nullptr;
    if (allocation == nullptr) {
        return format_error("ERR not enough memory to load %" PRIu64 " bytes", header.file_bytes);
    }
    *out = (file_buffer){.allocation = allocation,
                         .data = allocation + (-(uintptr_t)allocation % BL_IMAGE_ALIGNMENT),
                         .bytes = header.file_bytes};
    return nullptr;
}

static uint64_t estimate_item_count(const bl_filter *filter) {
    bl_health_report health;
    (void)bl_health(filter, &health);
    return (uint64_t)fmin(fmax(round(health.estimated_keys), 0), (double)BL_MAX_CAPACITY);
}

static const char *append_chunk(filter_value *value, file_buffer *file, dump_chunk chunk) {
    const bool is_marked_last = (chunk.cursor & LAST_CHUNK_FLAG) != 0;
    const size_t end = file->received_bytes + chunk.bytes;
    if (end > file->bytes || (end < file->bytes && is_marked_last)) {
        return format_error("ERR damaged: the chunks have %zu bytes, but the file has %zu", end,
                            file->bytes);
    }
    memcpy(file->data + file->received_bytes, chunk.data, chunk.bytes);
    file->received_bytes = end;
    file->chunk_count++;
    if (end == file->bytes) {
        RETURN_IF_ERROR(load_filter(value, file));
        value->item_count =
            is_marked_last ? chunk.cursor >> PAYLOAD_SHIFT : estimate_item_count(value->filter);
    }
    return nullptr;
}

const char *load_chunk(server_context *context, filter_value *value, dump_chunk chunk) {
    const uint64_t number = chunk.cursor & NUMBER_MASK;
    file_buffer file = value->file;
    if (number == 1) {
        RETURN_IF_ERROR(allocate_file(context, chunk, &file));
    } else if (number != file.chunk_count + 1) {
        return format_error("ERR chunks are missing or out of order: expected chunk %" PRIu64
                            ", but cursor=%" PRIu64 " is that of chunk %" PRIu64,
                            file.chunk_count + 1, chunk.cursor, number);
    }
    const char *error = append_chunk(value, &file, chunk);
    if (number == 1) {
        server.Free(error != nullptr ? file.allocation : value->file.allocation);
    }
    RETURN_IF_ERROR(error);
    value->file = file;
    /* A filter of several tables has copied them. */
    if (value->filter != nullptr && bl_table_bytes(value->filter) == nullptr) {
        server.Free(file.allocation);
        value->file = (file_buffer){};
    }
    return nullptr;
}
