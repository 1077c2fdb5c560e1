/* What the harness really asks of a filter, seen by a spy behind the vtable. The keys are
 * sequential, so each is its own number. */
#include "harness/measure/accuracy.h"
#include "harness/measure/timing.h"
#include "harness/results/statistics.h"
#include "tests/support/unit.h"

#include <bloomlab/variant.h>

typedef struct spy_log {
    uint64_t count, max_count;
    uint64_t first_key; /* of the present fill, whose keys must follow it in order */
    uint64_t single_adds, single_lookups, largest_batch;
    uint64_t lost_key; /* never found, unless 0 */
    GArray *queried;   /* or nullptr */
} spy_log;

static spy_log spy;

static bool has_key(uint64_t key) {
    return key - spy.first_key < spy.count && (key != spy.lost_key || key == 0);
}

static bl_status add_many(void *, const void *keys, size_t count, size_t *done, bl_key_type) {
    const uint64_t *numbers = keys;
    if (spy.count == 0) {
        spy.first_key = numbers[0];
    }
    assert_int_equal(numbers[count - 1] - spy.first_key, spy.count + count - 1);
    spy.count += count;
    spy.max_count = MAX(spy.max_count, spy.count);
    spy.largest_batch = MAX(spy.largest_batch, count);
    if (done) {
        *done = count;
    }
    return BL_OK;
}

static void contains_many(const void *, const void *keys, size_t count, uint8_t *found,
                          bl_key_type) {
    for (size_t i = 0; i < count; i++) {
        found[i] = has_key(((const uint64_t *)keys)[i]);
    }
    if (spy.queried) {
        g_array_append_vals(spy.queried, keys, (guint)count);
    }
}

static bl_status add_key(void *self, const void *key, size_t) {
    spy.single_adds++;
    return add_many(self, key, 1, nullptr, BL_KEY_U64);
}

static bool contains_key(const void *, const void *key, size_t) {
    spy.single_lookups++;
    return has_key(*(const uint64_t *)key);
}

static void clear_spy(void *) {
    spy.count = 0;
}

static bl_status create_spy(const bl_shape *, bl_isa, void **self) {
    *self = &spy;
    clear_spy(*self);
    return BL_OK;
}

static void free_spy(void *) {}

static size_t get_bytes(const void *) {
    return 256 << 20;
}

static const bl_variant spy_variant = {
    .abi_version = BL_ABI_VERSION,
    .name = "spy",
    .create = create_spy,
    .free = free_spy,
    .bytes = get_bytes,
    .clear = clear_spy,
    .ops = {.add = add_key,
            .contains = contains_key,
            .add_many = add_many,
            .contains_many = contains_many},
};

static fixture make_fixture(bl_config config, key_kind kind) {
    fixture result;
    assert_int_equal(fixture_init(&result, config, make_key_source(kind, 0), config.capacity),
                     BL_OK);
    return result;
}

static fixture make_spy(uint64_t keys) {
    spy = (spy_log){};
    return make_fixture((bl_config){.variant = "spy", .custom = &spy_variant, .capacity = keys},
                        KEYS_SEQUENTIAL);
}

static sample time_workload(fixture *target, workload work, uint64_t repetitions) {
    g_autoptr(GArray) samples = NEW_ARRAY(sample);
    timing job = {.fixture = target, .work = work, .samples = samples};
    time_interleaved(&job, 1, (timing_budget){.repetitions = repetitions, .min_seconds = 1e-4},
                     nullptr);
    assert_int_equal(samples->len, repetitions);
    return sum_samples(samples);
}

static gint compare_keys(gconstpointer a, gconstpointer b) {
    return (*(const uint64_t *)a > *(const uint64_t *)b) -
           (*(const uint64_t *)a < *(const uint64_t *)b);
}

/* How many keys from `min_key` up were looked up, and how many of those more than once. */
static size_t count_queried(uint64_t min_key, size_t *repeats) {
    g_array_sort(spy.queried, compare_keys);
    const uint64_t *keys = (const void *)spy.queried->data;
    size_t count = 0;
    *repeats = 0;
    for (size_t i = 0; i < spy.queried->len; i++) {
        count += keys[i] >= min_key;
        *repeats += i > 0 && keys[i] >= min_key && keys[i] == keys[i - 1];
    }
    return count;
}

/* The spy claims 256 MiB, 8 times a last-level cache. */
static void probes_are_fresh_and_have_no_pattern(void **) {
    constexpr uint64_t members = 4'000'000;
    g_auto(fixture) target = make_spy(members);
    g_autoptr(GArray) queried = g_array_new(false, false, sizeof(uint64_t));
    spy.queried = queried;
    time_workload(&target, (workload){.operation = OP_LOOKUP, .hit_rate = 0.5, .batch = FULL_BATCH},
                  2);

    /* A pattern of hits with any period would show as agreement at that distance. */
    const uint64_t *keys = (const void *)queried->data;
    constexpr size_t span = 200'000;
    for (size_t distance = 1; distance <= 1 << 18; distance *= 2) {
        size_t agreeing = 0;
        for (size_t i = 0; i < span; i++) {
            agreeing += (keys[i] < members) == (keys[i + distance] < members);
        }
        assert_near((double)agreeing / span, 0.5, 0.01);
    }
    size_t by_eighth[8] = {};
    for (size_t i = 0; i < span; i++) {
        by_eighth[keys[i] * 8 / members % 8] += keys[i] < members;
    }
    for (size_t i = 0; i < 8; i++) {
        assert_near((double)by_eighth[i] / span, 0.5 / 8, 0.005);
    }
    size_t repeats;
    size_t absent = count_queried(members, &repeats);
    assert_in_range(repeats, 0, absent / 1000);
}

static void adds_use_the_requested_calls(void **) {
    g_auto(fixture) target = make_spy(1000);
    time_workload(&target, (workload){.operation = OP_ADD, .batch = 7}, 3);
    assert_int_equal(spy.largest_batch, 7);
    assert_int_equal(spy.single_adds, 0);
    sample singles = time_workload(&target, (workload){.operation = OP_ADD}, 3);
    assert_in_range(singles.operations, 3000, spy.single_adds);
    assert_int_equal(spy.max_count, 1000);
    assert_int_equal(singles.operations % 1000, 0);
    assert_int_equal(singles.false_negatives, 0);
}

static void huge_filter_is_filled_once(void **) {
    g_auto(fixture) target = make_spy(CHUNKED_FILL_KEYS);
    g_autoptr(GArray) batches = NEW_ARRAY(sample);
    g_autoptr(GArray) singles = NEW_ARRAY(sample);
    timing jobs[] = {{.fixture = &target,
                      .work = {.operation = OP_ADD, .batch = FULL_BATCH},
                      .samples = batches},
                     {.fixture = &target, .work = {.operation = OP_ADD}, .samples = singles}};
    time_interleaved(jobs, 2, (timing_budget){.repetitions = 3}, nullptr);
    assert_near((double)spy.single_adds, CHUNKED_FILL_KEYS / 8.0, 100);
    /* Up to a quarter of the passes may have been descheduled and discarded. */
    assert_in_range(sum_samples(singles).operations, spy.single_adds * 3 / 4, spy.single_adds);
    assert_in_range(spy.count, CHUNKED_FILL_KEYS - 100, CHUNKED_FILL_KEYS);
    assert_int_equal(fixture_fill(&target), BL_OK);
    assert_int_equal(spy.max_count, CHUNKED_FILL_KEYS);
}

static void timed_lookups_detect_a_lost_key(void **) {
    g_auto(fixture) target = make_spy(10'000);
    spy.lost_key = 9999;
    sample total = time_workload(&target, (workload){.operation = OP_LOOKUP, .hit_rate = 1}, 1);
    assert_true(spy.single_lookups >= total.operations);
    assert_true(total.false_negatives > 0);
}

static void no_absent_key_counts_twice(void **) {
    g_auto(fixture) target = make_spy(1000);
    spy.lost_key = 2500;
    g_autoptr(GArray) queried = NEW_ARRAY(uint64_t);
    spy.queried = queried;
    g_autoptr(GArray) samples = NEW_ARRAY(sample);
    accuracy_budget budget = {.false_positives = 10'000, .probes = 50'000, .seeds = 5};
    assert_int_equal(measure_accuracy(&target, budget, samples), BL_OK);
    size_t repeats;
    assert_int_equal(count_queried(5000, &repeats), 50'000);
    assert_int_equal(repeats, 0);
    sample total = sum_samples(samples);
    assert_int_equal(total.probes, 50'000);
    assert_int_equal(total.checked, 5000);
    assert_int_equal(total.false_negatives, 1);
    assert_int_equal(total.false_positives, 0);
}

/* At 8 keys in 32 bits, one filter's FPR is far from the next one's. The exact mean is 15.574%. */
static void tiny_filter_agrees_with_its_model(void **) {
    g_auto(fixture) target =
        make_fixture((bl_config){.variant = "classic:k=3", .capacity = 8, .bits = 32}, KEYS_RANDOM);
    g_autoptr(GArray) samples = NEW_ARRAY(sample);
    accuracy_budget budget = {.false_positives = 100'000, .probes = 10'000'000};
    assert_int_equal(measure_accuracy(&target, budget, samples), BL_OK);
    assert_int_equal(compare_fpr(samples, 8, 0.15574, 0.999), 0);
    assert_int_equal(compare_fpr(samples, 8, 0.1, 0.999), 1);
    assert_near(sum_samples(samples).textbook_fpr, 0.14689, 1e-5);
}

static void timed_calls_lose_no_key(void **) {
    const char *specs[] = {"simd", "cuckoo", "fuse"};
    const key_kind kinds[] = {KEYS_RANDOM, KEYS_HASHES, KEYS_URLS};
    for (size_t i = 0; i < G_N_ELEMENTS(specs) * G_N_ELEMENTS(kinds); i++) {
        g_auto(fixture) target =
            make_fixture((bl_config){.variant = specs[i / 3], .capacity = 3001}, kinds[i % 3]);
        workload workloads[] = {
            {.operation = OP_ADD, .batch = FULL_BATCH},
            {.operation = OP_LOOKUP, .hit_rate = 1, .batch = 3},
            {.operation = target.info.can_remove ? OP_REMOVE : OP_LOOKUP, .hit_rate = 1},
            {.operation = target.info.can_share ? OP_CONCURRENT_ADD : OP_LOOKUP,
             .hit_rate = 1,
             .batch = FULL_BATCH,
             .threads = 3}};
        for (size_t j = 0; j < G_N_ELEMENTS(workloads); j++) {
            sample total = time_workload(&target, workloads[j], 3);
            assert_true(total.checked > 0);
            assert_int_equal(total.false_negatives, 0);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(probes_are_fresh_and_have_no_pattern),
        cmocka_unit_test(adds_use_the_requested_calls),
        cmocka_unit_test(huge_filter_is_filled_once),
        cmocka_unit_test(timed_lookups_detect_a_lost_key),
        cmocka_unit_test(no_absent_key_counts_twice),
        cmocka_unit_test(tiny_filter_agrees_with_its_model),
        cmocka_unit_test(timed_calls_lose_no_key),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
