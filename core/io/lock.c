/* A save replaces the file, and the first save creates it, so the lock is on a file beside it. */
#include "core/io/system.h"
#include "variants/kernel/error.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

struct bl_file_lock {
    bl_directory_entry entry;
    char name[NAME_MAX + 1];
    int fd;
};

static int open_lock_file(const bl_file_lock *lock) {
    constexpr int flags = O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC;
    constexpr int max_retries = 100;
    const int directory = lock->entry.directory;
    for (int retry = 0;; retry++) {
        int fd = openat(directory, lock->name, flags | O_RDWR | O_CREAT | O_EXCL, DEFFILEMODE);
        if (fd >= 0) {
            /* Whatever the umask, other users have to open the empty file in order to wait. */
            (void)fchmod(fd, DEFFILEMODE);
        }
        if (fd >= 0 || errno != EEXIST) {
            return fd;
        }
        fd = openat(directory, lock->name, flags | O_RDWR);
        if (fd < 0 && errno == EACCES) {
            fd = openat(directory, lock->name, flags | O_RDONLY); /* enough, except over NFS */
        }
        /* Its creator may have deleted it since, or may not have set its mode yet. */
        if (fd >= 0 || (errno != ENOENT && (errno != EACCES || retry >= max_retries))) {
            return fd;
        }
        usleep(10'000);
    }
}

/* A holder deletes the lock file when it unlocks, which makes a waiter's descriptor stale. */
static bool is_current(const bl_file_lock *lock) {
    struct stat held;
    struct stat named;
    return fstat(lock->fd, &held) == 0 &&
           fstatat(lock->entry.directory, lock->name, &named, AT_SYMLINK_NOFOLLOW) == 0 &&
           held.st_dev == named.st_dev && held.st_ino == named.st_ino;
}

static bl_status acquire_lock(bl_file_lock *lock, bool wait) {
    while (true) {
        lock->fd = open_lock_file(lock);
        if (lock->fd < 0) {
            return bl_fail_io("create or open a lock file in its directory");
        }
        if (TEMP_FAILURE_RETRY(flock(lock->fd, wait ? LOCK_EX : LOCK_EX | LOCK_NB)) != 0) {
            bl_close(lock->fd);
            return errno == EWOULDBLOCK ? bl_fail(BL_BUSY, "locked: another process is using it")
                                        : bl_fail_io("lock");
        }
        if (is_current(lock)) {
            return BL_OK;
        }
        flock(lock->fd, LOCK_UN);
        close(lock->fd);
    }
}

bl_status bl_lock(const char *path, bool wait, bl_file_lock **out) {
    *out = nullptr;
    bl_file_lock *lock = malloc(sizeof *lock);
    if (lock == nullptr) {
        return bl_fail(BL_NO_MEMORY, "not enough memory for a lock");
    }
    bl_status status = bl_resolve_path(path, &lock->entry);
    if (status == BL_OK) {
        bl_make_sibling_name(&lock->entry, "lock", lock->name);
        status = acquire_lock(lock, wait);
        if (status == BL_OK) {
            *out = lock;
            return BL_OK;
        }
        bl_close(lock->entry.directory);
    }
    free(lock);
    return status;
}

void bl_unlock(bl_file_lock *lock) {
    if (lock != nullptr) {
        unlinkat(lock->entry.directory, lock->name, 0);
        flock(lock->fd, LOCK_UN); /* a forked child may have a copy of the descriptor */
        close(lock->fd);
        close(lock->entry.directory);
        free(lock);
    }
}
