#include "core/io/sink.h"

#include "core/io/system.h"

#include <string.h>

bl_status bl_sink_write(bl_sink *sink, const void *data, size_t bytes) {
    const uint64_t offset = sink->offset;
    sink->offset += bytes;
    if (sink->stream != nullptr) {
        return fwrite(data, 1, bytes, sink->stream) == bytes ? BL_OK : bl_fail_io("write");
    }
    const uint64_t first = offset > sink->first ? offset : sink->first;
    const uint64_t end = sink->offset < sink->end ? sink->offset : sink->end;
    if (first < end) {
        memcpy(sink->memory + (first - sink->first), (const uint8_t *)data + (first - offset),
               end - first);
    }
    return BL_OK;
}
