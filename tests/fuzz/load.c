/* Any bytes are either refused with a cause, or give a filter on which every call is safe. */
#include "tests/files/checksums.h"
#include "tests/fuzz/target.h"

const char corpus_pattern[] = "tests/{fuzz/kept/load,files/golden}/*";

constexpr size_t KEYS = 70;

static void look_up(const bl_filter *filter, const bl_filter *twin, const uint64_t *keys) {
    uint8_t found[KEYS];
    bl_contains_many_hash(filter, keys, KEYS, found);
    for (size_t i = 0; i < KEYS; i++) {
        REQUIRE(found[i] == bl_contains_hash(twin, keys[i]));
    }
    uint64_t positions[BL_MAX_POSITIONS];
    REQUIRE(bl_positions(filter, "key", 3, positions) <= BL_MAX_POSITIONS);
    bl_health_report health;
    REQUIRE(bl_health(filter, &health) == BL_OK);
    REQUIRE(health.fpr >= 0 && health.fpr <= 1 && health.estimated_keys >= 0);
}

static void change(bl_filter *filter, const bl_filter *twin, const uint64_t *keys) {
    bl_info info;
    bl_describe(filter, &info);
    REQUIRE((bl_merge(filter, twin) == BL_OK) == info.can_merge);
    size_t added = 0;
    (void)bl_add_many_hash(filter, keys, KEYS, &added);
    for (size_t i = info.forgets && added > info.shape.capacity ? added - info.shape.capacity : 0;
         i < added; i++) {
        REQUIRE(bl_contains_hash(filter, keys[i]));
    }
    (void)bl_add(filter, "key", 3);
    (void)bl_remove_many_hash(filter, keys, KEYS, nullptr);
}

static void save_and_reload(const bl_filter *filter) {
    size_t bytes = bl_saved_bytes(filter);
    void *image = malloc(bytes);
    bl_filter *again;
    REQUIRE(image != nullptr && bl_save_memory(filter, image, bytes) == BL_OK);
    REQUIRE(bl_load_memory(image, bytes, &again) == BL_OK);
    bl_free(again);
    free(image);
}

static void exercise(bl_filter *filter, const bl_filter *view) {
    /* These hashes reach both ends of a table. */
    uint64_t keys[KEYS] = {0, UINT64_MAX, UINT32_MAX, ~(uint64_t)UINT32_MAX};
    for (size_t i = 4; i < KEYS; i++) {
        keys[i] = bl_hash(filter, &i, sizeof i);
    }
    look_up(view, filter, keys);
    bl_filter *clone;
    REQUIRE(bl_clone(view, &clone) == BL_OK);
    look_up(clone, view, keys);
    bl_free(clone);
    change(filter, view, keys);
    save_and_reload(filter);
    (void)bl_clear(filter);
}

static void try_image(uint8_t *image, size_t size) {
    bl_filter *copy;
    bl_filter *view;
    bl_filter *streamed;
    bl_status status = bl_load_memory(image, size, &copy);
    REQUIRE(status == BL_OK || status == BL_DAMAGED || status == BL_NEWER_FORMAT);
    REQUIRE(bl_view_memory(image, size, &view) == status);
    FILE *stream = fmemopen(image, size, "rb");
    REQUIRE(stream != nullptr);
    REQUIRE(bl_load_stream(stream, &streamed) == BL_OK || status != BL_OK);
    REQUIRE(fclose(stream) == 0);
    if (status == BL_OK) {
        REQUIRE(bl_bytes(copy) <= size);
        exercise(streamed, view);
    }
    bl_free(streamed);
    bl_free(view);
    bl_free(copy);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    void *image = nullptr;
    REQUIRE(posix_memalign(&image, BL_IMAGE_ALIGNMENT, size) == 0);
    memcpy(image, data, size);
    try_image(image, size);
    if (size >= AT_SPEC + 8) {
        put_u64(image, AT_FILE_BYTES, size);
        fix_checksums(image, size);
        try_image(image, size);
    }
    free(image);
    return 0;
}
