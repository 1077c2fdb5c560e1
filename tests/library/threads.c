/* Run under TSan too. */
#include "tests/library/filters.h"

#include <bloomlab/variant.h>

#include <pthread.h>

constexpr size_t THREADS = 4;
constexpr size_t KEYS_PER_THREAD = 20'000;

constexpr size_t INITIAL_KEYS = 1000;

typedef struct {
    bl_filter *filter;
    const uint64_t *keys;
    const uint64_t *initial_keys;
    size_t error_count;
} worker;

static void *add_and_look_up(void *context) {
    worker *self = context;
    for (size_t first = 0; first < KEYS_PER_THREAD; first += 100) {
        const bl_keys batch = {BL_KEY_U64, self->keys + first, 99};
        uint8_t found[99];
        self->error_count += bl_concurrent_add_keys(self->filter, batch) != BL_OK;
        const uint64_t key = self->keys[first + 99];
        const uint64_t hash = bl_hash(self->filter, &key, sizeof key);
        self->error_count +=
            (first % 200 == 0 ? bl_concurrent_add_u64(self->filter, key)
                              : bl_concurrent_add_hash(self->filter, hash)) != BL_OK;
        self->error_count += !bl_concurrent_contains_hash(self->filter, hash);
        bl_concurrent_contains_keys(self->filter, batch, found);
        self->error_count += memchr(found, 0, sizeof found) != nullptr;
        self->error_count += !bl_concurrent_contains(self->filter, &self->keys[first + 99], 8);
    }
    return nullptr;
}

/* Keys that were there from the start, and then keys that no thread adds. */
static void *look_up_concurrently(void *context) {
    worker *self = context;
    uint8_t found[KEYS_PER_THREAD];
    const bl_keys members = {BL_KEY_U64, self->initial_keys, INITIAL_KEYS};
    bl_concurrent_contains_keys(self->filter, members, found);
    self->error_count += memchr(found, 0, INITIAL_KEYS) != nullptr;

    uint64_t *absent = make_random_keys(99, KEYS_PER_THREAD);
    bl_concurrent_contains_keys(self->filter, (bl_keys){BL_KEY_U64, absent, KEYS_PER_THREAD},
                                found);
    size_t hits = 0;
    for (size_t i = 0; i < KEYS_PER_THREAD; i++) {
        hits += found[i];
    }
    self->error_count += hits > KEYS_PER_THREAD / 50; /* twice the target */
    free(absent);
    return nullptr;
}

static void *look_up_plainly(void *context) {
    worker *self = context;
    self->error_count = KEYS_PER_THREAD - count_found(self->filter, self->keys, KEYS_PER_THREAD);
    self->error_count += !bl_contains_u64(self->filter, self->keys[0]);
    return nullptr;
}

static void run_threads(bl_filter *filter, const uint64_t *keys, void *(*one)(void *),
                        void *(*other)(void *)) {
    pthread_t threads[2 * THREADS];
    worker workers[2 * THREADS];
    for (size_t i = 0; i < 2 * THREADS; i++) {
        workers[i] = (worker){filter, keys + (i / 2 * KEYS_PER_THREAD), keys};
        assert_int_equal(pthread_create(&threads[i], nullptr, i % 2 ? other : one, &workers[i]), 0);
    }
    for (size_t i = 0; i < 2 * THREADS; i++) {
        pthread_join(threads[i], nullptr);
        assert_int_equal(workers[i].error_count, 0);
    }
}

static void test_concurrent_adds_give_the_serial_bytes(void **) {
    static const char *const SPECS[] = {"classic",
                                        "blocked",
                                        "blocked:block_bits=64",
                                        "simd",
                                        "simd:word_bits=64",
                                        "simd:k=16",
                                        "simd:k=6,word_bits=64,stride=1,blocks=2"};
    uint64_t *keys = make_random_keys(1, THREADS * KEYS_PER_THREAD);
    FOR_EACH_ISA(isa) {
        for (size_t s = 0; s < COUNT_OF(SPECS); s++) {
            const bl_config config = {SPECS[s], THREADS * KEYS_PER_THREAD, .isa = isa};
            bl_filter *shared = create_filter(config);
            bl_filter *serial = create_filter(config);
            add_random(shared, 1, INITIAL_KEYS);
            run_threads(shared, keys, add_and_look_up, look_up_concurrently);
            add_random(serial, 1, THREADS * KEYS_PER_THREAD);
            assert_same_table(shared, serial);
            bl_free(shared);
            bl_free(serial);
        }
    }
    free(keys);
}

static void test_readers_share_every_variant(void **) {
    uint64_t *keys = make_random_keys(2, THREADS * KEYS_PER_THREAD);
    for (size_t i = 0; bl_builtin_variant(i) != nullptr; i++) {
        bl_filter *filter = nullptr;
        bl_info info;
        assert_ok(bl_build_u64(&(bl_config){bl_builtin_variant(i)->name}, keys,
                               THREADS * KEYS_PER_THREAD, &filter));
        run_threads(filter, keys, look_up_plainly, look_up_concurrently);
        bl_describe(filter, &info);
        assert_int_equal(bl_concurrent_add_u64(filter, 0), info.can_share ? BL_OK : BL_UNSUPPORTED);
        bl_free(filter);
    }
    free(keys);
}

static void *call_everything(void *context) {
    worker *self = context;
    constexpr size_t count = 5000;
    static uint8_t found[count];
    static bl_key strings[count];
    for (size_t i = 0; i < count; i++) {
        strings[i] = (bl_key){&self->keys[i], 5 + (i % 4)};
    }
    const bl_keys batch = {BL_KEY_BYTES, strings, count};
    FOR_EACH_ISA(isa) {
        for (size_t i = 0; bl_builtin_variant(i) != nullptr; i++) {
            bl_filter *filter = nullptr;
            bl_filter *copy = nullptr;
            bl_health_report health;
            /* At this FPR, the stages of scalable have several blocks. */
            const bl_config config = {.variant = bl_builtin_variant(i)->name,
                                      .capacity = bl_builtin_variant(i)->grows ? 2 * count : 0,
                                      .fpr = bl_builtin_variant(i)->grows ? 1e-8 : 0.01,
                                      .isa = isa};
            self->error_count += bl_build_keys(&config, batch, &filter) != BL_OK;
            bl_contains_keys(filter, batch, found);
            self->error_count += memchr(found, 0, count) != nullptr;
            bl_concurrent_contains_keys(filter, batch, found);
            (void)bl_add_unseen_keys(filter, (bl_keys){BL_KEY_U64, self->keys + count, count},
                                     found, nullptr);
            (void)bl_remove_keys(filter, batch, nullptr);
            self->error_count += bl_health(filter, &health) != BL_OK;
            FILE *stream = tmpfile();
            self->error_count += stream == nullptr || bl_save_stream(filter, stream) != BL_OK ||
                                 fseek(stream, 0, SEEK_SET) != 0 ||
                                 bl_load_stream(stream, &copy) != BL_OK;
            self->error_count += stream == nullptr || fclose(stream) != 0;
            bl_free(copy);
            bl_free(filter);
        }
    }
    return nullptr;
}

static void test_every_call_fits_a_64_kib_stack(void **) {
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
    skip(); /* the sanitizers enlarge every frame */
#endif
    worker context = {.keys = make_random_keys(3, 10'000)};
    pthread_attr_t attributes;
    pthread_t thread;
    assert_int_equal(pthread_attr_init(&attributes), 0);
    assert_int_equal(pthread_attr_setstacksize(&attributes, 64 << 10), 0);
    assert_int_equal(pthread_attr_setguardsize(&attributes, 1 << 20), 0);
    assert_int_equal(pthread_create(&thread, &attributes, call_everything, &context), 0);
    pthread_join(thread, nullptr);
    assert_int_equal(context.error_count, 0);
    free((void *)context.keys);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_concurrent_adds_give_the_serial_bytes),
        cmocka_unit_test(test_readers_share_every_variant),
        cmocka_unit_test(test_every_call_fits_a_64_kib_stack),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
