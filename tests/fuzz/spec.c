/* Any text is either refused as a spec, or gives a plan that reads back the same and works. */
#include "tests/fuzz/target.h"

#include <string.h>

const char corpus_pattern[] = "tests/fuzz/kept/spec/*";

constexpr size_t KEYS = 40;
constexpr uint64_t LARGEST_BUILT_BYTES = 1 << 20;

static void check_plan(bl_config config) {
    bl_info plan;
    bl_status status = bl_plan(&config, &plan);
    if (status != BL_OK) {
        REQUIRE((status == BL_INVALID || status == BL_IMPOSSIBLE) && *bl_last_error() != '\0');
        return;
    }
    bl_info again;
    config.variant = plan.spec;
    REQUIRE(bl_plan(&config, &again) == BL_OK);
    REQUIRE(strcmp(again.spec, plan.spec) == 0 && again.bytes == plan.bytes);
    if (plan.bytes > LARGEST_BUILT_BYTES) {
        return;
    }
    uint64_t keys[KEYS];
    for (size_t i = 0; i < KEYS; i++) {
        keys[i] = i;
    }
    bl_filter *filter;
    REQUIRE(bl_build_u64(&config, keys, KEYS, &filter) == BL_OK);
    for (size_t i = 0; i < KEYS; i++) {
        REQUIRE(bl_contains_u64(filter, keys[i]));
    }
    bl_free(filter);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *spec = strndup((const char *)data, size);
    REQUIRE(spec != nullptr);
    check_plan((bl_config){.variant = spec, .capacity = KEYS});
    check_plan((bl_config){.variant = spec, .capacity = KEYS, .bits_per_key = 20});
    free(spec);
    return 0;
}
