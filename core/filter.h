/* The handle, for the core's own files. */
#pragma once

#include "core/format.h"
#include "core/registry.h"

#include <bloomlab/inline.h>

struct bl_filter {
    bl_simd_view view; /* view.table is NULL unless the filter has the default layout */
    void *self;        /* &table, or what the variant's create made */
    bl_ops ops; /* a copy, to save a load on each call; a NULL method means "use the fallback" */
    bl_table table; /* table.data is NULL unless the variant is flat */
    const bl_format_descriptor *format;
    /* Set if the core hashes each key first, and the variant's methods get only the hashes. */
    const bl_ops *hash_ops;
    const bl_builtin *builtin; /* NULL for a custom variant */
    bl_info info;
    bool read_only;
    bl_memory memory; /* under the table; empty if that is the caller's */
};

/* An empty filter, static ones too. `info` comes from bl_plan or bl_info_from_shape. */
[[nodiscard]] bl_status bl_filter_new(const bl_info *info, bl_filter **out);

/* A filter over a flat variant's bytes, of which there are bl_get_table_allocation(). */
[[nodiscard]] bl_status bl_filter_from_table(const bl_info *info, uint8_t *table, bl_filter **out);

/* A composite filter. It takes over the parts, and frees them if it fails. */
[[nodiscard]] bl_status bl_filter_from_parts(const bl_info *info, bl_parts *parts, bl_filter **out);

/* No parts, unless the filter is a composite one. */
void bl_list_parts(const bl_filter *filter, bl_parts *parts);
void bl_free_parts(bl_parts *parts);

/* Gives `memory` to the filter that was made over it or, if `filter` is NULL, releases it. */
void bl_transfer_memory(bl_memory memory, bl_filter *filter);

/* Makes every call that would write return BL_READ_ONLY. */
void bl_filter_set_read_only(bl_filter *filter);
