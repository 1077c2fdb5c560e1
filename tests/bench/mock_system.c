/* Preloaded into the program. It opens $MOCK_ROOT/PATH in place of PATH if that file exists, so
 * that a test can describe a machine in a directory of its own. */
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int open_mock_file(const char *path, int flags, ...) {
    va_list arguments;
    va_start(arguments);
    mode_t mode = flags & O_CREAT ? va_arg(arguments, mode_t) : 0;
    va_end(arguments);
    char mock_path[PATH_MAX];
    snprintf(mock_path, sizeof mock_path, "%s%s", getenv("MOCK_ROOT"), path);
    return openat(AT_FDCWD, access(mock_path, F_OK) == 0 ? mock_path : path, flags, mode);
}

[[gnu::alias("open_mock_file")]] int open(const char *, int, ...);
[[gnu::alias("open_mock_file")]] int open64(const char *, int, ...);
