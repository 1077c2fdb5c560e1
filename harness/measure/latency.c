#include "harness/measure/latency.h"

#include "harness/measure/calls.h"

#include <glib.h>
#include <math.h>
#include <time.h>

static constexpr unsigned mantissa_bits = 6;

/* Integer nanoseconds: read_clock's seconds lose them after 100 days of uptime. */
static uint64_t read_nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return ((uint64_t)now.tv_sec * 1'000'000'000) + (uint64_t)now.tv_nsec;
}

static size_t get_bucket_index(uint64_t nanoseconds) {
    uint64_t value = CLAMP(nanoseconds, 1, UINT32_MAX);
    unsigned exponent = 63 - (unsigned)__builtin_clzll(value);
    return ((exponent - 1UL) << mantissa_bits) + (value << mantissa_bits >> exponent);
}

static bool time_call(bl_filter *filter, operation kind, bl_keys key, uint8_t *found,
                      uint64_t *buckets) {
    uint64_t start = read_nanoseconds();
    bool accepted = call_filter(filter, (workload){.operation = kind}, key, found);
    buckets[get_bucket_index(read_nanoseconds() - start)]++;
    return accepted;
}

bool time_each_call(bl_filter *filter, operation kind, bl_keys keys, uint8_t *found,
                    latency_histogram *histogram) {
    constexpr size_t calls_per_empty_interval = 256;
    bool accepted = true;
    for (size_t i = 0; i < keys.count; i++) {
        accepted &= time_call(filter, kind, bl_keys_slice(keys, i, 1), found + i, histogram->calls);
        if (i % calls_per_empty_interval == 0) {
            time_call(filter, kind, bl_keys_slice(keys, i, 0), found, histogram->empty_intervals);
        }
    }
    return accepted;
}

static double get_quantile(const uint64_t *buckets, double fraction) {
    uint64_t total = 0;
    for (size_t i = 0; i < LATENCY_BUCKET_COUNT; i++) {
        total += buckets[i];
    }
    uint64_t count = 0;
    for (size_t i = 0; i < LATENCY_BUCKET_COUNT && total > 0; i++) {
        count += buckets[i];
        if ((double)count >= fraction * (double)total) {
            constexpr size_t octave = 1U << mantissa_bits;
            return ldexp(1 + ((double)(i % octave) / octave), (int)(i / octave));
        }
    }
    return NAN;
}

latency_summary summarize_latencies(const latency_histogram *histogram) {
    return (latency_summary){.p50 = get_quantile(histogram->calls, 0.5),
                             .p99 = get_quantile(histogram->calls, 0.99),
                             .p999 = get_quantile(histogram->calls, 0.999),
                             .timer = get_quantile(histogram->empty_intervals, 0.5)};
}
