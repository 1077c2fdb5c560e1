/* Write a temporary file beside the file, sync it, rename it over the file, and sync the directory.
 */
#include "core/io/replace.h"

#include "core/io/system.h"
#include "variants/kernel/error.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#define ACL "system.posix_acl_access"

typedef struct temp_file {
    bl_directory_entry entry;
    char name[NAME_MAX + 1];
    bool named;
    FILE *stream;
} temp_file;

/* Where the system allows, the file has no name until it is complete, so a kill leaves nothing
 * behind.
 */
static bl_status open_temp_file(temp_file *file, mode_t mode) {
    char suffix[32];
    (void)snprintf(suffix, sizeof suffix, "%08" PRIx32 "%08" PRIx32 ".tmp", arc4random(),
                   arc4random());
    bl_make_sibling_name(&file->entry, suffix, file->name);

    int directory = file->entry.directory;
    int fd = -1;
    if (access(BL_DESCRIPTOR_DIRECTORY, X_OK) == 0) {
        fd = openat(directory, ".", O_TMPFILE | O_WRONLY | O_CLOEXEC, mode);
    }
    if (fd < 0) {
        fd = openat(directory, file->name, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, mode);
        file->named = fd >= 0;
    }
    if (fd < 0) {
        return bl_fail_io("create a file in its directory");
    }
    file->stream = fdopen(fd, "wb");
    if (file->stream == nullptr) {
        bl_close(fd);
        return bl_fail_io("write");
    }
    return BL_OK;
}

static bool copy_acl(const char *path, int fd) {
    ssize_t bytes = getxattr(path, ACL, nullptr, 0);
    if (bytes <= 0) {
        (void)fremovexattr(fd, ACL); /* which the directory may have passed on as its default */
        return true;
    }
    void *acl = malloc((size_t)bytes);
    bool copied = acl != nullptr && getxattr(path, ACL, acl, (size_t)bytes) == bytes &&
                  fsetxattr(fd, ACL, acl, (size_t)bytes, 0) == 0;
    free(acl);
    return copied;
}

static bl_status copy_permissions(const char *path, const struct stat *old, int fd) {
    mode_t mode = old->st_mode & ACCESSPERMS;
    /* Only root can give a file away. Rights of a group that cannot be kept must not go to ours. */
    if (fchown(fd, old->st_uid, old->st_gid) != 0 && fchown(fd, (uid_t)-1, old->st_gid) != 0) {
        mode &= ~(mode_t)S_IRWXG | (mode << 3);
    }
    /* Some file systems have one fixed mode, and refuse to change it. */
    bool kept = copy_acl(path, fd) && (fchmod(fd, mode) == 0 || errno == EPERM || errno == ENOTSUP);
    return kept ? BL_OK : bl_fail_io("keep the file's permissions");
}

static bl_status commit_temp_file(temp_file *file) {
    int fd = fileno(file->stream);
    int directory = file->entry.directory;
    if (fsync(fd) != 0) {
        return bl_fail_io("write");
    }
    if (!file->named) {
        char own[sizeof BL_DESCRIPTOR_DIRECTORY + 16];
        (void)snprintf(own, sizeof own, BL_DESCRIPTOR_DIRECTORY "/%d", fd);
        file->named = linkat(AT_FDCWD, own, directory, file->name, AT_SYMLINK_FOLLOW) == 0;
    }
    if (!file->named || renameat(directory, file->name, directory, file->entry.name) != 0) {
        return bl_fail_io("rename the new file over the old one");
    }
    file->named = false;
    /* EINVAL: this file system has no way to sync a directory. */
    if (fsync(directory) != 0 && errno != EINVAL) {
        return bl_fail(BL_NOT_SYNCED, "the file was changed, but syncing its directory failed: %s",
                       strerror(errno));
    }
    return BL_OK;
}

static void close_temp_file(const temp_file *file) {
    int cause = errno;
    if (file->stream != nullptr) {
        (void)fclose(file->stream);
    }
    if (file->named) {
        unlinkat(file->entry.directory, file->name, 0);
    }
    close(file->entry.directory);
    errno = cause;
}

/* Closes `fd`, which may be -1 after a failure. */
static bl_status write_to_descriptor(int fd, bl_file_writer *write_file, const bl_filter *filter) {
    FILE *stream = fd >= 0 ? fdopen(fd, "wb") : nullptr;
    if (stream == nullptr) {
        bl_close(fd);
        return bl_fail_io("write");
    }
    bl_status status = write_file(filter, stream);
    bl_close_stream(stream);
    return status;
}

bl_status bl_replace_file(const char *path, bl_file_writer *write_file, const bl_filter *filter) {
    struct stat old;
    const bool exists = stat(path, &old) == 0;
    if (exists ? S_ISDIR(old.st_mode) : errno != ENOENT) {
        errno = exists ? EISDIR : errno;
        return bl_fail_io("write");
    }
    temp_file file = {};
    BL_TRY(bl_resolve_path(path, &file.entry));
    if (file.entry.descriptor >= 0 || (exists && !S_ISREG(old.st_mode))) {
        close(file.entry.directory);
        /* A duplicate shares the offset, so that what the process writes next follows the filter.
         */
        return write_to_descriptor(file.entry.descriptor >= 0
                                       ? fcntl(file.entry.descriptor, F_DUPFD_CLOEXEC, 0)
                                       : open(path, O_WRONLY | O_CLOEXEC),
                                   write_file, filter);
    }
    /* Renaming would bypass a file's write protection. */
    if (exists && faccessat(AT_FDCWD, path, W_OK, AT_EACCESS) != 0) {
        bl_close(file.entry.directory);
        return bl_fail_io("write");
    }
    bl_status status = open_temp_file(&file, exists ? S_IRUSR | S_IWUSR : DEFFILEMODE);
    if (status == BL_OK && exists) {
        status = copy_permissions(path, &old, fileno(file.stream));
    }
    if (status == BL_OK) {
        status = write_file(filter, file.stream);
    }
    if (status == BL_OK) {
        status = commit_temp_file(&file);
    }
    close_temp_file(&file);
    return status;
}
