#pragma once

#include <bloomlab.h>

/* Records the cause for bl_last_error() and returns `status`. Leaves errno as it was. */
[[gnu::format(printf, 2, 3)]] bl_status bl_fail(bl_status status, const char *format, ...);

/* Returns from the calling function unless the call succeeds. */
#define BL_TRY(call)                                                                               \
    do {                                                                                           \
        const bl_status bl_tried = (call);                                                         \
        if (bl_tried != BL_OK) {                                                                   \
            return bl_tried;                                                                       \
        }                                                                                          \
    } while (false)
