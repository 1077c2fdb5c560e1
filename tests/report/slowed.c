/* A plug-in for scripts/measure-compare: a built-in filter whose batch calls take longer by the
 * share in the environment variable SLOWDOWN. */
#include <bloomlab/variant.h>

#include <stdlib.h>
#include <time.h>

static const bl_choice INNER[] = {{1, "classic"}, {2, "blocked"}, {3, "simd"}, {4, "cuckoo"}, {}};
static double slowdown;

static double read_clock(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + ((double)time.tv_nsec * 1e-9);
}

static void busy_wait(double start) {
    double end = read_clock();
    end += (end - start) * slowdown;
    while (read_clock() < end) {
    }
}

static bl_status create_filter(const bl_shape *shape, bl_isa isa, void **self) {
    const char *fraction = getenv("SLOWDOWN");
    slowdown = fraction ? strtod(fraction, nullptr) : 0;
    bl_config config = {.variant = INNER[(size_t)shape->params[0] - 1].name,
                        .capacity = shape->capacity,
                        .fpr = shape->fpr,
                        .bits = shape->bits,
                        .isa = isa};
    return bl_create(&config, (bl_filter **)self);
}

static void free_filter(void *self) {
    bl_free(self);
}

static size_t get_bytes(const void *self) {
    return bl_bytes(self);
}

static void clear_filter(void *self) {
    bl_clear(self);
}

static bl_status add_key(void *self, const void *key, size_t length) {
    return bl_add(self, key, length);
}

static bool contains_key(const void *self, const void *key, size_t length) {
    return bl_contains(self, key, length);
}

static bl_status add_many(void *self, const void *keys, size_t count, size_t *done,
                          bl_key_type type) {
    double start = read_clock();
    bl_status status = bl_add_keys(self, (bl_keys){type, keys, count}, done);
    busy_wait(start);
    return status;
}

static void contains_many(const void *self, const void *keys, size_t count, uint8_t *found,
                          bl_key_type type) {
    double start = read_clock();
    bl_contains_keys(self, (bl_keys){type, keys, count}, found);
    busy_wait(start);
}

const bl_variant bloomlab_plugin = {
    .abi_version = BL_ABI_VERSION,
    .name = "slowed",
    .summary = "A built-in filter that lingers after each batch",
    .params = {{.name = "inner", .summary = "the filter", .choices = INNER, .fallback = 1}},
    .create = create_filter,
    .free = free_filter,
    .bytes = get_bytes,
    .clear = clear_filter,
    .ops = {.add = add_key,
            .contains = contains_key,
            .add_many = add_many,
            .contains_many = contains_many},
};
