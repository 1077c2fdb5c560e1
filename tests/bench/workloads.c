/* What the workloads beyond plain fills and lookups ask of a filter, seen by an exact set of small
 * integers behind the vtable. */
#include "harness/measure/accuracy.h"
#include "harness/measure/mixed.h"
#include "harness/measure/sizing.h"
#include "harness/measure/timing.h"
#include "harness/results/metrics.h"
#include "harness/workload/zipf.h"
#include "tests/support/unit.h"

#include <bloomlab/variant.h>
#include <linux/perf_event.h>

typedef struct call_log {
    uint64_t count, max_count; /* an add beyond max_count is refused, unless that is 0 */
    uint64_t adds, lookups, removes, hits;   /* single calls; batches are untimed fills */
    uint64_t min_call_count, max_call_count; /* of the keys held, at those calls */
    uint64_t slow_period;                    /* every such lookup takes 20 us, unless 0 */
    bool is_member[1 << 17];
} call_log;

static call_log spy;

static void record_call(uint64_t *calls) {
    ++*calls;
    spy.min_call_count = MIN(spy.min_call_count, spy.count);
    spy.max_call_count = MAX(spy.max_call_count, spy.count);
}

static bl_status insert_key(uint64_t key) {
    if (spy.max_count && spy.count == spy.max_count) {
        return BL_FULL;
    }
    assert_false(spy.is_member[key]);
    spy.is_member[key] = true;
    spy.count++;
    return BL_OK;
}

static bool has_key(uint64_t key) {
    return key < G_N_ELEMENTS(spy.is_member) && spy.is_member[key];
}

static bl_status add_key(void *, const void *key, size_t) {
    record_call(&spy.adds);
    return insert_key(*(const uint64_t *)key);
}

static bl_status add_many(void *, const void *keys, size_t count, size_t *done, bl_key_type) {
    for (*done = 0; *done < count; ++*done) {
        if (insert_key(((const uint64_t *)keys)[*done]) != BL_OK) {
            return BL_FULL;
        }
    }
    return BL_OK;
}

static bool contains_key(const void *, const void *key, size_t) {
    record_call(&spy.lookups);
    if (spy.slow_period && spy.lookups % spy.slow_period == 0) {
        for (double end = read_clock() + 20e-6; read_clock() < end;) {
        }
    }
    spy.hits += has_key(*(const uint64_t *)key);
    return has_key(*(const uint64_t *)key);
}

static void contains_many(const void *, const void *keys, size_t count, uint8_t *found,
                          bl_key_type) {
    for (size_t i = 0; i < count; i++) {
        found[i] = has_key(((const uint64_t *)keys)[i]);
    }
}

static bl_status remove_key(void *, const void *key, size_t) {
    record_call(&spy.removes);
    assert_true(has_key(*(const uint64_t *)key));
    spy.is_member[*(const uint64_t *)key] = false;
    spy.count--;
    return BL_OK;
}

static bl_status create_spy(const bl_shape *, bl_isa, void **self) {
    *self = &spy;
    spy.count = 0;
    memset(spy.is_member, 0, sizeof spy.is_member);
    return BL_OK;
}

static void free_spy(void *) {}

static size_t get_bytes(const void *) {
    return 64;
}

static const bl_variant spy_variant = {.abi_version = BL_ABI_VERSION,
                                       .name = "spy",
                                       .create = create_spy,
                                       .free = free_spy,
                                       .bytes = get_bytes,
                                       .ops = {.add = add_key,
                                               .contains = contains_key,
                                               .remove = remove_key,
                                               .add_many = add_many,
                                               .contains_many = contains_many}};

static fixture make_fixture(bl_config config, uint64_t key_count) {
    fixture result;
    assert_int_equal(fixture_init(&result, config, make_key_source(KEYS_SEQUENTIAL, 0), key_count),
                     BL_OK);
    return result;
}

static fixture make_spy(void) {
    spy = (call_log){.min_call_count = UINT64_MAX};
    return make_fixture((bl_config){.variant = "spy", .custom = &spy_variant, .capacity = 1000},
                        1000);
}

static benchmark_case *time_case(timing job, bl_status expected_status) {
    benchmark_case *result = case_new((case_config){.work = job.work});
    job.samples = result->samples;
    time_interleaved(&job, 1, (timing_budget){.repetitions = 3, .min_seconds = 1e-3}, nullptr);
    assert_int_equal(job.status, expected_status);
    assert_int_equal(sum_samples(result->samples).false_negatives, 0);
    return result;
}

static void mix_has_its_fractions_and_keeps_the_load(void **) {
    const double mixes[][2] = {{0.1, 0.1}, {0.1, 0}, {0.1, 0.3}, {0.6, 0.2}, {0, 0.1}};
    for (size_t i = 0; i < G_N_ELEMENTS(mixes); i++) {
        g_auto(fixture) target = make_spy();
        workload work = {.operation = OP_MIXED,
                         .hit_rate = 0.25,
                         .add_fraction = mixes[i][0],
                         .remove_fraction = mixes[i][1]};
        pass_totals totals = {};
        mixed_state state = {.target = &target, .work = work, .totals = &totals};
        while (spy.lookups < 50'000) {
            assert_int_equal(run_mixed_pass(&state), BL_OK);
        }
        double calls = (double)(spy.adds + spy.lookups + spy.removes);
        assert_near((double)spy.adds / calls, work.add_fraction, 0.01);
        assert_near((double)spy.removes / calls, work.remove_fraction, 0.01);
        assert_near((double)spy.hits / (double)spy.lookups, work.hit_rate, 0.01);
        assert_in_range(spy.min_call_count, 900, 1000);
        assert_in_range(spy.max_call_count, 900, 1000);
        assert_int_equal(totals.checks.checked, spy.hits + spy.removes);
        assert_int_equal(totals.checks.false_negatives, 0);
    }
}

static void step_times_only_the_calls_near_its_load(void **) {
    for (operation kind = OP_ADD; kind <= OP_REMOVE; kind += OP_REMOVE - OP_ADD) {
        g_auto(fixture) target = make_spy();
        g_autoptr(benchmark_case) result =
            time_case((timing){.fixture = &target, .work = {kind}, .step_keys = 10}, BL_OK);
        assert_int_equal(sum_samples(result->samples).operations, 30);
        assert_int_equal(spy.min_call_count, kind == OP_ADD ? 990 : 991);
        assert_int_equal(spy.max_call_count, kind == OP_ADD ? 999 : 1000);
    }
}

static void first_refusal_is_recorded(void **) {
    g_auto(fixture) target = make_spy();
    spy.max_count = 937;
    case_free(time_case((timing){.fixture = &target, .work = {OP_ADD}, .step_keys = 10}, BL_FULL));
    assert_near(fixture_make_sample(&target).accepted_keys, 937, 0);
}

/* One call in 200 is slow. No upper bound is asserted on a time, as the machine may be busy. */
static void percentiles_see_a_rare_slow_call(void **) {
    g_auto(fixture) target = make_spy();
    spy.slow_period = 200;
    g_autoptr(benchmark_case) result =
        time_case((timing){.fixture = &target, .work = {OP_TIMED_LOOKUP}}, BL_OK);
    latency_summary latency = case_get_sample(result, 0)->latency;
    assert_true(latency.p999 > 19'000 && latency.p50 < latency.p999 && latency.timer > 0);
}

static void quantiles_come_from_their_buckets(void **) {
    /* Bucket 64 e + m starts at 2^e (1 + m / 64) ns. */
    latency_histogram histogram = {
        .calls = {[5 * 64] = 989, [(6 * 64) + 36] = 1, [(10 * 64) + 32] = 9, [20 * 64] = 1}};
    latency_summary latency = summarize_latencies(&histogram);
    assert_near(latency.p50, 32, 0);
    assert_near(latency.p99, 100, 0);
    assert_near(latency.p999, 1536, 0);
    assert_true(isnan(latency.timer));
}

static void zipf_ranks_have_their_probabilities(void **) {
    constexpr size_t rank_count = 50;
    constexpr uint64_t draw_count = 2'000'000;
    const double exponents[] = {0.5, 0.99, 1, 2.5};
    for (size_t i = 0; i < G_N_ELEMENTS(exponents); i++) {
        g_autoptr(zipf_sampler) sampler = zipf_sampler_new(exponents[i], rank_count, i);
        double counts[rank_count] = {};
        for (uint64_t draw = 0; draw < draw_count; draw++) {
            counts[draw_zipf_offset(sampler)]++;
        }
        double total_weight = 0;
        for (size_t rank = 1; rank <= rank_count; rank++) {
            total_weight += pow((double)rank, -exponents[i]);
        }
        for (size_t rank = 1; rank <= rank_count; rank++) {
            double expected = draw_count * pow((double)rank, -exponents[i]) / total_weight;
            assert_near(counts[rank - 1], expected, 4.5 * sqrt(expected));
        }
    }
}

static void forgotten_keys_are_not_false_negatives(void **) {
    g_auto(fixture) target = make_fixture((bl_config){.variant = "window", .capacity = 1000}, 5000);
    g_autoptr(benchmark_case) result =
        time_case((timing){.fixture = &target, .work = {OP_LOOKUP, .hit_rate = 1}}, BL_OK);
    assert_true(sum_samples(result->samples).checked > 0);
    assert_true(fixture_count_positives(&target, (key_range){0, 1000}) < 100);
}

/* The optimum of a classic filter with k = 7 is -7 / ln(1 - 0.01^(1/7)) = 9.593 bits per key. */
static void trial_finds_the_size_without_a_model(void **) {
    g_auto(fixture) target = make_fixture(
        (bl_config){.variant = "classic:k=7", .capacity = 50'000, .fpr = 0.01}, 50'000);
    target.info.bytes = 20'000; /* a poor first guess */
    assert_near(find_bits_per_key(&target), 9.593, 0.15);
}

/* Virtual machines seldom have hardware events. The task clock counts nanoseconds on the CPU. */
static void counters_cover_the_timed_calls(void **) {
    const event_source software = {
        PERF_TYPE_SOFTWARE,
        {PERF_COUNT_SW_TASK_CLOCK, PERF_COUNT_SW_DUMMY, PERF_COUNT_SW_DUMMY, UINT32_MAX}};
    g_auto(fixture) target = make_spy();
    spy.slow_period = 100;
    assert_non_null(strstr(open_counters(&software), "perf_event_open"));
    if (isnan(stop_cost_meter(start_cost_meter(CLOCK_THREAD_CPUTIME_ID)).events.values[0])) {
        skip();
    }
    timing job = {.fixture = &target, .work = {OP_LOOKUP}};
    g_autoptr(benchmark_case) counted = time_case(job, BL_OK);
    close_counters();
    sample total = sum_samples(counted->samples);
    assert_near(total.events.values[0] / (1e9 * total.seconds), 1, 0.5);
    assert_near(total.events.values[1], 0, 0);
    assert_true(isnan(total.events.values[3]));
    FOR_EACH(sample, timed, counted->samples) {
        timed->status = SAMPLE_OK;
    }
    assert_true(case_get_metric(counted, METRIC_CYCLES).value > 100);
    g_autoptr(benchmark_case) uncounted = time_case(job, BL_OK);
    assert_true(isnan(case_get_sample(uncounted, 0)->events.values[0]));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(mix_has_its_fractions_and_keeps_the_load),
        cmocka_unit_test(step_times_only_the_calls_near_its_load),
        cmocka_unit_test(first_refusal_is_recorded),
        cmocka_unit_test(percentiles_see_a_rare_slow_call),
        cmocka_unit_test(quantiles_come_from_their_buckets),
        cmocka_unit_test(zipf_ranks_have_their_probabilities),
        cmocka_unit_test(forgotten_keys_are_not_false_negatives),
        cmocka_unit_test(trial_finds_the_size_without_a_model),
        cmocka_unit_test(counters_cover_the_timed_calls),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
