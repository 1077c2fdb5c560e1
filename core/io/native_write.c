#include "core/filter.h"
#include "core/io/native.h"

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

/* A piece is still in the cache when it is copied, after it has been hashed. */
constexpr size_t PIECE_BYTES = 256 << 10;

typedef struct writer {
    XXH3_state_t checksum;
    bl_sink *sink;
    bool needs_checksum; /* false for a range that ends before it */
    bl_status status;
} writer;

/* The filters that have tables: a composite filter's parts, or the filter itself. Returns the
 * header's stage_count. */
static uint32_t list_tables(const bl_filter *filter, bl_parts *tables) {
    bl_list_parts(filter, tables);
    const uint32_t stage_count = (uint32_t)tables->count;
    if (stage_count == 0) {
        tables->filters[tables->count++] = (bl_filter *)filter;
    }
    return stage_count;
}

uint64_t bl_native_get_size(const bl_filter *filter) {
    bl_parts tables;
    uint64_t bytes = bl_file_get_tables_offset(list_tables(filter, &tables));
    for (size_t i = 0; i < tables.count; i++) {
        bytes += bl_file_get_padded_bytes(tables.filters[i]->table.bytes);
    }
    return bytes + sizeof(uint64_t);
}

static void write_bytes(writer *out, const void *data, size_t bytes) {
    for (size_t at = 0; at < bytes && out->status == BL_OK; at += PIECE_BYTES) {
        const uint8_t *piece = (const uint8_t *)data + at;
        size_t length = bytes - at < PIECE_BYTES ? bytes - at : PIECE_BYTES;
        if (out->needs_checksum) {
            XXH3_64bits_update(&out->checksum, piece, length);
        }
        out->status = bl_sink_write(out->sink, piece, length);
    }
}

static void write_zeros(writer *out, size_t bytes) {
    static const uint8_t zeros[2 * BL_LINE_BYTES];
    write_bytes(out, zeros, bytes);
}

static void write_record(writer *out, const bl_filter *filter, uint64_t state) {
    const bl_shape *shape = &filter->info.shape;
    bl_file_record record = {.key_encoding = filter->info.key_encoding,
                             .capacity = shape->capacity,
                             .fpr = shape->fpr,
                             .bits = shape->bits,
                             .seed = shape->seed,
                             .table_bytes = filter->table.data != nullptr ? filter->table.bytes : 0,
                             .state = state};
    memcpy(record.spec, filter->info.spec, strnlen(filter->info.spec, sizeof record.spec - 1));
    write_bytes(out, &record, sizeof record);
}

/* The `on_request` values and `optional` parameters all came with version 2. */
static bool is_in_version_1(const bl_filter *filter) {
    const bl_info *info = &filter->info;
    bool is_old = filter->builtin->is_in_format_1 && info->key_encoding == BL_ENCODING_UNRECORDED;
    for (size_t i = 0; i < BL_MAX_PARAMS; i++) {
        const bl_param *param = &info->variant->params[i];
        is_old &= !param->optional || info->shape.params[i] == 0;
        for (const bl_choice *choice = param->choices; choice && choice->value > 0; choice++) {
            is_old &= !choice->on_request || choice->value != info->shape.params[i];
        }
    }
    return is_old;
}

/* The lowest version that has all that the filter needs, so that earlier releases can read it. */
static uint32_t get_version(const bl_filter *filter, const bl_parts *tables) {
    bool is_old = is_in_version_1(filter);
    for (size_t i = 0; i < tables->count; i++) {
        is_old &= is_in_version_1(tables->filters[i]);
    }
    return is_old ? 1 : BL_FILE_VERSION;
}

bl_status bl_native_write(const bl_filter *filter, bl_sink *sink) {
    bl_parts tables;
    const uint32_t stage_count = list_tables(filter, &tables);
    const uint64_t file_bytes = bl_native_get_size(filter);
    writer out = {.sink = sink, .needs_checksum = sink->end > file_bytes - sizeof(uint64_t)};
    XXH3_64bits_reset(&out.checksum);

    bl_file_header header = {.version = get_version(filter, &tables),
                             .stage_count = stage_count,
                             .file_bytes = file_bytes};
    memcpy(header.magic, BL_FILE_MAGIC, sizeof header.magic);
    header.checksum = XXH3_64bits(&header, offsetof(bl_file_header, checksum));
    write_bytes(&out, &header, sizeof header);

    write_record(&out, filter, tables.state);
    for (size_t i = 0; i < stage_count; i++) {
        write_record(&out, tables.filters[i], 0);
    }
    write_zeros(&out, bl_file_get_tables_offset(stage_count) - sink->offset);

    for (size_t i = 0; i < tables.count; i++) {
        const bl_table *table = &tables.filters[i]->table;
        write_bytes(&out, table->data, table->bytes);
        write_zeros(&out, bl_file_get_padded_bytes(table->bytes) - table->bytes);
    }
    uint64_t checksum = XXH3_64bits_digest(&out.checksum);
    write_bytes(&out, &checksum, sizeof checksum);
    return out.status;
}
