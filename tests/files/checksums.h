/* Makes a forged image pass its checksums, by the offsets in docs/file-format.md. */
#pragma once

#include <stdint.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum : size_t {
    AT_VERSION = 8,
    AT_STAGE_COUNT = 12,
    AT_FILE_BYTES = 16,
    AT_HEADER_CHECKSUM = 24,
    AT_SPEC = 32,
    AT_KEY_ENCODING = AT_SPEC + 120,
    AT_CAPACITY = AT_SPEC + 128,
    AT_FPR = AT_CAPACITY + 8,
    AT_BITS = AT_FPR + 8,
    AT_SEED = AT_BITS + 8,
    AT_TABLE_BYTES = AT_SEED + 8,
    AT_LAST_STAGE_KEYS = AT_TABLE_BYTES + 8,
    AT_FIRST_TABLE = 256,
};

static inline void put_u64(uint8_t *image, size_t at, uint64_t value) {
    memcpy(image + at, &value, sizeof value);
}

static inline void fix_checksums(uint8_t *image, size_t bytes) {
    put_u64(image, AT_HEADER_CHECKSUM, XXH3_64bits(image, AT_HEADER_CHECKSUM));
    put_u64(image, bytes - 8, XXH3_64bits(image, bytes - 8));
}
