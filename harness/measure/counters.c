#include "harness/measure/counters.h"

#include "harness/util/format.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

const event_source hardware_events = {
    .type = PERF_TYPE_HARDWARE,
    .configs = {[COUNTER_CYCLES] = PERF_COUNT_HW_CPU_CYCLES,
                [COUNTER_INSTRUCTIONS] = PERF_COUNT_HW_INSTRUCTIONS,
                [COUNTER_CACHE_MISSES] = PERF_COUNT_HW_CACHE_MISSES,
                [COUNTER_BRANCH_MISSES] = PERF_COUNT_HW_BRANCH_MISSES}};

static thread_local int descriptors[COUNTER_COUNT] = {-1, -1, -1, -1};

static const char *describe_open_error(int error) {
    const char *hint = "";
    if (error == ENOENT || error == EOPNOTSUPP) {
        hint = "; the CPU or hypervisor does not provide the event";
    } else if (error == EACCES || error == EPERM) {
        hint =
            "; kernel.perf_event_paranoid must be at most 2, and a container must allow the call";
    }
    return intern_printf("perf_event_open: %s%s", g_strerror(error), hint);
}

const char *open_counters(const event_source *source) {
    const char *reason = nullptr;
    for (counter_id id = 0; id < COUNTER_COUNT; id++) {
        /* A pinned counter is never multiplexed: it counts all the time, or reading it fails. */
        struct perf_event_attr attributes = {.size = sizeof attributes,
                                             .type = source->type,
                                             .config = source->configs[id],
                                             .pinned = true,
                                             .exclude_kernel = true,
                                             .exclude_hv = true};
        descriptors[id] =
            (int)syscall(SYS_perf_event_open, &attributes, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
        reason = descriptors[id] < 0 ? describe_open_error(errno) : reason;
    }
    return reason;
}

void close_counters(void) {
    for (counter_id id = 0; id < COUNTER_COUNT; id++) {
        if (descriptors[id] >= 0) {
            close(descriptors[id]);
            descriptors[id] = -1;
        }
    }
}

static event_counts read_counters(void) {
    event_counts events = UNKNOWN_EVENTS;
    for (counter_id id = 0; id < COUNTER_COUNT; id++) {
        uint64_t count;
        if (descriptors[id] >= 0 && read(descriptors[id], &count, sizeof count) == sizeof count) {
            events.values[id] = (double)count;
        }
    }
    return events;
}

cost_meter start_cost_meter(clockid_t cpu_clock) {
    event_counts events = read_counters();
    return (cost_meter){.start_events = events, .clock = start_timer(cpu_clock)};
}

interval_cost stop_cost_meter(cost_meter started) {
    interval_cost cost = {.elapsed = stop_timer(started.clock)};
    cost.events = read_counters();
    for (counter_id id = 0; id < COUNTER_COUNT; id++) {
        cost.events.values[id] -= started.start_events.values[id];
    }
    return cost;
}
