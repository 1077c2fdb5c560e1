/* What stands for a key in a given filter: its encoding and its hash. */
#include "core/filter.h"
#include "core/plan.h"
#include "variants/kernel/error.h"
#include "variants/kernel/hash.h"

const char *bl_key_encoding_name(bl_key_encoding encoding) {
    static const char *const NAMES[BL_ENCODING_END] = {
        [BL_ENCODING_STRING] = "string", [BL_ENCODING_LOWERCASE] = "lowercase",
        [BL_ENCODING_HEX] = "hex",       [BL_ENCODING_U64] = "u64",
        [BL_ENCODING_I64] = "i64",       [BL_ENCODING_I32] = "i32"};
    return (size_t)encoding < BL_ENCODING_END ? NAMES[encoding] : nullptr;
}

bl_status bl_record_key_encoding(bl_info *info, bl_key_encoding encoding) {
    if ((size_t)encoding >= BL_ENCODING_END) {
        return bl_fail(BL_INVALID, "key_encoding=%d is unknown", encoding);
    }
    if (info->key_encoding == BL_ENCODING_UNRECORDED) {
        info->key_encoding = encoding;
    } else if (encoding != BL_ENCODING_UNRECORDED && encoding != info->key_encoding) {
        return bl_fail(BL_MISMATCH, "the key type differs: %s and %s",
                       bl_key_encoding_name(info->key_encoding), bl_key_encoding_name(encoding));
    }
    return BL_OK;
}

bl_status bl_set_key_encoding(bl_filter *filter, bl_key_encoding encoding) {
    return bl_record_key_encoding(&filter->info, encoding);
}

uint64_t bl_hash(const bl_filter *filter, const void *key, size_t length) {
    if (filter->format->hash_keys == nullptr) {
        return bl_hash_bytes(key, length, filter->table.shape.seed);
    }
    uint64_t hash = 0;
    filter->format->hash_keys(&(bl_key){key, length}, 1, &hash, BL_KEY_BYTES);
    return hash;
}

void bl_hash_keys(const bl_filter *filter, bl_keys keys, uint64_t *hashes) {
    static bl_batch_hasher *const HASHERS[BL_ISA_END] = BL_PER_ISA(bl_hash_items);
    if (filter->format->hash_keys == nullptr || keys.type == BL_KEY_HASH) {
        HASHERS[filter->info.isa](&filter->table, keys.items, keys.count, hashes, keys.type);
    } else {
        filter->format->hash_keys(keys.items, keys.count, hashes, keys.type);
    }
}
