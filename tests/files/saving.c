#include "tests/files/samples.h"
#include "tests/files/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <sys/xattr.h>

constexpr uid_t NOBODY = 65534;

static bl_filter *small;
static bl_filter *large;

static void assert_holds(const char *path, const bl_filter *expected) {
    bl_filter *loaded;
    assert_int_equal(bl_load(path, &loaded), BL_OK);
    assert_same_image(loaded, expected);
    bl_free(loaded);
}

static void assert_no_hidden_files() {
    glob_t found;
    assert_int_equal(glob(".[!.]*", 0, nullptr, &found), GLOB_NOMATCH);
}

static struct stat stat_path(const char *path) {
    struct stat file;
    assert_int_equal(lstat(path, &file), 0);
    return file;
}

static int run_child(int (*job)()) {
    pid_t child = fork();
    if (child == 0) {
        _exit(job());
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    return status;
}

static int save_with_size_limit() {
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){20'000, 20'000});
    return bl_save(large, "filter") == BL_IO && errno == EFBIG ? 0 : 1;
}

static int save_to_a_full_disk() {
    (void)signal(SIGXFSZ, SIG_IGN);
    return save_with_size_limit();
}

static void kill_self(int) {
    (void)raise(SIGKILL);
}

static int save_and_be_killed() {
    (void)signal(SIGXFSZ, kill_self);
    return save_with_size_limit();
}

static void test_failed_or_killed_save_leaves_the_old_file(void **) {
    assert_int_equal(bl_save(small, "filter"), BL_OK);
    assert_int_equal(run_child(save_to_a_full_disk), 0);
    assert_holds("filter", small);
    assert_no_hidden_files();
    assert_int_equal(WTERMSIG(run_child(save_and_be_killed)), SIGKILL);
    assert_holds("filter", small);
}

static void test_errors_keep_their_errno(void **) {
    assert_int_equal(bl_save(small, "/dev/full"), BL_IO);
    assert_int_equal(errno, ENOSPC);
    assert_int_equal(bl_save(small, "missing/filter"), BL_IO);
    assert_int_equal(errno, ENOENT);
    assert_int_equal(bl_save(small, "."), BL_IO);
    assert_int_equal(errno, EISDIR);
    assert_int_equal(symlink("loop", "loop"), 0);
    assert_int_equal(bl_save(small, "loop"), BL_IO);
    assert_int_equal(errno, ELOOP);
    bl_filter *filter;
    assert_int_equal(bl_load("missing", &filter), BL_IO);
    assert_int_equal(errno, ENOENT);
    assert_int_equal(bl_map(".", &filter), BL_IO);
    assert_int_equal(errno, EISDIR);
}

static void test_permissions_are_kept(void **) {
    umask(027);
    assert_int_equal(bl_save(small, "filter"), BL_OK);
    assert_int_equal(stat_path("filter").st_mode & ALLPERMS, 0640);

    uid_t owner = geteuid() == 0 ? NOBODY : geteuid();
    assert_int_equal(chown("filter", owner, (gid_t)-1), 0);
    assert_int_equal(chmod("filter", 0604), 0);
    assert_int_equal(bl_save(large, "filter"), BL_OK);
    assert_int_equal(stat_path("filter").st_mode & ALLPERMS, 0604);
    assert_int_equal(stat_path("filter").st_uid, owner);
}

static void test_access_list_is_kept(void **) {
    /* Linux's form of user::rw-, user:65534:r--, group::---, mask::r--, other::--- */
    static const uint32_t acl[] = {2,   0x60001, ~0U, 0x40002, NOBODY, 0x4,
                                   ~0U, 0x40010, ~0U, 0x20,    ~0U};
    static const char name[] = "system.posix_acl_access";
    assert_int_equal(bl_save(small, "filter"), BL_OK);
    if (setxattr("filter", name, acl, sizeof acl, 0) != 0) {
        assert_int_equal(errno, ENOTSUP);
        skip();
    }
    assert_int_equal(bl_save(large, "filter"), BL_OK);
    uint8_t kept[sizeof acl];
    assert_int_equal(getxattr("filter", name, kept, sizeof kept), sizeof acl);
    assert_memory_equal(kept, acl, sizeof acl);
}

static int save_as_an_ordinary_user() {
    if (geteuid() == 0 && setuid(NOBODY) != 0) {
        return 2;
    }
    return bl_save(small, "other") == BL_OK && bl_save(large, "filter") == BL_IO && errno == EACCES
               ? 0
               : 1;
}

static void test_write_protection_holds(void **) {
    assert_int_equal(bl_save(small, "filter"), BL_OK);
    assert_int_equal(chmod("filter", 0444) | chmod(".", 0777), 0);
    assert_int_equal(run_child(save_as_an_ordinary_user), 0);
    assert_holds("filter", small);
}

static void test_links_are_followed(void **) {
    assert_int_equal(mkdir("deep", 0700), 0);
    assert_int_equal(symlink("deep/next", "link") | symlink("target", "deep/next"), 0);
    assert_int_equal(bl_save(small, "link"), BL_OK);
    assert_holds("deep/target", small);
    assert_int_equal(bl_save(large, "link"), BL_OK);
    assert_holds("deep/target", large);
    assert_true(S_ISLNK(stat_path("link").st_mode) && S_ISLNK(stat_path("deep/next").st_mode));
}

static void test_lock_covers_every_name_and_outlasts_a_save(void **) {
    char name[256] = {};
    memset(name, 'n', sizeof name - 1);
    assert_int_equal(symlink(name, "link"), 0);
    bl_file_lock *lock;
    bl_file_lock *second;
    assert_int_equal(bl_lock(name, true, &lock), BL_OK);
    assert_int_equal(bl_lock("link", false, &second), BL_BUSY);
    assert_int_equal(bl_save(small, name), BL_OK);
    assert_int_equal(bl_lock(name, false, &second), BL_BUSY);
    bl_unlock(lock);
    assert_int_equal(bl_lock("link", false, &second), BL_OK);
    bl_unlock(second);
    assert_no_hidden_files();
}

static bool directory_sync_fails;

/* Replaces the C library's, for the library under test. */
int fsync(int fd) {
    struct stat file;
    if (directory_sync_fails && fstat(fd, &file) == 0 && S_ISDIR(file.st_mode)) {
        errno = EIO;
        return -1;
    }
    return (int)syscall(SYS_fsync, fd);
}

static void test_failure_after_the_rename_says_that_the_file_changed(void **) {
    assert_int_equal(bl_save(small, "filter"), BL_OK);
    directory_sync_fails = true;
    const bl_status status = bl_save(large, "filter");
    directory_sync_fails = false;
    assert_int_equal(status, BL_NOT_SYNCED);
    assert_cause("the file was changed");
    assert_holds("filter", large);
}

static void test_open_descriptor_is_appended_to(void **) {
    const int fd = open("log", O_WRONLY | O_CREAT, 0600);
    assert_int_equal(write(fd, "old\n", 4), 4);
    char path[32];
    snprintf(path, sizeof path, "/dev/fd/%d", fd);
    assert_int_equal(bl_save(small, path), BL_OK);
    assert_int_equal(write(fd, "end\n", 4), 4);
    assert_int_equal(stat_path("log").st_size, 8 + bl_saved_bytes(small));
    close(fd);
}

/* Exits with 0 once it has the lock. SIGALRM ends a wait that would never end. */
static pid_t start_waiter(uid_t user) {
    const pid_t child = fork();
    if (child == 0) {
        bl_file_lock *lock;
        alarm(10);
        _exit(setuid(user) == 0 && bl_lock("filter", true, &lock) == BL_OK ? 0 : 1);
    }
    return child;
}

/* The waiter is itself a forked child, with a copy of the holder's descriptor. */
static void assert_waiter_gets_the_lock(uid_t user) {
    bl_file_lock *lock;
    int status;
    assert_int_equal(bl_lock("filter", true, &lock), BL_OK);
    const pid_t waiter = start_waiter(user);
    usleep(200'000);
    assert_int_equal(waitpid(waiter, &status, WNOHANG), 0);
    bl_unlock(lock);
    assert_int_equal(waitpid(waiter, &status, 0), waiter);
    assert_int_equal(status, 0);
}

static void test_unlock_after_fork_releases_the_lock(void **) {
    assert_waiter_gets_the_lock(geteuid());
}

static void test_second_user_waits_under_a_private_umask(void **) {
    if (geteuid() != 0) {
        skip();
    }
    assert_int_equal(chmod(".", 0777), 0);
    const mode_t old_mask = umask(077);
    assert_waiter_gets_the_lock(NOBODY);
    umask(old_mask);
}

int main() {
    small = build_sample("simd", 10);
    large = build_sample("simd", 100'000);
    const struct CMUnitTest tests[] = {
        scratch_test(test_failed_or_killed_save_leaves_the_old_file),
        scratch_test(test_errors_keep_their_errno),
        scratch_test(test_permissions_are_kept),
        scratch_test(test_access_list_is_kept),
        scratch_test(test_write_protection_holds),
        scratch_test(test_links_are_followed),
        scratch_test(test_lock_covers_every_name_and_outlasts_a_save),
        scratch_test(test_failure_after_the_rename_says_that_the_file_changed),
        scratch_test(test_open_descriptor_is_appended_to),
        scratch_test(test_unlock_after_fork_releases_the_lock),
        scratch_test(test_second_user_waits_under_a_private_umask),
    };
    int failed = cmocka_run_group_tests(tests, nullptr, nullptr);
    bl_free(large);
    bl_free(small);
    return failed;
}
