/* Parquet's stored split block filter: a Thrift header, then the table of simd 8x32. */
#include "core/filter.h"
#include "core/plan.h"
#include "variants/kernel/error.h"

#include <inttypes.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#define SPEC "simd:k=8,word_bits=32"

/* Thrift's compact form of "field 1, a 32-bit integer": the table's size. */
constexpr uint8_t FIRST_BYTE = 0x15;
constexpr size_t BLOCK_BYTES = 32;
constexpr size_t MAX_VARINT_BYTES = 5;
/* The file has no target FPR, so a loaded filter gets the library's default. */
constexpr double ASSUMED_FPR = 0.01;

/* Three unions, each set to its first member, an empty struct: split blocks, xxHash, uncompressed.
 * Then the header's end. */
static const uint8_t settings[] = {0x1c, 0x1c, 0, 0, 0x1c, 0x1c, 0, 0, 0x1c, 0x1c, 0, 0, 0};

typedef struct header {
    uint8_t bytes[1 + MAX_VARINT_BYTES + sizeof settings];
    size_t length;
} header;

/* Planning and loading both keep the size below 2^31. */
static header make_header(const bl_filter *filter) {
    header out = {.bytes = {FIRST_BYTE}, .length = 1};
    uint32_t zigzag = (uint32_t)filter->table.bytes << 1;
    for (; zigzag >= 0x80; zigzag >>= 7) {
        out.bytes[out.length++] = (uint8_t)(zigzag | 0x80);
    }
    out.bytes[out.length++] = (uint8_t)zigzag;
    memcpy(out.bytes + out.length, settings, sizeof settings);
    out.length += sizeof settings;
    return out;
}

static uint64_t get_size(const bl_filter *filter) {
    return make_header(filter).length + filter->table.bytes;
}

static bl_status write_filter(const bl_filter *filter, bl_sink *sink) {
    header start = make_header(filter);
    BL_TRY(bl_sink_write(sink, start.bytes, start.length));
    return bl_sink_write(sink, filter->table.data, filter->table.bytes);
}

static bl_status read_header_bytes(bl_source *source, uint8_t *into, size_t bytes) {
    size_t read_count;
    BL_TRY(bl_source_read(source, into, bytes, &read_count));
    return read_count == bytes
               ? BL_OK
               : bl_fail(BL_DAMAGED, "cut short: truncated within its Parquet header");
}

static bl_status read_header(bl_source *source, uint64_t *table_bytes) {
    uint64_t zigzag = 0;
    uint8_t byte = 0x80;
    for (size_t i = 0; i < MAX_VARINT_BYTES && byte >= 0x80; i++) {
        BL_TRY(read_header_bytes(source, &byte, 1));
        zigzag |= (uint64_t)(byte & 0x7f) << (7 * i);
    }
    uint8_t stored[sizeof settings];
    BL_TRY(read_header_bytes(source, stored, sizeof stored));
    if (byte >= 0x80 || memcmp(stored, settings, sizeof settings) != 0) {
        return bl_fail(BL_DAMAGED, "damaged, or not a Parquet filter of uncompressed split blocks "
                                   "hashed with xxHash");
    }
    if (zigzag == 0 || zigzag > UINT32_MAX || zigzag % (2 * BLOCK_BYTES) != 0) {
        return bl_fail(BL_DAMAGED,
                       "damaged Parquet header: numBytes=%" PRId64
                       " is not a positive 32-bit multiple of 32",
                       (int64_t)(zigzag >> 1) ^ -(int64_t)(zigzag & 1));
    }
    *table_bytes = zigzag / 2;
    return BL_OK;
}

static bl_status describe_table(uint64_t table_bytes, bl_info *info) {
    bl_config config = {.variant = SPEC, .fpr = ASSUMED_FPR, .bits = 8 * table_bytes};
    BL_TRY(bl_plan(&config, info));
    /* Planning may round the size, and another writer's must be kept. */
    bl_shape shape = {.capacity = info->shape.capacity, .fpr = ASSUMED_FPR, .bits = config.bits};
    BL_TRY(bl_info_from_shape(SPEC, shape, BL_ISA_AUTO, info));
    info->format = BL_FORMAT_PARQUET;
    return BL_OK;
}

static bl_status read_filter(bl_source *source, uint8_t, bl_filter **out) {
    uint64_t table_bytes = 0;
    bl_info info;
    bl_image image;
    BL_TRY(read_header(source, &table_bytes));
    BL_TRY(describe_table(table_bytes, &info));
    BL_TRY(bl_source_read_rest(source, 0, table_bytes, &image));
    bl_status status = bl_filter_from_table(&info, image.data, out);
    bl_transfer_memory(image.memory, *out);
    return status;
}

static void hash_keys(const void *items, size_t count, uint64_t *hashes, bl_key_type type) {
    if (type == BL_KEY_U64) {
        for (size_t i = 0; i < count; i++) {
            hashes[i] = XXH64((const uint64_t *)items + i, sizeof(uint64_t), 0);
        }
        return;
    }
    const bl_key *keys = items;
    for (size_t i = 0; i < count; i++) {
        hashes[i] = XXH64(keys[i].data, keys[i].length, 0);
    }
}

/* Some readers count on a power of two. The header has room for 1 GiB, but Arrow C++ and
 * parquet-java reject over 128 MiB. */
static bl_status round_bits(uint64_t *bits, bool is_limit) {
    const uint64_t max_mebibytes = is_limit ? 1024 : 128;
    uint64_t rounded = 8 * BLOCK_BYTES;
    while (is_limit ? rounded * 2 <= *bits : rounded < *bits) {
        rounded *= 2;
    }
    *bits = rounded;
    if (rounded >> 23 > max_mebibytes) {
        return bl_fail(BL_IMPOSSIBLE,
                       "a Parquet filter of %" PRIu64 " MiB exceeds the limit of %" PRIu64 " MiB%s",
                       rounded >> 23, max_mebibytes,
                       is_limit ? ""
                                : " that common readers have: use fewer keys or a higher FPR, or "
                                  "give the size (bits in C, --memory in the shell)");
    }
    return BL_OK;
}

const bl_format_descriptor bl_parquet_format = {
    .name = "Parquet",
    .required_spec = SPEC,
    .round_bits = round_bits,
    .hash_keys = hash_keys,
    .first_byte = FIRST_BYTE,
    .get_size = get_size,
    .write = write_filter,
    .read = read_filter,
};
