/* Filters and images for the tests of files. */
#pragma once

#include "tests/support/unit.h"

#include <bloomlab.h>
#include <stdlib.h>
#include <string.h>

static const char *const sample_specs[] = {
    "classic",  "classic:probes=double",
    "blocked",  "blocked:block_bits=64",
    "simd",     "counting",
    "cuckoo",   "cuckoo:bucket=2",
    "fuse",     "fuse:arity=4",
    "scalable", "cuckoo:semi_sorted=1",
    "quotient", "ribbon",
    "window",
};
constexpr size_t SAMPLE_SPECS = sizeof sample_specs / sizeof *sample_specs;

typedef struct image {
    uint8_t *data; /* aligned, for free */
    size_t bytes;
} image;

/* Holds the integers below `count`, with room for one more. A chain starts small, to get stages. */
static inline bl_filter *build_sample(const char *spec, size_t count) {
    uint64_t *keys = calloc(count + 1, sizeof *keys);
    assert_non_null(keys);
    for (size_t i = 0; i < count; i++) {
        keys[i] = i;
    }
    size_t capacity = (strcmp(spec, "scalable") == 0 ? count / 5 : count) + 1;
    bl_config config = {.variant = spec, .capacity = capacity, .seed = 0xfedcba9876543210};
    bl_filter *filter;
    assert_int_equal(bl_build_u64(&config, keys, count, &filter), BL_OK);
    free(keys);
    return filter;
}

/* Exactly as long as asked, so that ASan sees a read past the end. */
static inline image new_image(size_t bytes) {
    void *data = nullptr;
    if (posix_memalign(&data, BL_IMAGE_ALIGNMENT, bytes) != 0) {
        abort();
    }
    return (image){data, bytes};
}

static inline image save_image(const bl_filter *filter) {
    image saved = new_image(bl_saved_bytes(filter));
    assert_int_equal(bl_save_memory(filter, saved.data, saved.bytes), BL_OK);
    return saved;
}

static inline void assert_same_image(const bl_filter *filter, const bl_filter *other) {
    image a = save_image(filter);
    image b = save_image(other);
    assert_int_equal(a.bytes, b.bytes);
    assert_memory_equal(a.data, b.data, a.bytes);
    free(a.data);
    free(b.data);
}

/* As a pipe would give it: with no way to learn its length. */
static inline bl_status load_as_stream(image saved, bl_filter **out) {
    FILE *stream = fmemopen(saved.data, saved.bytes, "rb");
    assert_non_null(stream);
    bl_status status = bl_load_stream(stream, out);
    assert_int_equal(fclose(stream), 0);
    return status;
}

static inline void assert_cause(const char *words) {
    if (strstr(bl_last_error(), words) == nullptr) {
        fail_msg("'%s' is not in '%s'", words, bl_last_error());
    }
}
