/* cmocka fixtures that run a test in an empty directory. */
#pragma once

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static inline int enter_scratch(void **state) {
    char *directory = strdup(P_tmpdir "/bloomlab-XXXXXX");
    *state = directory;
    return directory != nullptr && mkdtemp(directory) != nullptr ? chdir(directory) : -1;
}

static inline int remove_entry(const char *path, const struct stat *, int, struct FTW *) {
    return remove(path);
}

static inline int remove_scratch(void **state) {
    int failed = chdir("/") | nftw(*state, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    free(*state);
    return failed;
}

#define scratch_test(test) cmocka_unit_test_setup_teardown(test, enter_scratch, remove_scratch)
