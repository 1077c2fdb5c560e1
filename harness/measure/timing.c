#include "harness/measure/timing.h"

#include "harness/measure/filter_set.h"
#include "harness/measure/google_benchmark.h"
#include "harness/measure/mixed.h"

/* Spread over the fill, so that each repetition samples every load factor. */
static constexpr uint64_t chunks_per_repetition = 8;

typedef enum phase : int { PHASE_ADD, PHASE_LOOKUP, PHASE_REMOVE, PHASE_OTHER, PHASE_COUNT } phase;

typedef struct timing_state {
    timing *timing;
    uint64_t round_count;
    uint64_t chunk_keys; /* to add or remove in a round; 0 for whole fills */
    uint64_t iterations; /* in a round; the first round sets it */
    uint64_t fill_count, descheduled_count;
    filter_set filters;
    pass_runner *runner; /* of the current round, as are the rest */
    key_range members;   /* the fixture's own */
    mixed_state mix;
    pass_totals totals;
} timing_state;

bool uses_chunked_fill(const fixture *target) {
    return target->members.count >= CHUNKED_FILL_KEYS || target->info.bytes >= 128 << 20;
}

uint64_t count_fill_repetitions(timing_budget budget, uint64_t key_count) {
    constexpr uint64_t min_repetitions = 3;
    uint64_t affordable = budget.max_fill_keys ? budget.max_fill_keys / key_count : UINT64_MAX;
    return MIN(MAX(affordable, min_repetitions), budget.repetitions);
}

/* Calibration loop of about 20 us that detects frequency changes and contention. Stored runs are
 * compared through it, so it must never change. Its independent chains and loads fill the core's
 * issue width, so a busy SMT sibling slows it at least as much as it slows a filter. */
[[gnu::aligned(64), gnu::noinline]] static double time_calibration_loop(void) {
    constexpr int chain_count = 8;
    constexpr int link_count = 4 * chain_count;
    static const volatile uint64_t words[link_count];
    uint64_t chains[chain_count] = {};
    double start = read_clock();
    for (uint64_t step = 0; step < 8192; step++) {
#pragma GCC unroll 32
        for (int i = 0; i < link_count; i++) {
            uint64_t value = chains[i % chain_count] ^ step;
            if (i % 2) {
                (void)words[i];
            }
            __asm__ volatile("" : "+r"(value));
            chains[i % chain_count] = value;
        }
    }
    return read_clock() - start;
}

/* Other timings have evicted the table. Six lookups for each cache line load what the cache holds.
 */
static void warm_cache(timing_state *self, uint64_t seed) {
    constexpr uint64_t max_cacheable_bytes = 64 << 20;
    fixture *target = self->timing->fixture;
    uint64_t bytes = bl_bytes(target->filter);
    uint64_t lookups = 6 * (bytes <= max_cacheable_bytes ? bytes : max_cacheable_bytes / 8) / 64;
    /* That leaves one line in 400 uncached, which p99.9 would show. */
    lookups *= times_each_call(self->timing->work.operation) ? 2 : 1;
    workload batched = self->timing->work;
    batched.operation = batched.threads ? batched.operation : OP_LOOKUP;
    batched.batch = FULL_BATCH;
    /* Skewed lookups alone would leave rare keys uncached, even in a table that fits the cache. */
    constexpr uint64_t max_skewed_lookups = 1'000'000;
    double zipf = batched.zipf;
    for (int stage = 0; stage <= (zipf > 0); stage++) {
        batched.zipf = stage * zipf;
        lookups = stage ? MIN(lookups, max_skewed_lookups) : lookups;
        g_autoptr(pass_runner) runner = pass_runner_new(target, batched, ~seed, &self->totals);
        for (uint64_t done = 0; done < lookups;) {
            done += run_lookup_pass(runner);
        }
    }
    run_lookup_pass(self->runner);
}

/* Each fill of a small filter has other keys, or the branch predictor would learn them. */
static void rotate_members(timing_state *self) {
    constexpr uint64_t max_learnable_keys = 1'000'000;
    constexpr uint64_t key_set_count = 64;
    fixture *target = self->timing->fixture;
    uint64_t count = target->members.count;
    if (count < max_learnable_keys) {
        target->members.first =
            (self->fill_count++ % key_set_count) * (count + 1) % (target->source.count - count + 1);
    }
}

/* Removes take the oldest keys, since the cache lines of the newest are still cached. */
static bl_status run_update_step(timing_state *self) {
    fixture *target = self->timing->fixture;
    bool removes = self->timing->work.operation == OP_REMOVE;
    uint64_t count = MIN(self->timing->step_keys, target->members.count);
    target->members = self->members;
    rotate_members(self);
    bl_status status = fixture_clear(target);
    if (status == BL_OK) {
        status = fixture_add_members(target, target->members.count - (removes ? 0 : count));
    }
    if (status != BL_OK) {
        return status;
    }
    run_update_passes(
        self->runner,
        (key_range){target->members.first + (removes ? 0 : target->added_count), count});
    target->members.first += removes ? count : 0;
    target->added_count = target->members.count - (removes ? count : 0);
    return self->totals.refused ? BL_FULL : BL_OK;
}

/* Adds or removes the next chunk, or all members. */
static bl_status run_updates(timing_state *self) {
    fixture *target = self->timing->fixture;
    bool removes = get_base_operation(self->timing->work.operation) == OP_REMOVE;
    uint64_t count = self->chunk_keys ? self->chunk_keys : target->members.count;
    bl_status status = BL_OK;
    if (!self->chunk_keys) {
        rotate_members(self);
    }
    if (!self->chunk_keys ||
        (!removes && (!target->filter || target->added_count + count > target->members.count))) {
        status = fixture_clear(target);
    }
    if (status == BL_OK && (!target->info.can_add || (removes && target->added_count < count))) {
        status = fixture_fill(target);
    }
    if (status != BL_OK || !target->info.can_add) {
        record_pass(&self->totals, count, target->build_cost);
        return status;
    }
    key_range keys = {target->members.first + target->added_count - (removes ? count : 0), count};
    target->added_count = removes ? target->added_count - count : target->added_count + count;
    run_update_passes(self->runner, keys);
    return self->totals.refused ? BL_FULL : BL_OK;
}

static bl_status run_workload(timing_state *self) {
    workload work = self->timing->work;
    if (work.operation == OP_MIXED) {
        return run_mixed_pass(&self->mix);
    }
    if (uses_filter_set(work.operation)) {
        return run_filter_set_pass(&self->filters, work, &self->totals);
    }
    if (!is_lookup(work.operation)) {
        return self->timing->step_keys ? run_update_step(self) : run_updates(self);
    }
    if (work.operation == OP_REPLAY) {
        run_replay_passes(self->runner);
    } else {
        run_lookup_pass(self->runner);
    }
    return BL_OK;
}

static double run_iteration(void *context, uint64_t index) {
    timing_state *self = context;
    pass_totals *totals = &self->totals;
    if (index == 0) {
        *totals = (pass_totals){.checks = totals->checks};
    }
    double previous_seconds = totals->valid.seconds + totals->descheduled.seconds;
    if (self->timing->status == BL_OK) {
        self->timing->status = run_workload(self);
    }
    /* After a failure, a long time ends Google Benchmark's search for an iteration count. */
    return self->timing->status != BL_OK
               ? 1
               : totals->valid.seconds + totals->descheduled.seconds - previous_seconds;
}

/* Discarding passes favours the fast ones, so it is allowed for at most a quarter of the work. */
static bool is_descheduled(const pass_totals *totals) {
    return 3 * totals->descheduled.operations > totals->valid.operations;
}

static sample measure_repetition(timing_state *self, double min_seconds) {
    /* A chunk cannot be added twice, and reruns do not help on a machine that stays busy. */
    int attempts_left = self->chunk_keys || self->descheduled_count >= 2 ? 1 : 4;
    const pass_totals *totals = &self->totals;
    double calibration_seconds;
    do {
        calibration_seconds = time_calibration_loop();
        self->iterations = run_iterations(run_iteration, self, self->iterations, min_seconds);
        calibration_seconds = (calibration_seconds + time_calibration_loop()) / 2;
    } while (--attempts_left > 0 && self->timing->status == BL_OK && is_descheduled(totals));

    sample result = fixture_make_sample(self->timing->fixture);
    accumulate_sample(&result, &totals->checks);
    result.calibration_seconds = calibration_seconds;
    result.operations = totals->valid.operations;
    result.seconds = totals->valid.seconds;
    result.events = totals->valid.events;
    result.latency = summarize_latencies(&totals->latencies);
    result.overhead_bytes = self->filters.filters ? self->filters.overhead_bytes : NAN;
    if (is_descheduled(totals)) {
        self->descheduled_count++;
        result.status = SAMPLE_DESCHEDULED;
        result.operations += totals->descheduled.operations;
        result.seconds += totals->descheduled.seconds;
        accumulate_events(&result.events, totals->descheduled.events);
    }
    return result;
}

/* Rounds beyond the repetitions are chunks. They are assigned back and forth, which evens out a
 * cost that rises with the load. */
static void store_sample(GArray *samples, sample result, uint64_t round, uint64_t repetitions) {
    uint64_t index = round % repetitions;
    result.repetition = round / repetitions % 2 ? repetitions - 1 - index : index;
    if (round < repetitions) {
        g_array_append_val(samples, result);
        return;
    }
    sample *total = &g_array_index(samples, sample, result.repetition);
    accumulate_sample(total, &result);
}

static void run_round(timing_state *self, uint64_t round, timing_budget budget) {
    timing *job = self->timing;
    fixture *target = job->fixture;
    key_range members = target->members;
    /* All timings get the same lookups in a round. */
    uint64_t seed = get_random_word(target->source.seed + 1, round);
    g_autoptr(pass_runner) runner = pass_runner_new(target, job->work, seed, &self->totals);
    self->runner = runner;
    self->members = members;
    self->mix =
        (mixed_state){.target = target, .work = job->work, .seed = seed, .totals = &self->totals};
    self->totals = (pass_totals){};
    job->status = is_lookup(job->work.operation) ? fixture_fill(target) : BL_OK;
    /* A replay may have no absent keys to warm the cache with, and its file decides what is hot. */
    if (is_lookup(job->work.operation) && job->status == BL_OK &&
        job->work.operation != OP_REPLAY) {
        warm_cache(self, seed);
    }
    sample result =
        job->status == BL_OK ? measure_repetition(self, budget.min_seconds) : (sample){};
    if (job->work.operation == OP_MIXED) {
        fixture_release(target);
    }
    if (job->status == BL_OK) {
        /* A filter must not be fast by losing keys. */
        fixture_check_members(target, FULL_BATCH, &result);
        store_sample(job->samples, result, round, budget.repetitions);
    }
    if (job->status != BL_OK || target->members.first != members.first) {
        fixture_release(target);
        target->members = members;
    }
}

/* The physical pages of a small table decide how well it fits the cache. Allocating it again for
 * each round moves that effect from the median into the spread. */
static void release_small_tables(const GArray *states) {
    FOR_EACH(const timing_state, state, states) {
        fixture *target = state->timing->fixture;
        if (target->filter && bl_bytes(target->filter) < 2 << 20 && state->chunk_keys == 0) {
            fixture_release(target);
        }
    }
}

static phase get_phase(workload work) {
    if (is_lookup(work.operation)) {
        return PHASE_LOOKUP;
    }
    if (work.operation == OP_MIXED || uses_filter_set(work.operation)) {
        return PHASE_OTHER;
    }
    return get_base_operation(work.operation) == OP_REMOVE ? PHASE_REMOVE : PHASE_ADD;
}

static void plan_update_rounds(timing_state *self, const GArray *states, timing_budget budget) {
    const timing *job = self->timing;
    uint64_t key_count = job->fixture->members.count;
    /* Percentiles of chunks cannot be combined. */
    if (!uses_chunked_fill(job->fixture) || job->step_keys ||
        times_each_call(job->work.operation)) {
        self->iterations = job->step_keys ? 1 : 0; /* each step needs an untimed fill */
        self->round_count = count_fill_repetitions(
            budget, job->nominal_key_count ? job->nominal_key_count : key_count);
        return;
    }
    /* The workloads on one filter share one fill. */
    uint64_t total_weight = 0;
    FOR_EACH(const timing_state, other, states) {
        total_weight +=
            other->timing->fixture == job->fixture ? get_fill_weight(other->timing->work) : 0;
    }
    bool is_static = !job->fixture->info.can_add;
    self->iterations = 1;
    self->round_count = is_static ? 1 : budget.repetitions * chunks_per_repetition;
    uint64_t chunk_keys =
        key_count * get_fill_weight(job->work) / MAX(self->round_count * total_weight, 1);
    self->chunk_keys = is_static ? key_count : MAX(chunk_keys, 1);
}

void time_interleaved(timing *timings, size_t count, timing_budget budget,
                      void (*on_repetition)(const timing *next)) {
    for (phase current = 0; current < PHASE_COUNT; current++) {
        g_autoptr(GArray) states = NEW_ARRAY(timing_state);
        for (size_t i = 0; i < count; i++) {
            timing_state state = {.timing = &timings[i],
                                  .round_count = budget.repetitions,
                                  .filters.target = timings[i].fixture};
            g_array_append_vals(states, &state, get_phase(timings[i].work) == current);
        }
        uint64_t round_count = 0;
        FOR_EACH(timing_state, state, states) {
            if (current == PHASE_ADD || current == PHASE_REMOVE) {
                plan_update_rounds(state, states, budget);
            }
            round_count = MAX(round_count, state->round_count);
        }
        for (uint64_t round = 0; round < round_count; round++) {
            release_small_tables(states);
            for (size_t i = 0; i < states->len; i++) {
                timing_state *next =
                    &g_array_index(states, timing_state, round % 2 ? states->len - 1 - i : i);
                if (round < next->round_count && next->timing->status == BL_OK) {
                    if (on_repetition) {
                        on_repetition(next->timing);
                    }
                    run_round(next, round, budget);
                }
            }
        }
        FOR_EACH(timing_state, state, states) {
            filter_set_clear(&state->filters);
        }
    }
}
