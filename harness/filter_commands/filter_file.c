#include "harness/filter_commands/filter_file.h"

#include "harness/util/fatal.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* ---- Formats ---- */

static const file_format file_formats[] = {
    [BL_FORMAT_NATIVE] = {.name = "native",
                          .id = BL_FORMAT_NATIVE,
                          .stores_target = true,
                          .growth_advice = ", or with --variant scalable, which grows"},
    [BL_FORMAT_PARQUET] = {.name = "parquet",
                           .id = BL_FORMAT_PARQUET,
                           .holds_column = true,
                           .growth_advice = ""},
};

const file_format *parse_file_format(const char *name) {
    for (size_t i = 0; i < G_N_ELEMENTS(file_formats); i++) {
        if (g_ascii_strcasecmp(name, file_formats[i].name) == 0) {
            return &file_formats[i];
        }
    }
    fatal("--format takes native or parquet, not '%s'", name);
}

const file_format *get_file_format(bl_format id) {
    return &file_formats[id];
}

bl_info get_filter_info(const bl_filter *filter) {
    bl_info info;
    bl_describe(filter, &info);
    return info;
}

line_reader *open_keys(key_input keys, const bl_info *filter, const char *filter_path) {
    bl_key_encoding requested = keys.format.encoding;
    if (requested == BL_ENCODING_UNRECORDED) {
        keys.format.encoding = filter->key_encoding;
    } else if (filter->key_encoding != BL_ENCODING_UNRECORDED &&
               filter->key_encoding != requested) {
        fatal("%s has the key type %s, not %s; leave --key-type out", get_input_name(filter_path),
              bl_key_encoding_name(filter->key_encoding), bl_key_encoding_name(requested));
    }
    keys.format.is_column = file_formats[filter->format].holds_column;
    return line_reader_open_input(keys);
}

line_reader *open_added_keys(key_input keys, bl_filter *filter, const char *filter_path) {
    bl_info info = get_filter_info(filter);
    line_reader *reader = open_keys(keys, &info, filter_path);
    require_ok(bl_set_key_encoding(filter, keys.format.encoding));
    return reader;
}

/* ---- Loading ---- */

/* A copy gets huge pages, which speed up lookups. A mapping shares the page cache. */
constexpr off_t MAX_COPY_BYTES = 256 << 20;

/* Not ctime, which a harmless rename changes. `cp -p` restores mtime, so the checksum at the end of
 * the file is compared too. */
typedef struct file_version {
    struct timespec mtime;
    uint64_t checksum;
} file_version;

static struct {
    const char *path; /* NULL unless the latest view is mapped */
    int fd;
    file_version version;
} mapped_file;

static void require_file_ok(const char *path, bl_status status) {
    if (status != BL_OK) {
        fatal("%s: %s", path, bl_last_error());
    }
}

bl_filter *filter_file_load(const char *path) {
    require_distinct_files(path, "-");
    bl_filter *filter;
    if (!is_standard_stream(path)) {
        require_file_ok(path, bl_load(path, &filter));
        return filter;
    }
    require_file_ok("standard input", bl_load_stream(stdin, &filter));
    if (getchar() != EOF) {
        fatal("standard input: more follows the filter");
    }
    return filter;
}

static file_version read_file_version(int fd) {
    struct stat file;
    uint64_t checksum;
    bool is_readable =
        fd >= 0 && fstat(fd, &file) == 0 && pread(fd, &checksum, 8, file.st_size - 8) == 8;
    return is_readable ? (file_version){file.st_mtim, checksum} : (file_version){};
}

/* Also handles SIGBUS, which a read of the truncated mapping raises synchronously. */
[[noreturn]] static void report_changed_file(int) {
    fatal("%s changed while it was in use; replace a filter with mv, not in place as cp does",
          mapped_file.path);
}

bl_filter *filter_file_view(const char *path) {
    if (g_steal_pointer(&mapped_file.path) != nullptr) {
        close(mapped_file.fd);
    }
    struct stat file;
    if (is_standard_stream(path) || stat(path, &file) != 0 || file.st_size <= MAX_COPY_BYTES) {
        return filter_file_load(path);
    }
    require_distinct_files(path, "-");
    mapped_file.path = path;
    mapped_file.fd = open(path, O_RDONLY | O_CLOEXEC);
    mapped_file.version = read_file_version(mapped_file.fd);
    sigaction(SIGBUS, &(struct sigaction){.sa_handler = report_changed_file}, nullptr);
    bl_filter *filter;
    require_file_ok(path, bl_map(path, &filter));
    return filter;
}

void filter_file_check_view(void) {
    if (mapped_file.path != nullptr) {
        file_version current = read_file_version(mapped_file.fd);
        if (memcmp(&current, &mapped_file.version, sizeof current) != 0) {
            report_changed_file(0);
        }
    }
}

/* ---- Locking ---- */

/* Long enough for another process to finish a save. */
constexpr int LOCK_TIMEOUT_MS = 2000;
constexpr int LOCK_RETRY_MS = 20;

static bl_file_lock *held_lock;

void filter_file_unlock(void) {
    bl_unlock(g_steal_pointer(&held_lock));
}

static bool try_lock(const char *path, bool wait) {
    bl_status status = is_replaced_on_save(path) ? bl_lock(path, wait, &held_lock) : BL_OK;
    if (status == BL_BUSY) {
        return false;
    }
    require_file_ok(path, status);
    (void)atexit(filter_file_unlock);
    return true;
}

void filter_file_lock(const char *path, bool wait) {
    for (int elapsed_ms = 0; elapsed_ms < LOCK_TIMEOUT_MS; elapsed_ms += LOCK_RETRY_MS) {
        if (try_lock(path, false)) {
            return;
        }
        g_usleep(LOCK_RETRY_MS * G_TIME_SPAN_MILLISECOND);
    }
    if (!wait) {
        fatal("%s is locked: it is in use by another process", path);
    }
    print_notice("waiting for another process to finish with %s", path);
    try_lock(path, true);
}

/* ---- Saving ---- */

bool is_replaced_on_save(const char *path) {
    static const char descriptor[] = "^/(dev/std(in|out|err)|(dev|proc/[^/]+)/fd/[0-9]+)$";
    struct stat file;
    return !is_standard_stream(path) && !g_regex_match_simple(descriptor, path, G_REGEX_RAW, 0) &&
           (stat(path, &file) != 0 || S_ISREG(file.st_mode));
}

static void require_renameable(const char *path) {
    struct statx file;
    if (statx(AT_FDCWD, path, 0, 0, &file) == 0 && (file.stx_attributes & STATX_ATTR_MOUNT_ROOT)) {
        fatal("%s is a mount point, so a save cannot replace it; mount its directory instead",
              path);
    }
    /* rmdir never removes a regular file, but first makes the permission checks of a rename. */
    g_autofree char *target = realpath(path, nullptr);
    if (target != nullptr && rmdir(target) != 0 && errno == EPERM) {
        fatal("%s cannot be replaced: it is append-only, or another user's in a sticky directory",
              path);
    }
}

static void require_writable(const char *path) {
    if (is_standard_stream(path)) {
        if (isatty(STDOUT_FILENO)) {
            fatal("a filter is binary, and standard output is a terminal; redirect it");
        }
    } else if (g_file_test(path, G_FILE_TEST_IS_DIR)) {
        fatal("%s: cannot write: %s", path, strerror(EISDIR));
    } else if (is_replaced_on_save(path)) {
        if (faccessat(AT_FDCWD, path, W_OK, AT_EACCESS) != 0 && errno != ENOENT) {
            fatal("%s: cannot write: %s", path, strerror(errno));
        }
        require_renameable(path);
    }
}

/* A damaged filter may be replaced, and so may an empty file, such as mktemp creates. */
static void require_no_other_data(const char *path) {
    if (!is_replaced_on_save(path) || !g_file_test(path, G_FILE_TEST_EXISTS)) {
        return;
    }
    char head[FILTER_SIGNATURE_BYTES];
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t length = fd >= 0 ? read(fd, head, sizeof head) : -1;
    if (length < 0) {
        fatal("%s: cannot check that it is a filter: %s", path, strerror(errno));
    }
    close(fd);
    if (length != 0 && !has_filter_signature(head, (size_t)length)) {
        fatal("%s is not a filter, so it was left unchanged; write to another path, or delete it "
              "first",
              path);
    }
}

void filter_file_check_output(const char *path) {
    require_writable(path);
    require_no_other_data(path);
    /* Creating the lock file shows that the directory is writable. */
    try_lock(path, false);
    filter_file_unlock();
}

void filter_file_lock_for_update(const char *path, bool wait) {
    if (!is_standard_stream(path) && !is_replaced_on_save(path)) {
        fatal("%s is not the path of a regular file, so it cannot be updated", path);
    }
    require_distinct_files(path, "-");
    require_writable(path);
    filter_file_lock(path, wait);
}

void filter_file_save(const bl_filter *filter, const char *path) {
    require_no_other_data(path);
    /* A file size limit should give an error message, as a full disk does. */
    (void)signal(SIGXFSZ, SIG_IGN);
    bool is_stdout = is_standard_stream(path);
    bl_status status = is_stdout ? bl_save_stream(filter, stdout) : bl_save(filter, path);
    if (status == BL_NOT_SYNCED) {
        fatal("%s: %s. Do not repeat the command unless a crash restores the old file", path,
              bl_last_error());
    }
    require_file_ok(is_stdout ? "standard output" : path, status);
}
