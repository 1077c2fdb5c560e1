#include "harness/util/fatal.h"

#include "harness/util/format.h"
#include "harness/util/progress.h"

#include <glib.h>
#include <stdlib.h>

static void print_line(const char *message) {
    g_autofree char *line = format_printable(message);
    const char *program = g_get_prgname();
    progress_clear();
    fprintf(stderr, "%s: %s\n", program ? program : "bloomlab", line);
}

void fatal(const char *format, ...) {
    char *message = FORMAT_VARIADIC(format);
    print_line(message);
    g_free(message); /* exit runs no cleanup attribute */
    exit(EXIT_ERROR);
}

void print_notice(const char *format, ...) {
    g_autofree char *message = FORMAT_VARIADIC(format);
    print_line(message);
}

void require_ok(bl_status status) {
    if (status != BL_OK) {
        fatal("%s", bl_last_error());
    }
}
