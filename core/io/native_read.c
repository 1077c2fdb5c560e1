#include "core/filter.h"
#include "core/io/native.h"
#include "core/plan.h"
#include "variants/kernel/error.h"

#include <inttypes.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

typedef struct reader {
    uint8_t *image;
    uint64_t next_table;
    uint64_t tables_end;
    bl_isa isa;
} reader;

static bl_status check_magic(const uint8_t *start, size_t bytes) {
    constexpr size_t magic_bytes = sizeof BL_FILE_MAGIC - 1;
    if (memcmp(start, BL_FILE_MAGIC, bytes < magic_bytes ? bytes : magic_bytes) == 0) {
        return BL_OK;
    }
    if (bytes >= 4 && memcmp(start, "PAR1", 4) == 0) {
        return bl_fail(BL_DAMAGED, "not a filter but a whole Parquet file; a column's filter "
                                   "starts at its bloom_filter_offset");
    }
    return bl_fail(BL_DAMAGED, "not a filter: it starts like neither bloomlab's nor Parquet's");
}

/* Checks the header, given the first `bytes` bytes of a file, and gives the length of the file. */
static bl_status check_header(const uint8_t *start, size_t bytes, uint64_t *file_bytes) {
    BL_TRY(check_magic(start, bytes));
    bl_file_header header;
    if (bytes < sizeof header) {
        return bl_fail(BL_DAMAGED, "cut short: truncated within its header, after %zu bytes",
                       bytes);
    }
    memcpy(&header, start, sizeof header);
    if (header.checksum != XXH3_64bits(&header, offsetof(bl_file_header, checksum))) {
        return bl_fail(BL_DAMAGED, "damaged: the header does not match its checksum");
    }
    if (header.version > BL_FILE_VERSION) {
        return bl_fail(BL_NEWER_FORMAT,
                       "needs a newer bloomlab: its format is version %" PRIu32
                       ", and release " BL_VERSION " reads up to version %" PRIu32,
                       header.version, BL_FILE_VERSION);
    }
    if (header.version == 0) {
        return bl_fail(BL_DAMAGED, "damaged header: version=0");
    }
    if (header.stage_count > BL_MAX_PARTS) {
        return bl_fail(BL_DAMAGED, "damaged header: stage_count=%" PRIu32 " exceeds %zu",
                       header.stage_count, BL_MAX_PARTS);
    }
    if (header.file_bytes < bl_file_get_tables_offset(header.stage_count) + sizeof(uint64_t)) {
        return bl_fail(BL_DAMAGED, "damaged header: file_bytes=%" PRIu64 " ends within the records",
                       header.file_bytes);
    }
    *file_bytes = header.file_bytes;
    return BL_OK;
}

/* The spec may be quoted in a message, so it must be plain text. */
static bool is_printable(const char *spec, size_t size) {
    size_t length = 0;
    while (length < size && spec[length] > ' ' && spec[length] <= '~') {
        length++;
    }
    return length > 0 && length < size && spec[length] == '\0';
}

/* Settings that are refused are, in a file, damage. */
static bl_status report_as_damage(bl_status status) {
    if (status == BL_OK || status == BL_NO_MEMORY) {
        return status;
    }
    char cause[256];
    (void)snprintf(cause, sizeof cause, "%s", bl_last_error());
    return bl_fail(BL_DAMAGED, "damaged: %s", cause);
}

static bl_status read_record(const reader *in, size_t index, bl_file_record *record,
                             bl_info *info) {
    memcpy(record, in->image + sizeof(bl_file_header) + (index * sizeof *record), sizeof *record);
    if (!is_printable(record->spec, sizeof record->spec)) {
        return bl_fail(BL_DAMAGED, "the spec of record %zu is not text", index);
    }
    bl_shape shape = {.capacity = record->capacity,
                      .fpr = record->fpr,
                      .bits = record->bits,
                      .seed = record->seed};
    BL_TRY(bl_info_from_shape(record->spec, shape, in->isa, info));
    if (record->key_encoding >= BL_ENCODING_END) {
        return bl_fail(BL_DAMAGED, "key_encoding=%" PRIu64 " is unknown", record->key_encoding);
    }
    info->key_encoding = (bl_key_encoding)record->key_encoding;
    return BL_OK;
}

static bl_status open_table(reader *in, size_t index, bl_filter **out) {
    bl_file_record record;
    bl_info info;
    BL_TRY(read_record(in, index, &record, &info));
    const uint64_t remaining = in->tables_end - in->next_table;
    if (!bl_is_flat(info.variant)) {
        return bl_fail(BL_DAMAGED, "%s in record %zu has no stages", info.spec, index);
    }
    if (record.table_bytes != info.bytes || bl_file_get_padded_bytes(info.bytes) > remaining) {
        return bl_fail(BL_DAMAGED,
                       "table_bytes=%" PRIu64 " disagrees with bits=%" PRIu64
                       " or with the %" PRIu64 " bytes that remain",
                       record.table_bytes, record.bits, remaining);
    }
    uint8_t *table = in->image + in->next_table;
    in->next_table += bl_file_get_padded_bytes(info.bytes);
    return bl_filter_from_table(&info, table, out);
}

static bl_status open_composite(reader *in, size_t stage_count, bl_filter **out) {
    bl_file_record record;
    bl_info info;
    BL_TRY(read_record(in, 0, &record, &info));
    if (bl_is_flat(info.variant)) {
        return bl_fail(BL_DAMAGED, "%s cannot have stage_count=%zu", info.spec, stage_count);
    }
    bl_parts parts = {.state = record.state};
    for (; parts.count < stage_count; parts.count++) {
        const bl_status status = open_table(in, parts.count + 1, &parts.filters[parts.count]);
        if (status != BL_OK) {
            bl_free_parts(&parts);
            return status;
        }
    }
    return bl_filter_from_parts(&info, &parts, out);
}

/* A filter over an aligned image whose header and length are checked. It does not own the image. */
static bl_status open_image(uint8_t *image, size_t bytes, bl_filter **out) {
    bl_file_header header;
    uint64_t checksum;
    memcpy(&header, image, sizeof header);
    memcpy(&checksum, image + bytes - sizeof checksum, sizeof checksum);
    reader in = {.image = image,
                 .next_table = bl_file_get_tables_offset(header.stage_count),
                 .tables_end = bytes - sizeof checksum};
    if (checksum != XXH3_64bits(image, in.tables_end)) {
        return bl_fail(BL_DAMAGED, "damaged: the contents do not match their checksum");
    }
    BL_TRY(bl_isa_resolve(BL_ISA_AUTO, &in.isa));
    bl_status status = header.stage_count == 0 ? open_table(&in, 0, out)
                                               : open_composite(&in, header.stage_count, out);
    if (status == BL_OK && in.next_table != in.tables_end) {
        bl_free(*out);
        *out = nullptr;
        return bl_fail(BL_DAMAGED, "damaged: the tables end at byte %" PRIu64 " of %" PRIu64,
                       in.next_table, in.tables_end);
    }
    return report_as_damage(status);
}

static bl_status read_filter(bl_source *source, uint8_t first, bl_filter **out) {
    uint8_t header[sizeof(bl_file_header)] = {first};
    size_t read_count = 0;
    uint64_t bytes = 0;
    bl_image image;
    BL_TRY(bl_source_read(source, header + 1, sizeof header - 1, &read_count));
    BL_TRY(check_header(header, 1 + read_count, &bytes));
    BL_TRY(bl_source_read_rest(source, sizeof header, bytes - sizeof header, &image));
    memcpy(image.data, header, sizeof header);
    const bl_status status = open_image(image.data, bytes, out);
    bl_transfer_memory(image.memory, *out);
    return status;
}

static bl_status view_filter(const void *image, size_t bytes, bl_filter **out) {
    uint64_t file_bytes = 0;
    BL_TRY(check_header(image, bytes, &file_bytes));
    BL_TRY(bl_source_check_length(&(bl_source){.length = bytes, .whole = true}, file_bytes));
    /* The caller makes the filter read-only, in place of this const. */
    return open_image((uint8_t *)image, bytes, out);
}

const bl_format_descriptor bl_native_format = {
    .name = "native",
    .first_byte = BL_FILE_FIRST_BYTE,
    .get_size = bl_native_get_size,
    .write = bl_native_write,
    .read = read_filter,
    .view = view_filter,
};
