/* The calls for which a filter has no method, made out of those that it has. */
#pragma once

#include "core/filter.h"

/* BL_OK, or why the filter cannot take a write. */
bl_status bl_check_writable(const bl_filter *filter, bool capable);

/* The arguments are those of the batch methods. */
bl_status bl_fallback_add(bl_filter *filter, const void *items, size_t count, size_t *done,
                          bl_key_type type);
bl_status bl_fallback_remove(bl_filter *filter, const void *items, size_t count, size_t *done,
                             bl_key_type type);
void bl_fallback_contains(const bl_filter *filter, const void *items, size_t count, uint8_t *found,
                          bl_key_type type);
bl_status bl_fallback_add_unseen(bl_filter *filter, bl_keys keys, uint8_t *seen, size_t *done);
bl_status bl_fallback_concurrent_add(bl_filter *filter, const void *items, size_t count,
                                     bl_key_type type);
void bl_fallback_concurrent_contains(const bl_filter *filter, const void *items, size_t count,
                                     uint8_t *found, bl_key_type type);
