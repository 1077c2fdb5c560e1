#include "variants/kernel/error.h"

#include <errno.h>
#include <stdarg.h>

static thread_local char last_error[512];

bl_status bl_fail(bl_status status, const char *format, ...) {
    const int saved_errno = errno;
    /* Through a copy, since an argument may be the previous cause. */
    char cause[sizeof last_error];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    (void)snprintf(last_error, sizeof last_error, "%s", cause);
    errno = saved_errno;
    return status;
}

const char *bl_last_error(void) {
    return last_error;
}

const char *bl_strerror(bl_status status) {
    switch (status) {
    case BL_OK:
        return "no error";
    case BL_INVALID:
        return "invalid spec, number or argument";
    case BL_IMPOSSIBLE:
        return "no table meets the request";
    case BL_NO_MEMORY:
        return "not enough memory";
    case BL_UNSUPPORTED:
        return "not supported by this variant or CPU";
    case BL_FULL:
        return "the filter is full";
    case BL_TOO_MANY_COPIES:
        return "the filter holds as many copies of this key as it can";
    case BL_ABSENT:
        return "the key is not in the filter";
    case BL_READ_ONLY:
        return "the filter is read-only";
    case BL_MISMATCH:
        return "the filters differ in a setting";
    case BL_IO:
        return "a read or write failed";
    case BL_DAMAGED:
        return "not a filter file, or a damaged one";
    case BL_NEWER_FORMAT:
        return "the file needs a later release of bloomlab";
    case BL_BUSY:
        return "the file is locked by another process";
    case BL_NOT_SYNCED:
        return "the file was replaced, but its directory could not be synced";
    }
    return "unknown status";
}
