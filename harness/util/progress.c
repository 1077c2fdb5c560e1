#include "harness/util/progress.h"

#include "harness/util/format.h"
#include "harness/util/system.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

static constexpr double log_interval_seconds = 10;
static constexpr int fallback_columns = 80;

static bool on_screen;
static double next_log_time;

static void show_on_terminal(const char *line) {
    struct winsize size = {};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
    /* A line that wraps can no longer be erased. */
    fprintf(stderr, "\r%.*s\033[K", (size.ws_col ? size.ws_col : fallback_columns) - 1, line);
    on_screen = true;
}

static void show_in_log(const char *line) {
    double now = read_clock();
    if (now < next_log_time) {
        return;
    }
    if (next_log_time != 0) {
        fprintf(stderr, "%s\n", line);
    }
    next_log_time = now + log_interval_seconds;
}

void progress_show(const char *format, ...) {
    g_autofree char *message = FORMAT_VARIADIC(format);
    g_autofree char *line = format_printable(message);
    if (isatty(STDERR_FILENO)) {
        show_on_terminal(line);
    } else {
        show_in_log(line);
    }
}

void progress_clear(void) {
    if (on_screen) {
        fputs("\r\033[K", stderr);
        on_screen = false;
    }
}
