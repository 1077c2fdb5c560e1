#pragma once

#include <bloomlab.h>

/* Writes all of a filter and flushes it. */
typedef bl_status bl_file_writer(const bl_filter *filter, FILE *stream);

/* Gives the path new contents, with the guarantees of bl_save. */
[[nodiscard]] bl_status bl_replace_file(const char *path, bl_file_writer *write_file,
                                        const bl_filter *filter);
