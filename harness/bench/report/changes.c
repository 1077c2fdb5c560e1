#include "harness/bench/report/changes.h"

#include "harness/util/fatal.h"

/* What separate runs of one build differ by on a quiet machine, through the clock rate and the
 * placement of code and tables. scripts/measure-compare shows the effect of changing it. */
constexpr double RUN_TO_RUN_DRIFT = 1.08;
constexpr size_t FASTEST_COUNT = 3;

static void note_difference(run_changes *self, const char *name, const char *a, const char *b) {
    if (!g_str_equal(a, b)) {
        add_unique_pointer(self->notes,
                           intern_printf("Different %s: %s in A, %s in B.", name, a, b));
    }
}

static void note_machines(run_changes *self, const machine *a, const machine *b) {
    note_difference(self, "CPU", a->cpu, b->cpu);
    note_difference(self, "compiler", a->compiler, b->compiler);
    note_difference(self, "compiler flags", a->flags, b->flags);
    note_difference(self, "huge page policy", a->huge_pages, b->huge_pages);
    note_difference(self, "commit", a->commit, b->commit);
    if (a->cpu == b->cpu && a->id != b->id) {
        add_unique_pointer(self->notes, "Different hosts, with the same model of CPU.");
    }
}

/* Interference only adds time, so the fastest repetitions vary less between runs than the median.
 */
typedef struct fastest_repetitions {
    estimate time;        /* the middle one, between the other two */
    estimate calibration; /* around those repetitions */
    bool is_complete;     /* there were FASTEST_COUNT */
} fastest_repetitions;

static int compare_samples_by_time(const void *a, const void *b) {
    return COMPARE(get_ns_per_key(a), get_ns_per_key(b));
}

static int compare_samples_by_calibration(const void *a, const void *b) {
    return COMPARE(((const sample *)a)->calibration_seconds,
                   ((const sample *)b)->calibration_seconds);
}

static fastest_repetitions find_fastest_repetitions(const benchmark_case *timed) {
    g_autoptr(GArray) valid = select_valid_samples(timed->samples);
    size_t count = MIN(valid->len, FASTEST_COUNT);
    if (count == 0) {
        return (fastest_repetitions){.time = UNKNOWN_ESTIMATE};
    }
    g_array_sort(valid, compare_samples_by_time);
    sample *first = (void *)valid->data;
    const sample *middle = first + ((count - 1) / 2);
    const sample *last = first + count - 1;
    fastest_repetitions result = {
        .time = {get_ns_per_key(middle), get_ns_per_key(first), get_ns_per_key(last)},
        .is_complete = count == FASTEST_COUNT};
    qsort(first, count, sizeof *first, compare_samples_by_calibration);
    result.calibration = (estimate){middle->calibration_seconds, first->calibration_seconds,
                                    last->calibration_seconds};
    return result;
}

/* The largest factor by which noise can have put one case's time above the other's. */
static double get_noise_factor(fastest_repetitions slow, fastest_repetitions fast, bool same_cpu) {
    double slowdown = slow.calibration.value / fast.calibration.low;
    return RUN_TO_RUN_DRIFT * (same_cpu && isnormal(slowdown) ? fmax(slowdown, 1) : 1);
}

/* Separate runs are not interleaved, so an interval from the repetitions alone is far too narrow.
 */
static void compare_times(change *result, bool same_cpu) {
    fastest_repetitions a = find_fastest_repetitions(result->before);
    fastest_repetitions b = find_fastest_repetitions(result->after);
    result->before_value = a.time.value;
    result->after_value = b.time.value;
    result->ratio = (estimate){b.time.value / a.time.value, 0, INFINITY};
    if (a.is_complete && b.is_complete) {
        result->ratio.low = b.time.low / a.time.high / get_noise_factor(b, a, same_cpu);
        result->ratio.high = b.time.high / a.time.low * get_noise_factor(a, b, same_cpu);
    }
}

/* The extremes that the two intervals allow. An FPR of zero has only its upper bound. */
static change compare_metric(const benchmark_case *before, const benchmark_case *after,
                             metric_id id) {
    estimate a = case_get_metric(before, id);
    estimate b = case_get_metric(after, id);
    return (change){.before = before,
                    .after = after,
                    .metric = id,
                    .before_value = a.value,
                    .after_value = b.value,
                    .ratio = {a.value > 0 && b.value > 0 ? b.value / a.value : NAN, b.low / a.high,
                              a.low > 0 ? b.high / a.low : INFINITY}};
}

static void add_changes(run_changes *self, const benchmark_case *before,
                        const benchmark_case *after) {
    const machine *a = view_get_machine(self->before, before);
    const machine *b = view_get_machine(self->after, after);
    note_machines(self, a, b);
    note_difference(self, "ISA", before->config.isa, after->config.isa);
    change result =
        compare_metric(before, after, case_is_timed(after) ? METRIC_NS_PER_KEY : METRIC_FPR);
    if (case_is_timed(after)) {
        compare_times(&result, a->cpu == b->cpu);
    }
    g_array_append_val(self->changes, result);
    change size = compare_metric(before, after, METRIC_BYTES);
    g_array_append_vals(self->changes, &size,
                        !case_is_timed(after) && size.before_value != size.after_value);
}

/* Null if the run has several. */
static const char *get_only_isa(const run_view *view) {
    bool has_one = view->cases->len > 0 && !(find_differing_facets(view->cases) & FACET_ISA);
    return has_one ? ((const benchmark_case *)view->cases->pdata[0])->config.isa : nullptr;
}

/* Of several from different machines, one from the same host is preferred. */
static const benchmark_case *find_earlier_case(const run_changes *self, const benchmark_case *after,
                                               const char *isa) {
    case_config config = after->config;
    config.isa = isa ? isa : config.isa;
    const GPtrArray *family = view_get_family(self->before, config);
    const benchmark_case *found = nullptr;
    FOR_EACH_POINTER(const benchmark_case, before, family) {
        if (case_config_equal(&before->config, &config) &&
            (!found || view_get_machine(self->before, before)->id ==
                           view_get_machine(self->after, after)->id)) {
            found = before;
        }
    }
    return found;
}

static void note_defects(run_changes *self, const run *results, const char *side) {
    if (!results->complete) {
        add_unique_pointer(self->notes, intern_printf("%s is incomplete.", side));
    }
    g_ptr_array_extend(self->notes, results->warnings, nullptr, nullptr);
    FOR_EACH_POINTER(const char, label, results->failed_labels) {
        add_unique_pointer(
            self->notes,
            intern_printf("FAILED: %s has false negatives in %s, and is left out.", label, side));
    }
}

static void note_manifest_field(run_changes *self, const char *field, const char *note) {
    const json_t *a = json_object_get(self->before->results->manifest, field);
    const json_t *b = json_object_get(self->after->results->manifest, field);
    if (a && b && !json_equal(a, b)) {
        add_unique_pointer(self->notes, note);
    }
}

run_changes find_changes(const run *before, const run *after) {
    run_changes self = {.before = view_new(before),
                        .after = view_new(after),
                        .changes = NEW_ARRAY(change),
                        .notes = g_ptr_array_new()};
    note_defects(&self, before, "A");
    note_defects(&self, after, "B");
    note_manifest_field(&self, "key_file", "Different key files.");
    note_manifest_field(&self, "plugin_sha256", "Different plug-ins, or different builds of one.");
    /* Two runs of one ISA each are compared even if the ISAs differ. */
    const char *isa = get_only_isa(self.after) ? get_only_isa(self.before) : nullptr;
    g_autoptr(GHashTable) matched = g_hash_table_new(nullptr, nullptr);
    unsigned only_after = 0;
    FOR_EACH_POINTER(const benchmark_case, item, self.after->cases) {
        const benchmark_case *earlier = find_earlier_case(&self, item, isa);
        only_after += !earlier;
        if (earlier) {
            g_hash_table_add(matched, (void *)earlier);
            add_changes(&self, earlier, item);
        }
    }
    if (self.changes->len == 0) {
        fatal("%s and %s have no case in common: they differ in variants, sizes, targets or keys%s",
              before->name, after->name,
              before->failed_labels->len || after->failed_labels->len
                  ? ", or their filters have false negatives"
                  : "");
    }
    unsigned only_before = self.before->cases->len - g_hash_table_size(matched);
    if (only_before + only_after > 0) {
        add_unique_pointer(self.notes,
                           intern_printf("Not compared: %u cases only in A, and %u only in B.",
                                         only_before, only_after));
    }
    return self;
}

void run_changes_clear(run_changes *self) {
    view_free(self->before);
    view_free(self->after);
    g_array_unref(self->changes);
    g_ptr_array_unref(self->notes);
}
