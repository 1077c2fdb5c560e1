/* For LD_PRELOAD: fsync fails on directories. */
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

int fsync(int fd) {
    struct stat file;
    if (fstat(fd, &file) == 0 && S_ISDIR(file.st_mode)) {
        errno = EIO;
        return -1;
    }
    return fdatasync(fd);
}
