#pragma once

#include <bloomlab/variant.h>

/* Describes a built-in filter whose settings were stored, without planning again: models may be
 * refined, and a stored filter must not change with them. The spec gives every parameter and
 * replaces shape.params. Checks all of it, so the input may be hostile. */
[[nodiscard]] bl_status bl_info_from_shape(const char *spec, bl_shape shape, bl_isa isa,
                                           bl_info *out);

/* As bl_set_key_encoding. BL_ENCODING_UNRECORDED changes nothing. */
[[nodiscard]] bl_status bl_record_key_encoding(bl_info *info, bl_key_encoding encoding);
