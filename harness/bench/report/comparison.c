#include "harness/bench/report/comparison.h"

const comparison comparisons[] = {
    [VERSUS_BOOST_FRONT] =
        {.name = "Boost's front",
         .title = "Each configuration on Boost's memory/speed front, against the fastest filter "
                  "that meets the same FPR in no more memory (2% allowed)",
         .is_speedup = true},
    [VERSUS_BOOST] = {.name = "Boost",
                      .title = "Batch calls against the faster of Boost's bulk and single calls",
                      .baseline_pattern = "boost-*",
                      .is_speedup = true},
    [VERSUS_BOOST_SINGLE] = {.name = "Boost's single calls",
                             .title = "Single calls against Boost's",
                             .baseline_pattern = "boost-*calls=loop",
                             .is_speedup = true},
    [VERSUS_LIBBLOOM] = {.name = "libbloom",
                         .title = "Against libbloom",
                         .baseline_pattern = "libbloom",
                         .is_speedup = true},
    [VERSUS_ONE_THREAD] = {.name = "one thread",
                           .title = "Threads against one thread",
                           .is_speedup = true},
    [VERSUS_MEMORY_BASELINE] =
        {.name = "floor",
         .title = "Against the floor, which only hashes a key and touches cache lines",
         .baseline_pattern = "floor:*"},
    [VERSUS_CLASSIC] = {.name = "classic",
                        .title = "Against classic with the same bytes and k, equally full",
                        .baseline_pattern = "classic"},
    [VERSUS_OWN_LOOKUP] = {.name = "own lookup", .title = "Adds against the same filter's lookups"},
    [VERSUS_SINGLE_CALLS] = {.name = "single calls", .title = "Batches against single calls"},
};

static const benchmark_case *find_fastest_baseline(const run_view *view,
                                                   const benchmark_case *subject, workload work,
                                                   const char *pattern) {
    case_config config = subject->config;
    config.work = work;
    const GPtrArray *family = view_get_family(view, config);
    const benchmark_case *fastest = nullptr;
    FOR_EACH_POINTER(const benchmark_case, item, family) {
        if (!case_is_baseline(item) || item->machine != subject->machine ||
            !g_pattern_match_simple(pattern, item->config.label)) {
            continue;
        }
        /* One without a time may be the fastest, and then there is no ratio. */
        if (!fastest || case_is_descheduled(item) ||
            estimate_time(item->samples).value < estimate_time(fastest->samples).value) {
            fastest = item;
        }
    }
    return fastest;
}

/* The fastest case of Boost, or else of bloomlab, with the item's conditions and at most
 * `max_bytes`. */
static const benchmark_case *find_fastest_within(const run_view *view, const benchmark_case *item,
                                                 bool of_boost, double max_bytes) {
    const benchmark_case *fastest = nullptr;
    double min_time = INFINITY;
    FOR_EACH_POINTER(const benchmark_case, other, view->cases) {
        if (other->config.experiment == EXPERIMENT_FRONT && case_is_boost(other) == of_boost &&
            have_same_facets(other, item, FACETS_ALL & ~FACET_FAMILY) &&
            (double)case_get_sample(other, 0)->bytes <= max_bytes &&
            estimate_time(other->samples).value < min_time) {
            fastest = other;
            min_time = estimate_time(other->samples).value;
        }
    }
    return fastest;
}

static case_ratio compare_front_case(const run_view *view, const benchmark_case *item) {
    constexpr double allowance = 1.02;
    const double bytes = (double)case_get_sample(item, 0)->bytes;
    if (item->config.experiment != EXPERIMENT_FRONT || !case_is_timed(item) ||
        !case_is_boost(item) || find_fastest_within(view, item, true, bytes) != item) {
        return (case_ratio){.subject = item};
    }
    const benchmark_case *subject = find_fastest_within(view, item, false, allowance * bytes);
    return subject ? (case_ratio){.subject = subject, .reference = item}
                   : (case_ratio){.subject = item};
}

static const benchmark_case *find_reference(const run_view *view, const benchmark_case *subject,
                                            comparison_id id) {
    workload work = subject->config.work;
    experiment source = subject->config.experiment;
    if (!case_is_timed(subject) || case_is_baseline(subject) ||
        (work.batch == SINGLE_CALLS) != (id == VERSUS_BOOST_SINGLE)) {
        return nullptr;
    }
    switch (id) {
    case VERSUS_OWN_LOOKUP:
        return source == EXPERIMENT_PEERS && work.operation == OP_ADD
                   ? view_find_workload(view, subject,
                                        (workload){.operation = OP_LOOKUP, .batch = FULL_BATCH})
                   : nullptr;
    case VERSUS_SINGLE_CALLS:
        work.batch = SINGLE_CALLS;
        return source == EXPERIMENT_BATCH ? view_find_workload(view, subject, work) : nullptr;
    case VERSUS_ONE_THREAD:
        work.threads = 1;
        return subject->config.work.threads > 1 ? view_find_workload(view, subject, work) : nullptr;
    default:
        work.batch = work.batch == SINGLE_CALLS ? FULL_BATCH : work.batch;
        work.operation = work.operation == OP_INLINE_LOOKUP ? OP_LOOKUP : work.operation;
        return find_fastest_baseline(view, subject, work, comparisons[id].baseline_pattern);
    }
}

case_ratio compare_case(const run_view *view, const benchmark_case *subject, comparison_id id) {
    case_ratio result = id == VERSUS_BOOST_FRONT
                            ? compare_front_case(view, subject)
                            : (case_ratio){subject, find_reference(view, subject, id)};
    result.ratio = UNKNOWN_ESTIMATE;
    subject = result.subject;
    if (result.reference) {
        const benchmark_case *a = comparisons[id].is_speedup ? result.reference : subject;
        const benchmark_case *b = comparisons[id].is_speedup ? subject : result.reference;
        bool same_rounds =
            is_lookup(a->config.work.operation) == is_lookup(b->config.work.operation);
        result.ratio = estimate_time_ratio(a->samples, b->samples, same_rounds, DEFAULT_CONFIDENCE);
    }
    return result;
}

const char *get_thread_caveat(const run_view *view, const benchmark_case *item) {
    const machine *host = view_get_machine(view, item);
    if (host->cores && item->config.work.threads > host->cores) {
        return "more threads than CPUs";
    }
    return host->physical_cores && item->config.work.threads > host->physical_cores
               ? "threads on SMT siblings"
               : "";
}

/* The cases' intervals combine as independent errors in the logarithm. */
static void finish_summary(ratio_summary *self) {
    double sum = 0;
    double below = 0;
    double above = 0;
    double sign = comparisons[self->id].is_speedup ? 1 : -1;
    FOR_EACH(const case_ratio, item, self->ratios) {
        sum += log(item->ratio.value);
        below = hypot(below, log(item->ratio.value / item->ratio.low));
        above = hypot(above, log(item->ratio.high / item->ratio.value));
        if (!self->worst.subject || sign * item->ratio.value < sign * self->worst.ratio.value) {
            self->worst = *item;
        }
    }
    double count = self->ratios->len;
    self->mean =
        (estimate){exp(sum / count), exp((sum - below) / count), exp((sum + above) / count)};
}

static void add_to_summary(GArray *summaries, comparison_id id, const char *title, bool is_total,
                           case_ratio ratio) {
    FOR_EACH(ratio_summary, summary, summaries) {
        if (summary->title == title) {
            g_array_append_val(summary->ratios, ratio);
            return;
        }
    }
    ratio_summary added = {
        .id = id, .title = title, .is_total = is_total, .ratios = NEW_ARRAY(case_ratio)};
    g_array_append_val(added.ratios, ratio);
    g_array_append_val(summaries, added);
}

static void clear_summary(void *summary) {
    g_array_unref(((ratio_summary *)summary)->ratios);
}

static void summarize_comparison(GArray *summaries, const run_view *view, const GPtrArray *timed,
                                 comparison_id id) {
    facet_set separate = find_differing_facets(timed) & (FACET_MACHINE | FACET_ISA);
    FOR_EACH_POINTER(const benchmark_case, item, timed) {
        case_ratio ratio = compare_case(view, item, id);
        /* Threads that share a core say nothing about how a filter scales. */
        if (isnan(ratio.ratio.value) || *get_thread_caveat(view, item)) {
            continue;
        }
        facet_set facets =
            separate | (id == VERSUS_ONE_THREAD ? FACET_THREADS | FACET_OPERATION : 0);
        const char *conditions = describe_facets(view, item, facets);
        const char *suffix =
            intern_printf("vs %s%s%s%s", comparisons[id].name,
                          key_kinds[item->config.key_kind].type == BL_KEY_BYTES ? ", strings" : "",
                          *conditions ? ", " : "", conditions);
        /* A mean over different filters is meaningful only against the same library. */
        if (id == VERSUS_BOOST_FRONT || id == VERSUS_BOOST || id == VERSUS_BOOST_SINGLE) {
            add_to_summary(summaries, id, intern_printf("all %s", suffix), true, ratio);
        }
        add_to_summary(summaries, id,
                       intern_printf("%s %s",
                                     id == VERSUS_BOOST_FRONT
                                         ? describe_facets(view, item, FACET_TARGET)
                                         : item->config.label,
                                     suffix),
                       false, ratio);
    }
}

GArray *summarize_ratios(const run_view *view) {
    GArray *summaries = NEW_ARRAY(ratio_summary);
    g_array_set_clear_func(summaries, clear_summary);
    g_autoptr(GPtrArray) timed = view_select_cases(view, EXPERIMENT_COUNT, case_is_timed);
    for (comparison_id id = VERSUS_NONE + 1; id < VERSUS_COUNT; id++) {
        summarize_comparison(summaries, view, timed, id);
    }
    FOR_EACH(ratio_summary, summary, summaries) {
        finish_summary(summary);
    }
    return summaries;
}
