#include "harness/measure/pass.h"

#include "harness/measure/calls.h"
#include "harness/util/fatal.h"

#include <math.h>
#include <pthread.h>
#include <stdatomic.h>

/* One thread's part of a pass. */
typedef struct worker {
    pass_runner *runner;
    key_range range;      /* to add, remove or replay */
    uint64_t lookup_seed; /* to draw range.count lookups */
    uint64_t *indexes;
    key_buffer buffer;
    bl_keys keys;
    uint8_t *found;
    bool accepted;
    pthread_t thread;
    double start;
    interval_cost cost;
} worker;

struct pass_runner {
    fixture *target;
    workload work;
    pass_totals *totals;
    uint64_t seed, draw_count;
    size_t keys_per_worker;
    GArray *workers;
    atomic_size_t unprepared_count;
};

void record_pass(pass_totals *totals, uint64_t operations, interval_cost cost) {
    const duration elapsed = cost.elapsed;
    constexpr double min_cpu_fraction = 0.95;
    bool is_valid = elapsed.cpu_seconds >= min_cpu_fraction * elapsed.seconds;
    auto total = is_valid ? &totals->valid : &totals->descheduled;
    total->operations += operations;
    accumulate_events(&total->events, cost.events);
    total->seconds += is_valid ? elapsed.seconds : elapsed.cpu_seconds;
}

pass_runner *pass_runner_new(fixture *target, workload work, uint64_t seed, pass_totals *totals) {
    bool is_slow =
        key_kinds[target->source.kind].type == BL_KEY_BYTES || times_each_call(work.operation);
    size_t keys = is_slow ? FULL_BATCH : 4 * FULL_BATCH;
    /* Threads start and stop less precisely than one loop does. */
    keys *= work.threads ? 4 : 1;
    size_t batch = MAX(work.batch, 1);
    keys = MAX(keys / batch, 1) * batch;
    pass_runner *self = NEW(pass_runner, .target = target, .work = work, .totals = totals,
                            .seed = seed, .keys_per_worker = keys, .workers = NEW_ARRAY(worker));
    for (size_t i = 0; i < MAX(work.threads, 1); i++) {
        worker added = {.runner = self, .indexes = g_new(uint64_t, keys), .found = g_malloc(keys)};
        g_array_append_val(self->workers, added);
    }
    return self;
}

void pass_runner_free(pass_runner *self) {
    FOR_EACH(worker, item, self->workers) {
        g_free(item->indexes);
        g_free(item->found);
        key_buffer_clear(&item->buffer);
    }
    g_array_unref(self->workers);
    g_free(self);
}

static void prepare_keys(worker *self) {
    const fixture *target = self->runner->target;
    if (!is_lookup(self->runner->work.operation)) {
        self->keys = generate_key_range(&self->buffer, &target->source, self->range);
        return;
    }
    if (self->runner->work.operation == OP_REPLAY) {
        for (size_t i = 0; i < self->range.count; i++) {
            self->indexes[i] =
                target->source.count + ((self->range.first + i) % target->source.query_count);
        }
    } else {
        draw_lookup_indexes(fixture_get_present_keys(target), fixture_get_absent_keys(target),
                            self->runner->work, self->lookup_seed, self->indexes,
                            self->range.count);
    }
    self->keys =
        generate_indexed_keys(&self->buffer, &target->source, self->indexes, self->range.count);
    /* Touches the pages, and keeps an answer that was never written from counting as a hit. */
    memset(self->found, 0, self->range.count);
}

static void *run_worker(void *argument) {
    worker *self = argument;
    pass_runner *runner = self->runner;
    prepare_keys(self);
    /* A spin barrier: waking from a sleeping one would take longer than some passes. */
    atomic_fetch_sub(&runner->unprepared_count, 1);
    while (atomic_load(&runner->unprepared_count) > 0) {
        sched_yield();
    }
    /* The process's clock includes any threads that the filter itself starts. */
    cost_meter started =
        start_cost_meter(runner->work.threads ? CLOCK_THREAD_CPUTIME_ID : CLOCK_PROCESS_CPUTIME_ID);
    self->accepted =
        times_each_call(runner->work.operation)
            ? time_each_call(runner->target->filter, runner->work.operation, self->keys,
                             self->found, &runner->totals->latencies)
            : call_filter(runner->target->filter, runner->work, self->keys, self->found);
    self->cost = stop_cost_meter(started);
    self->start = started.clock.start;
    return nullptr;
}

/* An index always gets the same CPU, and so finds its cache as it left it. */
static void start_pinned_thread(worker *self, size_t index) {
    const GArray *cpus = get_cpu_list()->ids;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    if (cpus->len > 0) {
        cpu_set_t affinity = {};
        CPU_SET(g_array_index(cpus, size_t, index % cpus->len), &affinity);
        pthread_attr_setaffinity_np(&attributes, sizeof affinity, &affinity);
    }
    int error = pthread_create(&self->thread, &attributes, run_worker, self);
    if (error != 0) {
        fatal("cannot start thread %zu: %s", index + 1, g_strerror(error));
    }
    pthread_attr_destroy(&attributes);
}

/* The time runs from the first worker's start to the last one's end. */
static void time_workers(pass_runner *self, uint64_t operations) {
    atomic_store(&self->unprepared_count, self->workers->len);
    for (size_t i = 0; i < self->work.threads; i++) {
        start_pinned_thread(&g_array_index(self->workers, worker, i), i);
    }
    double start = INFINITY;
    double end = 0;
    double cpu_seconds = 0;
    event_counts events = {};
    FOR_EACH(worker, item, self->workers) {
        if (self->work.threads) {
            pthread_join(item->thread, nullptr);
        } else {
            run_worker(item);
        }
        start = fmin(start, item->start);
        end = fmax(end, item->start + item->cost.elapsed.seconds);
        cpu_seconds = fmax(cpu_seconds, item->cost.elapsed.cpu_seconds);
        accumulate_events(&events, item->cost.events);
    }
    /* Workers that outnumber the CPUs deschedule each other, which is then what is measured. */
    bool is_oversubscribed = self->work.threads > get_cpu_list()->ids->len;
    duration elapsed = {end - start, is_oversubscribed ? end - start : cpu_seconds};
    record_pass(self->totals, operations, (interval_cost){.elapsed = elapsed, .events = events});
}

static void check_answers(const worker *self, sample *checks) {
    const key_source source = self->runner->target->source;
    uint64_t first_absent = fixture_get_absent_keys(self->runner->target).first;
    uint64_t members = 0;
    uint64_t missed = 0;
    for (size_t i = 0; i < self->keys.count; i++) {
        uint64_t index = self->indexes[i];
        uint64_t is_member = index < source.count ? index < first_absent
                                                  : source.query_is_member[index - source.count];
        members += is_member;
        missed += is_member & (self->found[i] == 0);
    }
    checks->checked += members;
    checks->false_negatives += missed;
}

uint64_t run_lookup_pass(pass_runner *self) {
    FOR_EACH(worker, item, self->workers) {
        item->lookup_seed = get_random_word(self->seed, self->draw_count++);
        item->range.count = self->keys_per_worker;
    }
    uint64_t key_count = self->keys_per_worker * self->workers->len;
    time_workers(self, key_count);
    FOR_EACH(const worker, item, self->workers) {
        if (self->work.hit_rate > 0) {
            check_answers(item, &self->totals->checks);
        }
    }
    return key_count;
}

void run_replay_passes(pass_runner *self) {
    worker *only = &g_array_index(self->workers, worker, 0);
    uint64_t query_count = self->target->source.query_count;
    uint64_t total = query_count * MAX(self->keys_per_worker / query_count, 1);
    for (uint64_t done = 0; done < total; done += only->range.count) {
        only->range = (key_range){done, MIN(total - done, self->keys_per_worker)};
        time_workers(self, only->range.count);
        check_answers(only, &self->totals->checks);
    }
}

void run_update_passes(pass_runner *self, key_range keys) {
    pass_totals *totals = self->totals;
    size_t worker_count = self->workers->len;
    for (uint64_t done = 0; done < keys.count && !totals->refused;) {
        uint64_t pass_count = MIN(keys.count - done, self->keys_per_worker * worker_count);
        for (size_t i = 0; i < worker_count; i++) {
            key_range range = {keys.first + done, (pass_count + i) / worker_count};
            g_array_index(self->workers, worker, i).range = range;
            done += range.count;
        }
        time_workers(self, pass_count);
        FOR_EACH(const worker, item, self->workers) {
            if (get_base_operation(self->work.operation) == OP_REMOVE) {
                totals->checks.checked += item->keys.count;
                totals->checks.false_negatives += !item->accepted;
            } else {
                totals->refused |= !item->accepted;
            }
        }
    }
}
