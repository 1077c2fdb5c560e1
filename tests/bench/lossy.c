/* A plug-in that is broken on purpose: it forgets every key whose first byte is 0 to 15. */
#include <bloomlab/variant.h>

static bl_status create_filter(const bl_shape *, bl_isa, void **self) {
    static char state;
    *self = &state;
    return BL_OK;
}

static void free_filter(void *) {}

static size_t get_bytes(const void *) {
    return 1;
}

static bl_status add_key(void *, const void *, size_t) {
    return BL_OK;
}

static bool contains_key(const void *, const void *key, size_t length) {
    return length == 0 || *(const unsigned char *)key >= 16;
}

const bl_variant bloomlab_plugin = {
    .abi_version = BL_ABI_VERSION,
    .name = "lossy",
    .summary = "Loses keys",
    .create = create_filter,
    .free = free_filter,
    .bytes = get_bytes,
    .ops = {.add = add_key, .contains = contains_key},
};
