/* From a command's items to the keys that are hashed. */
#pragma once

#include "redis/server.h"

#include <bloomlab.h>

constexpr size_t MAX_INLINE_ITEMS = 256;

/* Lives until the command returns. Need not be initialized. */
typedef struct item_batch {
    bl_keys keys;
    uint8_t *results; /* one for each key */
    bl_key inline_keys[MAX_INLINE_ITEMS];
    uint8_t inline_results[MAX_INLINE_ITEMS];
} item_batch;

/* Converts the items as `bloomlab query` converts lines. An item that is no value of the encoding
 * is an error, since a 0 would hide that the client and the filter disagree. */
const char *encode_items(server_context *context, bl_key_encoding encoding, server_string **items,
                         size_t count, item_batch *out);
