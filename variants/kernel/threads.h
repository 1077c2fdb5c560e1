#pragma once

#include <stddef.h>

constexpr size_t BL_MAX_THREADS = 64;

typedef void bl_task(void *context, size_t index);

/* Runs task(context, 0) to task(context, count - 1) at once, and waits for them. A task whose
 * thread cannot be started runs on the caller's, so tasks must not wait for each other. */
void bl_run_parallel(size_t count, bl_task *task, void *context);

/* `requested` (0 means 1), within the limit, and no more than leaves each `min_items` of
 * `item_count`. */
size_t bl_limit_threads(size_t requested, size_t item_count, size_t min_items);
