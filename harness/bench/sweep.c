#include "harness/bench/sweep.h"

#include "harness/bench/range.h"
#include "harness/catalog/baselines/baselines.h"
#include "harness/measure/sizing.h"
#include "harness/util/fatal.h"
#include "harness/util/format.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>

/* Filters that are timed against each other share a group while they fit in this. */
static constexpr double max_group_bytes = 4e9;

typedef struct planner {
    sweep *sweep;
    const request *requested;
    const study *study;
    axes axes; /* of the current study, as are the labels */
    GPtrArray *labels;
    GArray *open_group;  /* which the next filter may join */
    GHashTable *configs; /* of all cases so far */
    GPtrArray *planned_labels;
    GHashTable *rejections;     /* label -> why it could not be planned */
    GPtrArray *reported_labels; /* whose rejection the user is told about */
} planner;

static bool applies_to_label(const case_config *config) {
    const char *spec = get_label_spec(config->label);
    auto applies_to = experiments[config->experiment].applies_to;
    return !applies_to || applies_to(catalog_find(spec), spec);
}

/* Plans the filter of a config, and sets the config's spec, isa, k and initial_capacity. */
static bl_status plan_filter(const planner *self, case_config *config, bl_isa isa, fixture *out) {
    const char *spec = get_label_spec(substitute_range(config->label, config->range_value));
    if (config->experiment == EXPERIMENT_K) {
        spec = g_intern_string(spec_append_param(spec, "k", (double)config->k).text);
    }
    uint64_t seed = self->requested->seed;
    bl_config filter = catalog_make_config(
        spec, (bl_config){.capacity = config->capacity, .seed = seed, .isa = isa});
    if (filter.custom != &exact_variant) {
        filter.fpr = config->target_fpr;
        filter.bits_per_key = config->target_bits;
    }
    filter =
        experiments[config->experiment].fixes_capacity ? filter : apply_initial_capacity(filter);
    if (config->initial_capacity && catalog_find(spec)->variant->grows) {
        filter.capacity = config->initial_capacity;
    }
    key_source source = config->key_kind == KEYS_FILE ? self->sweep->file->source
                                                      : make_key_source(config->key_kind, seed);
    bl_status status = fixture_init(out, filter, source, config->keys);
    if (status == BL_OK) {
        out->measures_memory = true;
        config->spec = g_intern_string(out->info.spec);
        config->isa = g_intern_string(bl_isa_name(out->info.isa));
        config->k = (uint64_t)get_planned_param(&out->info, "k");
        config->is_static = !out->info.can_add;
        config->initial_capacity = filter.capacity < config->capacity ? filter.capacity : 0;
    }
    return status;
}

/* Whether a planned filter can be filled to the config's load. */
static bool can_reach_load(const case_config *config, const fixture *filter) {
    bool exceeds_model = filter->info.variant->model && isnan(filter->info.model_fpr);
    if (config->experiment == EXPERIMENT_LOAD) {
        /* A key that the filter has forgotten cannot be removed. */
        bool loses_keys = filter->info.forgets && config->keys > config->capacity;
        return filter->info.can_add && !(loses_keys && filter->info.can_remove) &&
               config->keys <= filter->source.max_members;
    }
    return config->experiment != EXPERIMENT_OVERFILL ||
           (filter->info.can_add && !exceeds_model && config->keys <= filter->source.max_members);
}

static bool supports_workload(const fixture *target, workload work) {
    constexpr uint64_t max_set_keys = 1'000'000; /* in each filter of a set */
    const bl_info *filter = &target->info;
    key_kind kind = target->source.kind;
    bool needs_absent_keys = draws_lookups(work.operation) || work.operation == OP_ACCURACY ||
                             work.operation == OP_MULTI_LOOKUP;
    if ((needs_absent_keys && fixture_get_absent_keys(target).count == 0) ||
        (uses_filter_set(work.operation) && target->members.count > max_set_keys)) {
        return false;
    }
    switch (work.operation) {
    case OP_TIMED_ADD:
    case OP_CREATE:
        return filter->can_add;
    case OP_MIXED:
        return filter->can_add && (filter->can_remove || work.remove_fraction == 0);
    case OP_MULTI_LOOKUP:
        return key_kinds[kind].type != BL_KEY_HASH;
    case OP_ACCURACY:
        return !is_memory_baseline(filter->variant);
    case OP_ADD:
        /* A static filter is built in one call, which counts as a full batch. */
        return work.threads <= 1 &&
               (filter->can_add || (work.batch == FULL_BATCH && !work.threads));
    case OP_REMOVE:
    case OP_TIMED_REMOVE:
        return filter->can_remove;
    case OP_CONCURRENT_ADD:
    case OP_CONCURRENT_LOOKUP:
        return filter->can_share;
    case OP_INLINE_LOOKUP:
        return work.batch == SINGLE_CALLS && key_kinds[kind].type == BL_KEY_U64 &&
               g_str_equal(filter->spec, "simd:k=8,word_bits=32");
    default:
        return true;
    }
}

/* Sets `values` to the index-th combination of these axes, of which the last varies fastest. False
 * past the last combination. */
static bool get_combination(const axes *lists, const axis *ids, size_t id_count, size_t index,
                            double values[AXIS_COUNT]) {
    for (size_t i = id_count; i-- > 0;) {
        const GArray *list = lists->values[ids[i]];
        if (list->len == 0) {
            return false;
        }
        values[ids[i]] = g_array_index(list, double, index % list->len);
        index /= list->len;
    }
    return index == 0;
}

static bool get_workload(const planner *self, size_t index, workload *out) {
    const axis ids[] = {AXIS_OPERATION, AXIS_MIX, AXIS_HIT_RATE, AXIS_BATCH, AXIS_THREADS};
    double values[AXIS_COUNT] = {};
    bool exists = get_combination(&self->axes, ids, G_N_ELEMENTS(ids), index, values);
    *out = (workload){.operation = (operation)values[AXIS_OPERATION]};
    if (out->operation == OP_MIXED) {
        *out = parse_mix(g_quark_to_string((GQuark)values[AXIS_MIX]));
    }
    if (out->operation != OP_ACCURACY) {
        bool has_batches = out->operation <= OP_INLINE_LOOKUP || out->operation == OP_REPLAY;
        out->hit_rate = draws_lookups(out->operation) ? values[AXIS_HIT_RATE] : 0;
        out->batch = has_batches ? (uint64_t)values[AXIS_BATCH] : SINGLE_CALLS;
        out->threads = (uint64_t)values[AXIS_THREADS];
    }
    return exists;
}

/* A point is what the filters of a study have in common: the keys and the target. */
static bool get_point(const planner *self, size_t index, case_config *out) {
    axis target = self->axes.values[AXIS_BITS]->len ? AXIS_BITS : AXIS_FPR;
    const axis ids[] = {AXIS_KEY_KIND, AXIS_SIZE, target, AXIS_K, AXIS_LOAD, AXIS_ZIPF};
    double values[AXIS_COUNT] = {};
    bool exists = get_combination(&self->axes, ids, G_N_ELEMENTS(ids), index, values);
    *out = (case_config){.experiment = self->study->experiment,
                         .key_kind = (key_kind)values[AXIS_KEY_KIND],
                         .capacity = (uint64_t)values[AXIS_SIZE],
                         .keys = (uint64_t)ceil(values[AXIS_SIZE] * values[AXIS_LOAD]),
                         .target_fpr = values[AXIS_FPR],
                         .target_bits = values[AXIS_BITS],
                         .k = (uint64_t)values[AXIS_K],
                         .zipf = values[AXIS_ZIPF]};
    if (out->experiment == EXPERIMENT_GROWTH) {
        uint64_t start = CLAMP(out->capacity / 10, 1, 1000);
        out->initial_capacity = start;
        out->capacity = out->keys = MIN(MAX(out->keys, start + (start / 2)), out->capacity);
    }
    return exists;
}

/* Skips a config that the sweep has already. */
static void add_case(planner *self, GPtrArray *cases, case_config config) {
    g_autoptr(benchmark_case) added = case_new(config);
    if (!g_hash_table_contains(self->configs, &added->config)) {
        g_hash_table_add(self->configs, &added->config);
        int index = case_is_timed(added) ? -1 : 0;
        g_ptr_array_insert(cases, index, g_steal_pointer(&added));
    }
}

static void clear_member(void *element) {
    sweep_member *member = element;
    fixture_release(&member->fixture);
    g_ptr_array_unref(member->cases);
}

/* Other libraries' models are optimistic, so a comparison at equal FPR does not rely on them. */
static bool needs_trial_sizing(const planner *self, const fixture *filter) {
    const bl_variant *variant = filter->info.variant;
    variant_origin origin = catalog_find(variant->name)->origin;
    bool is_requested = self->requested->sizes_by_trial;
    bool is_needed = origin == ORIGIN_BASELINE
                         ? is_requested || self->study->experiment == EXPERIMENT_FRONT
                         : is_requested && origin == ORIGIN_PLUGIN && !variant->model;
    if (!is_needed || filter->config.fpr == 0 || variant->grows || is_memory_baseline(variant)) {
        return false;
    }
    if (filter->config.fpr < MIN_TRIAL_FPR) {
        fatal("cannot size %s by trial for an FPR of %g; the minimum is %g", variant->name,
              filter->config.fpr, MIN_TRIAL_FPR);
    }
    return fixture_get_absent_keys(filter).count > 0;
}

/* A baseline joins its subject's group whatever its size. */
static void add_member(planner *self, const fixture *filter, GPtrArray *cases, bool is_baseline) {
    if (cases->len == 0) {
        return;
    }
    if (!self->open_group ||
        (!is_baseline && estimate_group_bytes(self->open_group) + estimate_filter_bytes(filter) >
                             max_group_bytes)) {
        self->open_group = NEW_ARRAY(sweep_member);
        g_array_set_clear_func(self->open_group, clear_member);
        g_ptr_array_add(self->sweep->groups, self->open_group);
    }
    sweep_member member = {.fixture = *filter,
                           .cases = g_ptr_array_ref(cases),
                           .is_sized_by_trial = needs_trial_sizing(self, filter)};
    g_array_append_val(self->open_group, member);
}

static void add_baseline(planner *self, const fixture *subject, const GPtrArray *subject_cases,
                         const baseline_config *baseline) {
    /* A baseline with a larger capacity gets more keys, to be as full as its subject. */
    uint64_t key_count =
        subject->members.count * (baseline->config.capacity / subject->config.capacity);
    if (key_count > subject->source.max_members ||
        (!baseline->takes_strings && key_kinds[subject->source.kind].type == BL_KEY_BYTES)) {
        return;
    }
    fixture filter;
    require_ok(fixture_init(&filter, baseline->config, subject->source, key_count));
    filter.measures_memory = true;
    g_autoptr(GPtrArray) cases = NEW_OWNING_ARRAY(case_free);
    FOR_EACH_POINTER(const benchmark_case, item, subject_cases) {
        case_config config = item->config;
        config.paired_with = config.label;
        config.label = baseline->label;
        config.spec = filter.info.spec;
        config.k = (uint64_t)get_planned_param(&filter.info, "k");
        /* A baseline's single calls are a loop inside its adapter, where they can be inlined. */
        config.work.batch =
            case_is_timed(item) && !config.work.batch ? FULL_BATCH : config.work.batch;
        config.work.operation =
            config.work.operation == OP_INLINE_LOOKUP ? OP_LOOKUP : config.work.operation;
        if (case_is_timed(item) || baseline->measures_fpr) {
            add_case(self, cases, config);
        }
    }
    add_member(self, &filter, cases, true);
}

static void add_filter(planner *self, case_config config, const fixture *filter) {
    g_autoptr(GPtrArray) cases = NEW_OWNING_ARRAY(case_free);
    for (size_t i = 0; get_workload(self, i, &config.work); i++) {
        if (supports_workload(filter, config.work)) {
            add_case(self, cases, config);
        }
    }
    if (cases->len == 0) {
        return;
    }
    add_unique_pointer(self->planned_labels, config.label);
    add_member(self, filter, cases, false);
    if (self->study->has_baselines) {
        g_autoptr(GArray) baselines = list_baselines(&filter->info);
        FOR_EACH(const baseline_config, baseline, baselines) {
            add_baseline(self, filter, cases, baseline);
        }
    }
    /* Only timings are interleaved, and a filter with baselines only with those. */
    if (self->study->has_baselines || !case_is_timed(cases->pdata[cases->len - 1])) {
        self->open_group = nullptr;
    }
}

static void record_rejection(planner *self, const case_config *config) {
    if (!g_ptr_array_find(self->reported_labels, config->label, nullptr)) {
        g_hash_table_insert(self->rejections, (void *)config->label,
                            (void *)g_intern_string(bl_last_error()));
    }
    if (!experiments[config->experiment].tolerates_rejections) {
        add_unique_pointer(self->reported_labels, config->label);
    }
}

/* Returns false if the planner rejected every filter, the exact set apart. */
static bool plan_point(planner *self, case_config point) {
    bool any_rejected = false;
    bool any_planned = false;
    FOR_EACH_POINTER(const char, label, self->labels) {
        const GArray *isas = self->axes.values[AXIS_ISA];
        g_autoptr(GArray) range = list_range_values(label);
        for (unsigned i = 0; i < isas->len * range->len; i++) {
            bl_isa isa = (bl_isa)g_array_index(isas, double, i / range->len);
            case_config config = point;
            config.label = label;
            config.range_value = g_array_index(range, double, i % range->len);
            fixture filter;
            if (!applies_to_label(&config)) {
                continue;
            }
            if (plan_filter(self, &config, isa, &filter) != BL_OK) {
                record_rejection(self, &config);
                any_rejected = true;
            } else if (can_reach_load(&config, &filter)) {
                any_planned |= filter.info.variant != &exact_variant;
                add_filter(self, config, &filter);
            }
        }
    }
    return any_planned || !any_rejected;
}

static void plan_points(planner *self, bool is_first_study) {
    case_config point;
    bool previous_interleaves = false;
    for (size_t i = 0; get_point(self, i, &point); i++) {
        bool interleaves =
            experiments[point.experiment].interleaves_points && point.keys < CHUNKED_FILL_KEYS;
        self->open_group = interleaves && previous_interleaves ? self->open_group : nullptr;
        previous_interleaves = interleaves;
        bool is_requested = axes_contains(&self->requested->axes, AXIS_FPR, point.target_fpr) ||
                            axes_contains(&self->requested->axes, AXIS_BITS, point.target_bits);
        /* Later studies may have fewer filters than the first, which has validated the target. */
        if (!plan_point(self, point) && is_requested && is_first_study &&
            point.experiment != EXPERIMENT_K) {
            fatal("%s", bl_last_error());
        }
    }
}

/* Adds each filter's model at the current points, if it has one there. */
static void add_curve_points(planner *self) {
    case_config config;
    fixture filter;
    FOR_EACH_POINTER(const char, label, self->labels) {
        for (size_t i = 0; get_point(self, i, &config); i++) {
            config.label = label;
            if (applies_to_label(&config) &&
                plan_filter(self, &config, BL_ISA_AUTO, &filter) == BL_OK &&
                can_reach_load(&config, &filter) && !isnan(filter.info.model_fpr)) {
                benchmark_case *added = case_new(config);
                g_array_append_vals(added->samples, (sample[]){fixture_make_sample(&filter)}, 1);
                g_ptr_array_add(self->sweep->curves, added);
            }
        }
    }
}

/* Replaces the values of the curve's axis with dense ones over the same range. */
static void plan_curves(planner *self, axis id) {
    constexpr int step_count = 48;
    double min;
    double max;
    gsl_stats_minmax(&min, &max, (const void *)self->axes.values[id]->data, 1,
                     self->axes.values[id]->len);
    g_array_set_size(self->axes.values[id], 0);
    for (int step = 0; step <= step_count; step++) {
        double value = min + ((max - min) * step / step_count);
        axes_add(&self->axes, id, id == AXIS_K ? round(value) : value);
    }
    add_curve_points(self);
}

static key_file *read_requested_keys(const request *requested) {
    key_file *file = requested->queries_path
                         ? key_file_read_with_queries(requested->keys_path, requested->queries_path,
                                                      requested->key_format, requested->seed)
                         : key_file_read(requested->keys_path, requested->absent_path,
                                         requested->key_format, requested->seed);
    FOR_EACH(const double, size, requested->axes.values[AXIS_SIZE]) {
        if (*size > (double)file->source.max_members) {
            fatal("-n is %s, but %s has only %s distinct keys to add%s", format_number(*size).text,
                  requested->keys_path, format_integer(file->source.max_members).text,
                  requested->absent_path || requested->queries_path ? ""
                                                                    : ", once half are held out");
        }
    }
    return file;
}

static void report_rejections(const planner *self) {
    FOR_EACH_POINTER(const char, label, self->requested->labels) {
        const char *reason = g_hash_table_lookup(self->rejections, label);
        if (!g_ptr_array_find(self->planned_labels, label, nullptr)) {
            fatal("nothing to measure for %s: %s", label,
                  reason ? reason : "these experiments and operations do not apply to it");
        }
    }
    if (self->sweep->groups->len == 0) {
        fatal("nothing to measure: no selected experiment has these operations and keys");
    }
    FOR_EACH_POINTER(const char, label, self->reported_labels) {
        print_notice("%s is left out of some cases: %s", label,
                     (const char *)g_hash_table_lookup(self->rejections, label));
    }
}

sweep *sweep_plan(const request *requested) {
    const preset *chosen = choose_preset(requested);
    request_validate(requested);
    sweep *self = NEW(sweep, .preset_name = chosen->name, .timing = chosen->timing,
                      .accuracy = chosen->accuracy, .groups = NEW_OWNING_ARRAY(g_array_unref),
                      .curves = NEW_OWNING_ARRAY(case_free),
                      .trial_sizes = g_hash_table_new_full(nullptr, nullptr, nullptr, g_free));
    self->file = requested->keys_path ? read_requested_keys(requested) : nullptr;
    self->accuracy.probes = requested->probes ? requested->probes : self->accuracy.probes;
    if (requested->repetitions) {
        self->timing.repetitions = requested->repetitions;
        self->timing.max_fill_keys = 0;
    }
    g_autoptr(GPtrArray) studies = list_studies(chosen, requested);
    g_autoptr(GHashTable) configs = g_hash_table_new(case_config_hash, case_config_equal);
    g_autoptr(GHashTable) rejections = g_hash_table_new(nullptr, nullptr);
    g_autoptr(GPtrArray) planned_labels = g_ptr_array_new();
    g_autoptr(GPtrArray) reported_labels = g_ptr_array_new();
    planner state = {.sweep = self,
                     .requested = requested,
                     .configs = configs,
                     .planned_labels = planned_labels,
                     .rejections = rejections,
                     .reported_labels = reported_labels};
    FOR_EACH_POINTER(const study, item, studies) {
        if (item->has_baselines || item->experiment == EXPERIMENT_FRONT) {
            require_all_baselines();
        }
        state.study = item;
        state.axes = resolve_study_axes(item, studies, requested,
                                        self->file ? &self->file->source : nullptr);
        state.labels = list_study_labels(item, requested);
        plan_points(&state, item == studies->pdata[0]);
        if (experiments[item->experiment].curve_axis) {
            plan_curves(&state, experiments[item->experiment].curve_axis);
        }
        axes_clear(&state.axes);
        g_ptr_array_unref(state.labels);
    }
    report_rejections(&state);
    return self;
}

void sweep_free(sweep *self) {
    g_ptr_array_unref(self->groups);
    g_ptr_array_unref(self->curves);
    g_hash_table_unref(self->trial_sizes);
    g_clear_pointer(&self->file, key_file_free);
    g_free(self);
}
