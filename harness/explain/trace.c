#include "harness/explain/trace.h"

#include "harness/input/lines.h"
#include "harness/util/fatal.h"
#include "harness/util/spec.h"

#include <math.h>

typedef struct drawable_variant {
    const char *name;
    table_layout layout;
    uint64_t default_grains; /* bits, counters, blocks or buckets */
    struct {
        const char *name;
        double value;
    } default_params[2];
} drawable_variant;

static const drawable_variant drawable_variants[] = {
    {.name = "classic", .layout = LAYOUT_BITS, .default_grains = 32, .default_params = {{"k", 3}}},
    {.name = "blocked",
     .layout = LAYOUT_BLOCKS,
     .default_grains = 4,
     .default_params = {{"k", 3}, {"block_bits", 64}}},
    {.name = "simd",
     .layout = LAYOUT_BLOCKS,
     .default_grains = 2,
     .default_params = {{"k", 8}, {"word_bits", 32}}},
    {.name = "counting",
     .layout = LAYOUT_COUNTERS,
     .default_grains = 32,
     .default_params = {{"k", 3}}},
    {.name = "cuckoo",
     .layout = LAYOUT_BUCKETS,
     .default_grains = 8,
     .default_params = {{"fp_bits", 8}, {"bucket", 2}}},
};

static const drawable_variant *find_drawable_variant(const char *spec) {
    for (size_t i = 0; i < G_N_ELEMENTS(drawable_variants); i++) {
        if (spec_has_name(spec, drawable_variants[i].name)) {
            return &drawable_variants[i];
        }
    }
    fatal("--variant %s: only classic, blocked, simd, counting and cuckoo can be drawn", spec);
}

/* Plans one key in a table of ample size, to learn the variant's parameters and grain. */
static bl_info plan_layout(const char *spec) {
    bl_info plan;
    require_ok(bl_plan(&(bl_config){.variant = spec, .capacity = 1, .bits = 1 << 16}, &plan));
    return plan;
}

static spec_text apply_default_params(const drawable_variant *drawable, const bl_variant *variant,
                                      const trace_config *config) {
    spec_text spec = {};
    g_strlcpy(spec.text, config->spec, sizeof spec.text);
    if (config->hashes > 0) {
        spec = spec_append_param(spec.text, "k", (double)config->hashes);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(drawable->default_params); i++) {
        const char *name = drawable->default_params[i].name;
        if (name != nullptr && isnan(spec_get_value(spec.text, find_param(variant, name)))) {
            spec = spec_append_param(spec.text, name, drawable->default_params[i].value);
        }
    }
    return spec;
}

static uint64_t get_grain_bits(const bl_info *plan) {
    return plan->variant->grain_bits != nullptr ? plan->variant->grain_bits(&plan->shape) : 1;
}

static uint64_t get_cell_bits(table_layout layout, const bl_info *plan) {
    if (layout == LAYOUT_BUCKETS) {
        return (uint64_t)get_planned_param(plan, "fp_bits");
    }
    return layout == LAYOUT_COUNTERS ? get_grain_bits(plan) : 1;
}

/* The renderers need plain fingerprints, and one aligned block for each key. */
static void require_drawable_params(const bl_info *plan) {
    static const struct {
        const char *name;
        double max;
    } limits[] = {{.name = "semi_sorted"}, {.name = "stride"}, {.name = "blocks", .max = 1}};
    for (size_t i = 0; i < G_N_ELEMENTS(limits); i++) {
        const double value = get_planned_param(plan, limits[i].name);
        if (value > limits[i].max) {
            fatal("%s with %s=%g cannot be drawn", plan->variant->name, limits[i].name, value);
        }
    }
}

/* Uses bl_plan, because bl_create refuses a table so small that its FPR is over 99%. */
static bl_info plan_filter(const drawable_variant *drawable, const trace_config *config) {
    bl_info plan = plan_layout(config->spec);
    require_drawable_params(&plan);
    const spec_text spec = apply_default_params(drawable, plan.variant, config);
    plan = plan_layout(spec.text);
    const uint64_t grain_bits = get_grain_bits(&plan);
    const uint64_t bits = config->bits > 0 ? config->bits : drawable->default_grains * grain_bits;
    if (bits < grain_bits) {
        fatal("-m %" G_GUINT64_FORMAT ": %s needs at least %" G_GUINT64_FORMAT " bits", bits,
              plan.spec, grain_bits);
    }
    require_ok(bl_plan(&(bl_config){.variant = spec.text,
                                    .capacity = 1,
                                    .bits = bits + plan.variant->extra_bits,
                                    .seed = config->seed},
                       &plan));
    return plan;
}

static void free_key(void *key) {
    g_free(((traced_key *)key)->text);
    g_free(key);
}

trace *trace_new(const trace_config *config) {
    const drawable_variant *drawable = find_drawable_variant(config->spec);
    const bl_info plan = plan_filter(drawable, config);
    const uint64_t bits = plan.shape.bits - plan.variant->extra_bits;
    const uint64_t cell_bits = get_cell_bits(drawable->layout, &plan);
    trace *self = g_new(trace, 1);
    *self = (trace){
        .info = plan,
        .layout = drawable->layout,
        .bits = bits,
        .cell_bits = cell_bits,
        .cell_count = bits / cell_bits,
        .group_cells = get_grain_bits(&plan) / cell_bits,
        .evictions = g_array_new(false, false, sizeof(eviction)),
        .added = g_ptr_array_new_with_free_func(free_key),
        .queries = g_ptr_array_new_with_free_func(free_key),
        .added_texts = g_hash_table_new(g_str_hash, g_str_equal),
        .owners =
            g_hash_table_new_full(nullptr, nullptr, nullptr, (GDestroyNotify)g_ptr_array_unref),
    };
    require_ok(bl_create_from_plan(&plan, &self->filter));
    if (self->layout == LAYOUT_BUCKETS) {
        require_ok(bl_create_from_plan(&plan, &self->empty_filter));
    }
    return self;
}

void trace_free(trace *self) {
    bl_free(self->filter);
    bl_free(self->empty_filter);
    g_array_unref(self->evictions);
    g_hash_table_unref(self->owners);
    g_hash_table_unref(self->added_texts);
    g_ptr_array_unref(self->added);
    g_ptr_array_unref(self->queries);
    g_free(self);
}

static traced_key *record_key(const trace *self, const char *text, GPtrArray *list) {
    traced_key *key = g_new(traced_key, 1);
    *key = (traced_key){.text = g_strdup(text), .first_bucket = BUCKET_NONE, .bucket = BUCKET_NONE};
    key->count = bl_positions(self->filter, text, strlen(text), key->positions);
    if (self->layout == LAYOUT_BUCKETS) {
        key->fingerprint = compute_fingerprint(self, key);
    }
    g_ptr_array_add(list, key);
    return key;
}

static void add_owner(trace *self, uint64_t position, traced_key *key) {
    GPtrArray *owners = g_hash_table_lookup(self->owners, GSIZE_TO_POINTER(position));
    if (!owners) {
        owners = g_ptr_array_new();
        g_hash_table_insert(self->owners, GSIZE_TO_POINTER(position), owners);
    }
    if (owners->len == 0 || owners->pdata[owners->len - 1] != key) {
        g_ptr_array_add(owners, key);
    }
}

void trace_add_key(trace *self, const char *key) {
    if (!self->info.can_remove && g_hash_table_contains(self->added_texts, key)) {
        return;
    }
    traced_key *traced = record_key(self, key, self->added);
    for (size_t i = 0; i < traced->count; i++) {
        add_owner(self, traced->positions[i], traced);
    }
    if (self->layout == LAYOUT_BUCKETS ? add_to_buckets(self, traced)
                                       : bl_add(self->filter, key, strlen(key)) == BL_OK) {
        g_hash_table_add(self->added_texts, traced->text);
    }
}

traced_key *trace_query_key(trace *self, const char *key) {
    return record_key(self, key, self->queries);
}

static void record_positive(trace *self, bl_key line) {
    g_autofree char *text = g_strndup(line.data, line.length);
    bool is_word = strlen(text) == line.length;
    if (!is_word || g_hash_table_contains(self->added_texts, text)) {
        return;
    }
    self->search.absent_count++;
    if (self->search.positive_count++ == 0) {
        self->search.first = trace_query_key(self, text);
    }
}

void trace_search_false_positive(trace *self, const char *path) {
    g_autoptr(line_reader) reader = line_reader_open(path);
    self->search = (search_result){.ran = true};
    uint8_t found[LINE_BATCH_KEYS];
    for (bl_keys lines; (lines = line_reader_read_batch(reader)).count > 0;) {
        bl_contains_keys(self->filter, lines, found);
        for (size_t i = 0; i < lines.count; i++) {
            if (found[i]) {
                record_positive(self, ((const bl_key *)lines.items)[i]);
            } else {
                self->search.absent_count++;
            }
        }
    }
}

uint64_t read_cell(const bl_filter *filter, uint64_t cell_bits, uint64_t index) {
    const uint8_t *table = bl_table_bytes(filter);
    uint64_t value = 0;
    for (uint64_t i = 0, bit = index * cell_bits; i < cell_bits; i++, bit++) {
        value |= (uint64_t)((table[bit / 8] >> (bit % 8)) & 1) << i;
    }
    return value;
}

uint64_t trace_get_cell(const trace *self, uint64_t index) {
    return read_cell(self->filter, self->cell_bits, index);
}

const GPtrArray *trace_get_owners(const trace *self, uint64_t position) {
    return g_hash_table_lookup(self->owners, GSIZE_TO_POINTER(position));
}

answer trace_get_answer(const trace *self, const traced_key *key) {
    if (!bl_contains(self->filter, key->text, strlen(key->text))) {
        return ANSWER_ABSENT;
    }
    bool added = g_hash_table_contains(self->added_texts, key->text);
    return added ? ANSWER_PRESENT : ANSWER_FALSE_POSITIVE;
}

uint64_t trace_find_first_zero(const trace *self, const traced_key *key) {
    size_t i = 0;
    while (i + 1 < key->count && trace_get_cell(self, key->positions[i]) != 0) {
        i++;
    }
    return key->positions[i];
}

bl_health_report trace_get_health(const trace *self) {
    bl_health_report health;
    require_ok(bl_health(self->filter, &health));
    return health;
}
