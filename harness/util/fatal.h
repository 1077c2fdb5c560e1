/* One-line messages on standard error, and exit statuses. */
#pragma once

#include <bloomlab.h>

enum : int {
    EXIT_CHECK_FAILED = 1, /* a check or a claim failed, or a query matched nothing */
    EXIT_ERROR = 2,
};

/* Prints "bloomlab COMMAND: message" and exits with EXIT_ERROR. Control characters in the message
 * are escaped, so a user's text cannot break the line. */
[[noreturn, gnu::format(printf, 1, 2)]] void fatal(const char *format, ...);

/* The same line, without the exit. */
[[gnu::format(printf, 1, 2)]] void print_notice(const char *format, ...);

/* For the calls that set bl_last_error(): unless the status is BL_OK, that text is fatal. */
void require_ok(bl_status status);
