#include "core/io/system.h"

#include "variants/kernel/error.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

constexpr int MAX_LINKS = 40;

bl_status bl_fail_io(const char *action) {
    return bl_fail(BL_IO, "cannot %s: %s", action, strerror(errno));
}

void bl_close(int fd) {
    int cause = errno;
    close(fd);
    errno = cause;
}

void bl_close_stream(FILE *stream) {
    int cause = errno;
    (void)fclose(stream);
    errno = cause;
}

/* Moves the entry along a path, relative to its directory. If that fails, it has no directory. */
static bool follow_path(bl_directory_entry *entry, const char *path) {
    const char *slash = strrchr(path, '/');
    const char *name = slash != nullptr ? slash + 1 : path;
    char directory[PATH_MAX];
    int from = entry->directory;
    entry->directory = -1;
    if (*name == '\0') {
        errno = slash != nullptr ? EISDIR : ENOENT;
    } else if (snprintf(entry->name, sizeof entry->name, "%s", name) >= (int)sizeof entry->name ||
               snprintf(directory, sizeof directory, "%s", path) >= (int)sizeof directory) {
        errno = ENAMETOOLONG;
    } else {
        entry->directory = openat(from, dirname(directory), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    }
    if (from != AT_FDCWD) {
        bl_close(from);
    }
    return entry->directory >= 0;
}

static bool is_descriptor_directory(int directory) {
    struct stat actual;
    struct stat expected;
    return fstat(directory, &actual) == 0 && stat(BL_DESCRIPTOR_DIRECTORY, &expected) == 0 &&
           actual.st_dev == expected.st_dev && actual.st_ino == expected.st_ino;
}

bl_status bl_resolve_path(const char *path, bl_directory_entry *out) {
    char target[PATH_MAX];
    out->directory = AT_FDCWD;
    out->descriptor = -1;
    for (int links = 0; links < MAX_LINKS; links++) {
        if (!follow_path(out, path)) {
            return bl_fail_io("open its directory");
        }
        ssize_t length = readlinkat(out->directory, out->name, target, sizeof target - 1);
        if (length < 0) {
            return BL_OK;
        }
        if (is_descriptor_directory(out->directory)) {
            out->descriptor = (int)strtol(out->name, nullptr, 10);
            return BL_OK;
        }
        target[length] = '\0';
        path = target;
    }
    close(out->directory);
    errno = ELOOP;
    return bl_fail_io("follow the path");
}

void bl_make_sibling_name(const bl_directory_entry *entry, const char *suffix,
                          char out[static NAME_MAX + 1]) {
    (void)snprintf(out, NAME_MAX + 1, ".%.200s.%.50s", entry->name, suffix);
}
