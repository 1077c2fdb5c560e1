/* Runs a fuzz target on its kept inputs, with any compiler. */
#include "tests/fuzz/target.h"

#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>

static void replay(const char *path) {
    struct stat status;
    FILE *file = fopen(path, "rb");
    REQUIRE(file != nullptr && fstat(fileno(file), &status) == 0);
    size_t size = (size_t)status.st_size;
    uint8_t *data = malloc(size);
    REQUIRE(data != nullptr && fread(data, 1, size, file) == size && fclose(file) == 0);
    (void)fprintf(stderr, "%s\n", path);
    LLVMFuzzerTestOneInput(data, size);
    free(data);
}

int main() {
    glob_t found;
    REQUIRE(chdir(SOURCE_DIR) == 0 && glob(corpus_pattern, GLOB_BRACE, nullptr, &found) == 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        replay(found.gl_pathv[i]);
    }
    globfree(&found);
}
