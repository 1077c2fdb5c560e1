/* What a fuzz target defines. */
#pragma once

#include <bloomlab.h>
#include <stdlib.h>

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* A glob pattern for the inputs that are kept as tests. */
extern const char corpus_pattern[];

#define REQUIRE(condition) require(condition, #condition, __FILE__, __LINE__)

static inline void require(bool condition, const char *text, const char *file, int line) {
    if (!condition) {
        (void)fprintf(stderr, "%s:%d: %s fails (%s)\n", file, line, text, bl_last_error());
        abort();
    }
}
