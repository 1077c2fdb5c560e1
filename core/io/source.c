#include "core/io/source.h"

#include "core/filter.h"
#include "core/io/system.h"
#include "variants/kernel/error.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

constexpr size_t FIRST_STEP_BYTES = 4096;
constexpr size_t MAX_STEP_BYTES = 1 << 20;

static size_t get_min_size(uint64_t a, size_t b) {
    return a < b ? (size_t)a : b;
}

bl_status bl_source_read(bl_source *source, void *into, size_t bytes, size_t *read_count) {
    if (source->stream != nullptr) {
        *read_count = fread(into, 1, bytes, source->stream);
        if (*read_count < bytes && ferror(source->stream)) {
            return bl_fail_io("read");
        }
    } else {
        *read_count = get_min_size(source->length - source->position, bytes);
        if (*read_count != 0) {
            memcpy(into, source->memory + source->position, *read_count);
        }
    }
    source->position += *read_count;
    return BL_OK;
}

static bl_status fail_truncated(uint64_t length, uint64_t end) {
    return bl_fail(BL_DAMAGED, "cut short: truncated to %" PRIu64 " of its %" PRIu64 " bytes",
                   length, end);
}

static bl_status fail_trailing_data(uint64_t end) {
    return bl_fail(BL_DAMAGED, "damaged: more follows its %" PRIu64 " bytes", end);
}

bl_status bl_source_check_length(const bl_source *source, uint64_t end) {
    if (source->length == BL_UNKNOWN_LENGTH) {
        return BL_OK;
    }
    if (source->length < end) {
        return fail_truncated(source->length, end);
    }
    return source->whole && source->length > end ? fail_trailing_data(end) : BL_OK;
}

static bl_status fail_memory(uint64_t bytes) {
    return bl_fail(BL_NO_MEMORY, "not enough memory to load %" PRIu64 " bytes", bytes);
}

static bl_status read_known_length(bl_source *source, size_t prefix_bytes, size_t bytes,
                                   bl_image *image) {
    image->memory.bytes = prefix_bytes + bytes;
    image->memory.start = bl_allocate_table(image->memory.bytes);
    if (image->memory.start == nullptr) {
        return fail_memory(bytes);
    }
    image->memory.release = bl_release_table;
    image->data = image->memory.start;
    size_t read_count;
    return bl_source_read(source, image->data + prefix_bytes, bytes, &read_count);
}

static void free_heap(void *memory, [[maybe_unused]] size_t bytes) {
    free(memory);
}

/* For a pipe. realloc moves a large block without copying it, but may lose its alignment. */
static bl_status read_in_steps(bl_source *source, size_t prefix_bytes, uint64_t bytes,
                               bl_image *image) {
    image->memory.release = free_heap;
    size_t filled = 0;
    size_t step;
    size_t read_count;
    do {
        step =
            get_min_size(bytes - filled, get_min_size(filled + FIRST_STEP_BYTES, MAX_STEP_BYTES));
        uint8_t *grown =
            realloc(image->memory.start, prefix_bytes + filled + step + BL_IMAGE_ALIGNMENT);
        if (grown == nullptr) {
            return fail_memory(bytes);
        }
        image->memory.start = grown;
        BL_TRY(bl_source_read(source, grown + filled, step, &read_count));
        filled += read_count;
    } while (read_count == step && filled < bytes);

    image->data =
        (uint8_t *)image->memory.start + (-(uintptr_t)image->memory.start % BL_IMAGE_ALIGNMENT);
    memmove(image->data + prefix_bytes, image->memory.start, filled);
    return BL_OK;
}

bl_status bl_source_read_rest(bl_source *source, size_t prefix_bytes, uint64_t bytes,
                              bl_image *out) {
    uint64_t end = source->position + bytes;
    BL_TRY(bl_source_check_length(source, end));
    *out = (bl_image){};
    bl_status status = source->length == BL_UNKNOWN_LENGTH
                           ? read_in_steps(source, prefix_bytes, bytes, out)
                           : read_known_length(source, prefix_bytes, bytes, out);
    if (status == BL_OK && source->position != end) {
        status = fail_truncated(source->position, end);
    }
    if (status == BL_OK && source->whole && source->stream != nullptr &&
        getc(source->stream) != EOF) {
        status = fail_trailing_data(end);
    }
    if (status != BL_OK) {
        bl_transfer_memory(out->memory, nullptr);
    }
    return status;
}
