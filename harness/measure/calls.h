/* Dispatches a workload to the library's public calls, by operation, key type and batch size. These
 * are the timed loops. Needs only libc. */
#pragma once

#include "harness/workload/workload.h"

#include <bloomlab.h>

/* Applies the workload to the keys; lookups fill `found`. False if the filter refused a key. */
bool call_filter(bl_filter *filter, workload work, bl_keys keys, uint8_t *found);

/* Makes a single call for each key: kinds[i] is OP_ADD, OP_LOOKUP or OP_REMOVE. succeeded[i]
 * becomes 1 if the key was found or the update was accepted, and otherwise 0. */
void call_mixed(bl_filter *filter, const uint8_t *kinds, bl_keys keys, uint8_t *succeeded);
