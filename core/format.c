#include "core/format.h"

#ifdef __wasm__
/* A page has no files, so core/io is left out. */
static const bl_format_descriptor *const FORMATS[] = {&(bl_format_descriptor){.name = "native"}};
#else
extern const bl_format_descriptor bl_native_format, bl_parquet_format;
static const bl_format_descriptor *const FORMATS[] = {
    [BL_FORMAT_NATIVE] = &bl_native_format,
    [BL_FORMAT_PARQUET] = &bl_parquet_format,
};
#endif
constexpr size_t FORMAT_COUNT = sizeof FORMATS / sizeof *FORMATS;

const bl_format_descriptor *bl_get_format(bl_format format) {
    return (size_t)format < FORMAT_COUNT ? FORMATS[format] : nullptr;
}

const bl_format_descriptor *bl_detect_format(uint8_t first_byte) {
    for (size_t i = 0; i < FORMAT_COUNT; i++) {
        if (FORMATS[i]->first_byte == first_byte) {
            return FORMATS[i];
        }
    }
    return FORMATS[BL_FORMAT_NATIVE];
}
