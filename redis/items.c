#include "redis/items.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Not tolower and isdigit, which follow the server's locale. */
static char fold_case(char c) {
    return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

/* Negative for any other character. */
static int parse_hex_digit(char c) {
    const char letter = fold_case(c);
    if (letter >= 'a' && letter <= 'f') {
        return letter - 'a' + 10;
    }
    return is_digit(c) ? c - '0' : -1;
}

static bool encode_lowercase(bl_key *key, uint8_t *buffer) {
    const char *text = key->data;
    for (size_t i = 0; i < key->length; i++) {
        buffer[i] = (uint8_t)fold_case(text[i]);
    }
    return true;
}

static bool encode_hex(bl_key *key, uint8_t *buffer) {
    const char *text = key->data;
    bool is_valid = key->length > 0 && key->length % 2 == 0;
    key->length /= 2;
    for (size_t i = 0; i < key->length; i++) {
        const int high = parse_hex_digit(text[2 * i]);
        const int low = parse_hex_digit(text[(2 * i) + 1]);
        is_valid &= (high | low) >= 0;
        buffer[i] = (uint8_t)((high * 16) + low);
    }
    return is_valid;
}

/* The server ends each string with a zero byte. */
static bool encode_integer(bl_key_encoding encoding, bl_key *key, uint8_t *buffer) {
    const char *text = key->data;
    const bool is_signed = encoding != BL_ENCODING_U64;
    char *end = nullptr;
    errno = 0;
    const uint64_t value = is_signed ? (uint64_t)strtoll(text, &end, 10) : strtoull(text, &end, 10);
    const bool is_valid =
        is_digit(text[is_signed && text[0] == '-']) && errno == 0 && end == text + key->length;
    key->length = encoding == BL_ENCODING_I32 ? sizeof(int32_t) : sizeof value;
    memcpy(buffer, &value, key->length);
    return is_valid && (encoding != BL_ENCODING_I32 || (int64_t)value == (int32_t)value);
}

static bool encode_key(server_context *context, bl_key_encoding encoding, bl_key *key) {
    uint8_t *buffer = server.PoolAlloc(context, key->length + sizeof(uint64_t));
    bool is_valid = false;
    switch (encoding) {
    case BL_ENCODING_LOWERCASE:
        is_valid = encode_lowercase(key, buffer);
        break;
    case BL_ENCODING_HEX:
        is_valid = encode_hex(key, buffer);
        break;
    case BL_ENCODING_U64:
    case BL_ENCODING_I64:
    case BL_ENCODING_I32:
        is_valid = encode_integer(encoding, key, buffer);
        break;
    default:
        break;
    }
    key->data = buffer;
    return is_valid;
}

const char *encode_items(server_context *context, bl_key_encoding encoding, server_string **items,
                         size_t count, item_batch *out) {
    const bool is_inline = count <= MAX_INLINE_ITEMS;
    const bool is_verbatim = encoding == BL_ENCODING_UNRECORDED || encoding == BL_ENCODING_STRING;
    bl_key *keys = is_inline ? out->inline_keys : server.PoolAlloc(context, count * sizeof *keys);
    out->keys = (bl_keys){.type = BL_KEY_BYTES, .items = keys, .count = count};
    out->results = is_inline ? out->inline_results : server.PoolAlloc(context, count);
    for (size_t i = 0; i < count; i++) {
        keys[i].data = server.StringPtrLen(items[i], &keys[i].length);
        if (!is_verbatim && !encode_key(context, encoding, &keys[i])) {
            return format_error("ERR item %zu is not a value of the filter's key type, %s", i + 1,
                                bl_key_encoding_name(encoding));
        }
    }
    return nullptr;
}
