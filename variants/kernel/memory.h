/* malloc and free, or those of bl_set_allocator. bloomlab/variant.h has the calls for tables. */
#pragma once

#include <stddef.h>

[[nodiscard]] void *bl_malloc(size_t bytes);
void bl_free_memory(void *memory);
