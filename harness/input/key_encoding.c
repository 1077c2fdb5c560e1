/* --key-type: from the text of a field to the bytes that are hashed. */
#include "harness/input/records.h"

#include <inttypes.h>
#include <stdckdint.h>

typedef struct integer_type {
    size_t bytes;
    int64_t min;
    uint64_t max;
} integer_type;

static const integer_type integer_types[BL_ENCODING_END] = {
    [BL_ENCODING_U64] = {.bytes = 8, .min = 0, .max = UINT64_MAX},
    [BL_ENCODING_I64] = {.bytes = 8, .min = INT64_MIN, .max = INT64_MAX},
    [BL_ENCODING_I32] = {.bytes = 4, .min = INT32_MIN, .max = INT32_MAX},
};

bool is_verbatim_encoding(bl_key_encoding encoding) {
    return encoding == BL_ENCODING_UNRECORDED || encoding == BL_ENCODING_STRING;
}

/* ---- Converters. They write at most 8 bytes more than the text has. ---- */

static void convert_to_lowercase(bl_key text, uint8_t *restrict output) {
    const uint8_t *bytes = text.data;
    for (size_t i = 0; i < text.length; i++) {
        output[i] = (uint8_t)(bytes[i] + ((uint8_t)(bytes[i] - 'A') < 26 ? 'a' - 'A' : 0));
    }
}

/* Above 15 for a byte that is not a digit. Unlike g_ascii_xdigit_value, it vectorises. */
static uint8_t get_hex_digit_value(uint8_t byte) {
    uint8_t decimal = (uint8_t)(byte - '0');
    uint8_t letter = (uint8_t)((byte | 0x20) - 'a');
    uint8_t letter_value = (uint8_t)(letter < 6 ? letter + 10 : UINT8_MAX);
    return decimal < 10 ? decimal : letter_value;
}

static bool parse_hex(bl_key text, uint8_t *restrict output) {
    const uint8_t *digits = text.data;
    uint8_t all_values = 0;
    for (size_t i = 0; i < text.length / 2; i++) {
        uint8_t high = get_hex_digit_value(digits[2 * i]);
        uint8_t low = get_hex_digit_value(digits[(2 * i) + 1]);
        all_values |= high | low;
        output[i] = (uint8_t)((high << 4) | low);
    }
    return all_values < 16 && text.length != 0 && text.length % 2 == 0;
}

/* Returns false unless the text is a decimal integer in the range of `type`. */
static bool parse_integer(integer_type type, bl_key text, uint8_t *output) {
    const char *digits = text.data;
    bool is_negative = text.length != 0 && digits[0] == '-';
    uint64_t magnitude = 0;
    for (size_t i = is_negative; i < text.length; i++) {
        uint8_t digit = (uint8_t)(digits[i] - '0');
        if (digit > 9 || ckd_mul(&magnitude, magnitude, 10) ||
            ckd_add(&magnitude, magnitude, digit)) {
            return false;
        }
    }
    uint64_t value = GUINT64_TO_LE(is_negative ? -magnitude : magnitude);
    memcpy(output, &value, sizeof value);
    return text.length > is_negative && magnitude <= (is_negative ? -(uint64_t)type.min : type.max);
}

static bool encode_key(bl_key_encoding encoding, bl_key text, uint8_t *output, size_t *length) {
    if (encoding == BL_ENCODING_LOWERCASE) {
        convert_to_lowercase(text, output);
        *length = text.length;
        return true;
    }
    text = trim_blanks(text);
    if (encoding == BL_ENCODING_HEX) {
        *length = text.length / 2;
        return parse_hex(text, output);
    }
    *length = integer_types[encoding].bytes;
    return parse_integer(integer_types[encoding], text, output);
}

/* ---- Batches ---- */

static void reject_key(record_parser *parser, size_t index) {
    bl_key_encoding encoding = parser->format.encoding;
    parser->count = index;
    parser->records[index] = parser->keys[index];
    if (encoding == BL_ENCODING_HEX) {
        reject_record(parser, "is not an even number of hexadecimal digits (key type hex)");
    } else {
        reject_record(parser, "is not an integer from %" PRId64 " to %" PRIu64 " (key type %s)",
                      integer_types[encoding].min, integer_types[encoding].max,
                      bl_key_encoding_name(encoding));
    }
}

/* Whether an integer column could print this value: "7" or "-7", but not "007". */
static bool is_canonical_integer(bl_key text) {
    static const integer_type any_integer = {.min = INT64_MIN, .max = UINT64_MAX};
    bool has_leading_zero = text.length > 1 && *(const char *)text.data == '0';
    return !has_leading_zero && parse_integer(any_integer, text, (uint8_t[8]){});
}

static void classify_column_values(record_parser *parser) {
    for (size_t i = 0; i < parser->count && !parser->has_text_value; i++) {
        if (is_canonical_integer(parser->keys[i])) {
            parser->has_integer_value = true;
        } else if (parser->keys[i].length != 0) {
            parser->has_text_value = parser->has_integer_value || parser->has_header_value;
            parser->has_header_value = true;
        }
    }
}

void encode_keys(record_parser *parser) {
    bl_key_encoding encoding = parser->format.encoding;
    if (encoding == BL_ENCODING_UNRECORDED && parser->format.is_column) {
        classify_column_values(parser);
    }
    if (is_verbatim_encoding(encoding)) {
        return;
    }
    size_t max_bytes = 0;
    for (size_t i = 0; i < parser->count; i++) {
        max_bytes += parser->keys[i].length + sizeof(uint64_t);
    }
    uint8_t *output = g_byte_array_set_size(parser->encoded, (guint)max_bytes)->data;
    for (size_t i = 0; i < parser->count; i++) {
        size_t length;
        if (!encode_key(encoding, parser->keys[i], output, &length)) {
            reject_key(parser, i);
            return;
        }
        parser->keys[i] = (bl_key){output, length};
        output += length;
    }
}
