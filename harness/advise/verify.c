/* Checks the advice by running candidates from start to finish, as a user's program would. It uses
 * no model, no extrapolation, and other probes than the advisor. */
#include "harness/advise/many_filters.h"
#include "harness/advise/output.h"
#include "harness/advise/search.h"
#include "harness/measure/calls.h"
#include "harness/results/statistics.h"
#include "harness/util/fatal.h"
#include "harness/util/json.h"
#include "harness/util/progress.h"
#include "harness/util/table.h"

#include <malloc.h>

constexpr size_t PROBE_COUNT = 1 << 20;
constexpr size_t CHUNK_PROBES = PROBE_COUNT / 16;
/* The best of hundreds of single runs is partly luck, so this many run again, with the advised one.
 */
constexpr guint RERUN_COUNT = 8;
constexpr double FULL_RUN = 0;

typedef struct verification_run {
    bl_config config; /* no variant for no filter */
    const char *spec;
    double bytes;
    double cost_ns; /* per lookup; infinite if the filter cannot be filled, or loses a key */
} verification_run;

typedef struct verifier {
    const scenario *needs;
    bl_keys members, probes;
    GArray *runs;      /* the advised one first */
    GPtrArray *listed; /* interned spec and size of each */
} verifier;

static uint64_t count_hits(const scenario *needs, size_t probe_count) {
    return (uint64_t)llround(needs->hit_rate * (double)probe_count);
}

/* Each chunk has its exact fraction of hits, at random positions, so a short run is representative.
 */
static bl_keys generate_probes(key_buffer *buffer, const key_source *source,
                               const scenario *needs) {
    constexpr uint64_t seed = 0x70f00f;
    uint64_t next_absent = source->count; /* from the end, where the advisor took none */
    g_autofree uint64_t *indexes = g_new(uint64_t, PROBE_COUNT);
    uint64_t hits_left = 0;
    for (size_t i = 0; i < PROBE_COUNT; i++) {
        if (i % CHUNK_PROBES == 0) {
            hits_left = count_hits(needs, i + CHUNK_PROBES) - count_hits(needs, i);
        }
        bool is_hit = scale_random_word(get_random_word(seed, 2 * i),
                                        CHUNK_PROBES - (i % CHUNK_PROBES)) < hits_left;
        hits_left -= is_hit;
        indexes[i] = is_hit ? scale_random_word(get_random_word(seed, (2 * i) + 1), needs->keys)
                            : --next_absent;
    }
    return generate_indexed_keys(buffer, source, indexes, PROBE_COUNT);
}

static uint64_t get_batch(const verifier *self) {
    return self->needs->batch == 1 ? SINGLE_CALLS : self->needs->batch;
}

static bool call_with_batches(const verifier *self, bl_filter *filter, operation kind, bl_keys keys,
                              uint8_t *found) {
    return call_filter(filter, (workload){.operation = kind, .batch = get_batch(self)}, keys,
                       found);
}

/* Sets `out` even if it fails. */
static bool fill_filter(const verifier *self, const bl_config *config, bl_filter **out) {
    bl_status status = bl_create(config, out);
    return status == BL_UNSUPPORTED
               ? bl_build_keys(config, self->members, out) == BL_OK
               : status == BL_OK && call_with_batches(self, *out, OP_ADD, self->members, nullptr);
}

/* The positives of one filter. The others are copies, which give the same answers. */
static uint64_t count_positives(const verifier *self, bl_filter *const *filters, bl_keys keys) {
    uint64_t filter_count = self->needs->filters;
    if (filter_count > 1) {
        return count_positives_in_filters(filters, filter_count, get_batch(self), keys) /
               filter_count;
    }
    static uint8_t found[CHUNK_PROBES];
    call_with_batches(self, filters[0], OP_LOOKUP, keys, found);
    uint64_t positives = 0;
    for (size_t i = 0; i < keys.count; i++) {
        positives += found[i];
    }
    return positives;
}

/* CPU time, which other programs cannot inflate by descheduling this one. */
static double get_elapsed_ns(timer started) {
    return 1e9 * stop_timer(started).cpu_seconds;
}

/* The cost of a lookup, with each positive charged the saved lookup. It stops above `max_ns`. */
static double time_lookups(const verifier *self, bl_filter *const *filters, size_t probe_count,
                           double max_ns) {
    timer started = start_timer(CLOCK_PROCESS_CPUTIME_ID);
    uint64_t positives = 0;
    size_t done = 0;
    double cost_ns;
    do {
        positives +=
            count_positives(self, filters, bl_keys_slice(self->probes, done, CHUNK_PROBES));
        done += CHUNK_PROBES;
        cost_ns = ((get_elapsed_ns(started) / (double)self->needs->filters) +
                   ((double)positives * self->needs->saved_ns)) /
                  (double)done;
    } while (done < probe_count && cost_ns <= max_ns);
    return positives < count_hits(self->needs, done) ? INFINITY : cost_ns;
}

/* Creates, fills, queries, empties and frees the filter, and returns the cost of a lookup. Unless
 * `max_ns` is FULL_RUN, it makes a quarter of the lookups and stops once the cost exceeds that. */
static double run_end_to_end(const verifier *self, verification_run *run, double max_ns) {
    const scenario *needs = self->needs;
    if (!run->config.variant) {
        return needs->saved_ns;
    }
    malloc_trim(0); /* a new filter gets new pages, not those that the last one left on the heap */
    timer started = start_timer(CLOCK_PROCESS_CPUTIME_ID);
    bl_filter *filters[MAX_ADVISED_FILTERS] = {};
    bool is_filled = fill_filter(self, &run->config, &filters[0]);
    double lookup_count = (double)needs->keys * needs->lookups_per_add;
    double cost_ns = get_elapsed_ns(started) / lookup_count;
    for (size_t i = 1; i < needs->filters && is_filled; i++) {
        is_filled = bl_clone(filters[0], &filters[i]) == BL_OK ||
                    fill_filter(self, &run->config, &filters[i]);
    }
    if (is_filled) {
        run->bytes = (double)bl_bytes(filters[0]);
        cost_ns += max_ns == FULL_RUN
                       ? time_lookups(self, filters, PROBE_COUNT, INFINITY)
                       : time_lookups(self, filters, PROBE_COUNT / 4, max_ns - cost_ns);
    }
    for (size_t i = 1; i < needs->filters; i++) {
        bl_free(filters[i]);
    }
    bool removes = needs->removes && !catalog_find(run->spec)->variant->forgets;
    started = start_timer(CLOCK_PROCESS_CPUTIME_ID);
    if (!is_filled || (removes && (max_ns == FULL_RUN || cost_ns < max_ns) &&
                       !call_with_batches(self, filters[0], OP_REMOVE, self->members, nullptr))) {
        cost_ns = INFINITY;
    }
    bl_free(filters[0]);
    cost_ns += (get_elapsed_ns(started) + (run->bytes * needs->byte_ns)) / lookup_count;
    return run->bytes > (double)needs->memory ? INFINITY : cost_ns;
}

static void add_run(verifier *self, const candidate *filter, bl_config config) {
    const char *identity =
        intern_printf("%s %.17g", filter->spec, filter->bytes > 0 ? filter->bytes : config.fpr);
    g_array_append_vals(self->runs, &(verification_run){.config = config, .spec = filter->spec},
                        add_unique_pointer(self->listed, identity));
}

static void add_size(verifier *self, const char *spec, bl_config size) {
    size.capacity = self->needs->keys;
    candidate filter;
    if (!candidate_plan(spec, size, &filter)) {
        return;
    }
    /* Without a model, the target stands for the FPR. */
    filter.target_bound = filter.modelled ? filter.target_bound : size.fpr;
    if (candidate_find_violation(&filter, self->needs) == CONSTRAINT_NONE &&
        filter.target_bound < 0.7) {
        add_run(self, &filter, apply_initial_capacity(catalog_make_config(spec, size)));
    }
}

static void add_size_grid(verifier *self, const char *spec) {
    static const double grid_bits[] = {2, 4, 6, 8, 10, 12, 16, 20, 24, 32, 40, 64, 100};
    const scenario *needs = self->needs;
    const catalog_entry *entry = catalog_find(spec);
    if (needs->max_fpr < 1) {
        add_size(self, spec, (bl_config){.fpr = needs->max_fpr});
    }
    if (entry->origin == ORIGIN_EXACT) {
        add_size(self, spec, (bl_config){});
    } else if (entry->variant->grows || !entry->variant->model) {
        for (size_t i = 0; i < G_N_ELEMENTS(TRIAL_FPRS); i++) {
            add_size(self, spec, (bl_config){.fpr = TRIAL_FPRS[i]});
        }
    } else {
        for (size_t i = 0; i < G_N_ELEMENTS(grid_bits); i++) {
            add_size(self, spec, (bl_config){.bits_per_key = grid_bits[i]});
        }
        if (8 * (double)needs->memory < 64 * (double)needs->keys) {
            add_size(self, spec, (bl_config){.bits = 8 * needs->memory});
        }
    }
}

/* Each layout with the planner's own tuning, and with those at which kernels tend to be fastest. */
static void list_runs(verifier *self, const advice *result) {
    FOR_EACH(const candidate, item, result->ranking) {
        add_run(self, item, item->entry ? candidate_get_config(item, item->keys) : (bl_config){});
    }
    FOR_EACH_POINTER(const char, spec, result->specs) {
        if (g_ptr_array_find(result->speeds.failed, catalog_find(spec), nullptr)) {
            continue;
        }
        g_autoptr(GPtrArray) layouts = list_layouts(spec);
        FOR_EACH_POINTER(const char, layout, layouts) {
            add_size_grid(self, layout);
            g_autoptr(GPtrArray) tunings = list_tunings(layout, true);
            FOR_EACH_POINTER(const char, tuning, tunings) {
                add_size_grid(self, tuning);
            }
        }
    }
}

static int compare_runs_by_cost(const void *a, const void *b) {
    return COMPARE(((const verification_run *)a)->cost_ns, ((const verification_run *)b)->cost_ns);
}

/* Sets each cost to the median of at least 7 rounds and 1.5 s. */
static void rerun_interleaved(const verifier *self, verification_run *runs, guint count) {
    constexpr guint max_rounds = 99;
    progress_show("verifying: the best %u", count);
    double costs[RERUN_COUNT + 1][max_rounds];
    double deadline = read_clock() + 1.5;
    guint rounds = 0;
    for (; rounds < 7 || (rounds < max_rounds && read_clock() < deadline); rounds++) {
        /* Shuffled, because a run is faster after one that left the same pages in the cache. */
        guint order[RERUN_COUNT + 1] = {};
        for (guint i = 0; i < count; i++) {
            uint64_t other = scale_random_word(get_random_word(rounds, i), i + 1);
            order[i] = order[other];
            order[other] = i;
        }
        for (guint i = 0; i < count; i++) {
            runs[order[i]].config.seed = rounds + 1;
            costs[order[i]][rounds] = run_end_to_end(self, &runs[order[i]], FULL_RUN);
        }
    }
    for (guint i = 0; i < count; i++) {
        runs[i].cost_ns =
            isfinite(runs[i].cost_ns) ? estimate_median(costs[i], rounds).value : INFINITY;
    }
}

static json_t *report_runs(const advice *result, GArray *list, guint count, bool prints_result) {
    verification_run *runs = (void *)list->data;
    double predicted_ns = candidate_get_cost(CANDIDATE(result->ranking, 0), &result->needs).total;
    double advised_ns = runs[0].cost_ns;
    qsort(runs, count, sizeof *runs, compare_runs_by_cost);
    double excess = advised_ns == runs[0].cost_ns ? 0 : (advised_ns / runs[0].cost_ns) - 1;
    bool passed = isfinite(advised_ns) && excess <= 0.10;
    if (prints_result) {
        printf("\n%s\n", passed ? "Verified:" : "NOT VERIFIED:");
        print_paragraph(
            2, "Of %u candidates run end to end, the advised one cost %s a lookup (predicted: %s).",
            list->len, format_ns(advised_ns).text, format_ns(predicted_ns).text);
        print_paragraph(
            2, excess == 0 ? "None cost less." : "That is %.1f%% more than the best, %s in %s.",
            100 * excess, runs[0].spec, format_bytes(runs[0].bytes).text);
    }
    json_t *best = json_array();
    for (guint i = 0; i < count; i++) {
        json_array_append_new(best, json_pack("{ss sI so}", "variant", runs[i].spec, "bytes",
                                              (json_int_t)runs[i].bytes, "cost_ns",
                                              json_new_number(runs[i].cost_ns)));
    }
    return json_pack("{si sf so so sb so}", "candidates", (int)list->len, "predicted_ns",
                     predicted_ns, "advised_ns", json_new_number(advised_ns), "excess",
                     json_new_number(excess), "holds", passed, "leaders", best);
}

json_t *advice_verify(const advice *self, bool prints_result) {
    const scenario *needs = &self->needs;
    const key_source *source = &self->speeds.source;
    /* The keys, the exact set's copy of them, and a static build's scratch memory. */
    double bytes = (double)needs->keys * (((double)(needs->filters + 1) * self->speeds.key_bytes) +
                                          48 + (16 * (double)needs->filters));
    if (needs->keys > source->max_members || bytes > (double)get_available_memory()) {
        fatal("--verify holds every key in memory, and -n %s is too many for that",
              format_count((double)needs->keys).text);
    }
    g_auto(key_buffer) member_buffer = {};
    g_auto(key_buffer) probe_buffer = {};
    g_autoptr(GArray) runs = NEW_ARRAY(verification_run);
    g_autoptr(GPtrArray) listed = g_ptr_array_new();
    verifier state = {.needs = needs,
                      .members =
                          generate_key_range(&member_buffer, source, (key_range){0, needs->keys}),
                      .probes = generate_probes(&probe_buffer, source, needs),
                      .runs = runs,
                      .listed = listed};
    list_runs(&state, self);
    verification_run *first = (void *)runs->data;
    double max_ns = INFINITY;
    FOR_EACH(verification_run, run, runs) {
        progress_show("verifying: candidate %td of %u", run - first + 1, runs->len);
        run->cost_ns = run_end_to_end(&state, run, max_ns);
        max_ns = fmin(max_ns, 1.5 * fmax(run->cost_ns, 1));
    }
    qsort(first + 1, runs->len - 1, sizeof *first, compare_runs_by_cost);
    guint count = MIN(runs->len, RERUN_COUNT + 1);
    rerun_interleaved(&state, first, count);
    progress_clear();
    return report_runs(self, runs, count, prints_result);
}
