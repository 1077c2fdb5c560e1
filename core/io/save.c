#include "core/filter.h"
#include "core/io/replace.h"
#include "core/io/system.h"
#include "variants/kernel/error.h"

size_t bl_saved_bytes(const bl_filter *filter) {
    return filter->builtin != nullptr ? filter->format->get_size(filter) : 0;
}

static bl_status write_filter(const bl_filter *filter, bl_sink sink) {
    if (filter->builtin == nullptr) {
        return bl_fail(BL_UNSUPPORTED, "%s is not a built-in variant, so it cannot be saved",
                       filter->info.spec);
    }
    return filter->format->write(filter, &sink);
}

bl_status bl_save_memory(const bl_filter *filter, void *buffer, size_t capacity) {
    size_t bytes = bl_saved_bytes(filter);
    if (capacity < bytes) {
        return bl_fail(BL_INVALID, "the filter takes %zu bytes, and the buffer has %zu", bytes,
                       capacity);
    }
    return bl_save_range(filter, 0, buffer, bytes);
}

bl_status bl_save_range(const bl_filter *filter, size_t offset, void *buffer, size_t bytes) {
    const size_t file_bytes = bl_saved_bytes(filter);
    if (offset > file_bytes || bytes > file_bytes - offset) {
        return bl_fail(BL_INVALID, "offset=%zu and bytes=%zu pass the end of a file of %zu bytes",
                       offset, bytes, file_bytes);
    }
    return write_filter(filter,
                        (bl_sink){.memory = buffer, .first = offset, .end = offset + bytes});
}

bl_status bl_save_stream(const bl_filter *filter, FILE *stream) {
    BL_TRY(write_filter(filter, (bl_sink){.stream = stream, .end = UINT64_MAX}));
    return fflush(stream) == 0 ? BL_OK : bl_fail_io("write");
}

bl_status bl_save(const bl_filter *filter, const char *path) {
    return bl_replace_file(path, bl_save_stream, filter);
}
