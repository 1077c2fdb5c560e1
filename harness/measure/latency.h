/* The distribution of the times of single calls. */
#pragma once

#include "harness/workload/workload.h"

#include <bloomlab.h>

/* In nanoseconds. The percentiles include the timer's cost. */
typedef struct latency_summary {
    double p50, p99, p999;
    double timer; /* the median time of an interval without a call */
} latency_summary;

/* 64 buckets for each power of two, from 1 ns to 4 s. */
constexpr size_t LATENCY_BUCKET_COUNT = 32 * 64;

/* Start from {}. */
typedef struct latency_histogram {
    uint64_t calls[LATENCY_BUCKET_COUNT];
    uint64_t empty_intervals[LATENCY_BUCKET_COUNT];
} latency_histogram;

/* As call_filter with single calls, but reads the clock around each one. */
bool time_each_call(bl_filter *filter, operation kind, bl_keys keys, uint8_t *found,
                    latency_histogram *histogram);

/* Exact up to 128 ns, and otherwise less than 1.6% too low. NaN for an empty histogram. */
latency_summary summarize_latencies(const latency_histogram *histogram);
