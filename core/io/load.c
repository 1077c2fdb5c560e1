#include "core/filter.h"
#include "core/io/source.h"
#include "core/io/system.h"
#include "variants/kernel/error.h"

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static_assert(BL_IMAGE_ALIGNMENT == BL_LINE_BYTES);

static bl_status load_source(bl_source source, bl_filter **out) {
    *out = nullptr;
    uint8_t first = 0;
    size_t read_count;
    BL_TRY(bl_source_read(&source, &first, 1, &read_count));
    return read_count == 0 ? bl_fail(BL_DAMAGED, "not a filter: it is empty")
                           : bl_detect_format(first)->read(&source, first, out);
}

/* What is left of a regular file. */
static uint64_t get_remaining_length(FILE *stream) {
    struct stat file;
    off_t position = ftello(stream);
    if (position < 0 || fstat(fileno(stream), &file) != 0 || !S_ISREG(file.st_mode) ||
        position > file.st_size) {
        return BL_UNKNOWN_LENGTH;
    }
    return (uint64_t)(file.st_size - position);
}

bl_status bl_load_stream(FILE *stream, bl_filter **out) {
    return load_source((bl_source){.stream = stream, .length = get_remaining_length(stream)}, out);
}

bl_status bl_load_memory(const void *image, size_t bytes, bl_filter **out) {
    return load_source((bl_source){.memory = image, .length = bytes, .whole = true}, out);
}

static bl_status load_file(FILE *file, bl_filter **out) {
    return load_source(
        (bl_source){.stream = file, .length = get_remaining_length(file), .whole = true}, out);
}

static bl_status open_file_with(const char *path, bl_status (*use)(FILE *, bl_filter **),
                                bl_filter **out) {
    *out = nullptr;
    FILE *file = fopen(path, "rbe");
    if (file == nullptr) {
        return bl_fail_io("open");
    }
    bl_status status = use(file, out);
    bl_close_stream(file);
    return status;
}

bl_status bl_load(const char *path, bl_filter **out) {
    return open_file_with(path, load_file, out);
}

/* ---- Without a copy ---- */

static bl_status set_read_only(bl_status status, bl_filter **out) {
    if (status == BL_OK) {
        bl_filter_set_read_only(*out);
    }
    return status;
}

bl_status bl_view_memory(const void *image, size_t bytes, bl_filter **out) {
    *out = nullptr;
    const bl_format_descriptor *format =
        bytes > 0 ? bl_detect_format(*(const uint8_t *)image) : nullptr;
    if (format == nullptr || format->view == nullptr) {
        return set_read_only(bl_load_memory(image, bytes, out), out);
    }
    if ((uintptr_t)image % BL_IMAGE_ALIGNMENT != 0) {
        return bl_fail(BL_INVALID,
                       "image=%p is not aligned to %d bytes; bl_load_memory takes any address",
                       image, BL_IMAGE_ALIGNMENT);
    }
    return set_read_only(format->view(image, bytes, out), out);
}

static void unmap_memory(void *memory, size_t bytes) {
    munmap(memory, bytes);
}

static bl_status map_file(FILE *file, bl_filter **out) {
    uint64_t bytes = get_remaining_length(file);
    uint8_t first;
    if (bytes == BL_UNKNOWN_LENGTH || pread(fileno(file), &first, 1, 0) != 1 ||
        bl_detect_format(first)->view == nullptr) {
        return set_read_only(load_file(file, out), out);
    }
    void *memory = mmap(nullptr, bytes, PROT_READ, MAP_SHARED, fileno(file), 0);
    if (memory == MAP_FAILED) {
        return bl_fail_io("map");
    }
    bl_status status = bl_view_memory(memory, bytes, out);
    bl_transfer_memory((bl_memory){.start = memory, .bytes = bytes, .release = unmap_memory}, *out);
    return status;
}

bl_status bl_map(const char *path, bl_filter **out) {
    return open_file_with(path, map_file, out);
}
