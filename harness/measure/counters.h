/* Event counters of the calling thread in user space, through perf_event_open. */
#pragma once

#include "harness/util/system.h"

#include <math.h>

typedef enum counter_id : int {
    COUNTER_CYCLES,
    COUNTER_INSTRUCTIONS,
    COUNTER_CACHE_MISSES,
    COUNTER_BRANCH_MISSES,
    COUNTER_COUNT,
} counter_id;

/* A count is NaN if its counter is not open, or was not running. */
typedef struct event_counts {
    double values[COUNTER_COUNT];
} event_counts;

constexpr event_counts UNKNOWN_EVENTS = {{NAN, NAN, NAN, NAN}};

static inline void accumulate_events(event_counts *total, event_counts addend) {
    for (counter_id id = 0; id < COUNTER_COUNT; id++) {
        total->values[id] += addend.values[id];
    }
}

/* As in perf_event_attr. */
typedef struct event_source {
    uint32_t type;
    uint64_t configs[COUNTER_COUNT];
} event_source;

extern const event_source hardware_events;

/* Opens the counters for the calling thread. Returns null or, if one is unavailable, the reason. */
const char *open_counters(const event_source *source);
void close_counters(void);

/* What a timed interval took. Threads that opened no counters have unknown events. */
typedef struct interval_cost {
    duration elapsed;
    event_counts events;
} interval_cost;

typedef struct cost_meter {
    event_counts start_events;
    timer clock;
} cost_meter;

/* The counters are read outside the timed interval. */
cost_meter start_cost_meter(clockid_t cpu_clock);
interval_cost stop_cost_meter(cost_meter started);
