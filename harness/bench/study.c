/* Applies a request to a study of a preset. */
#include "harness/bench/presets.h"
#include "harness/bench/range.h"
#include "harness/util/format.h"

#include <math.h>

static axes parse_study_axes(const study *self) {
    static const double defaults[AXIS_COUNT] = {[AXIS_KEY_KIND] = KEYS_RANDOM,
                                                [AXIS_OPERATION] = OP_ACCURACY,
                                                [AXIS_BATCH] = FULL_BATCH,
                                                [AXIS_ISA] = BL_ISA_AUTO,
                                                [AXIS_FPR] = 0.01,
                                                [AXIS_LOAD] = 1};
    axes result = axes_new();
    for (axis id = 0; id < AXIS_COUNT; id++) {
        const char *list = self->axes[id] ? self->axes[id] : experiments[self->experiment].axes[id];
        if (list) {
            axes_parse(&result, id, list);
        } else if (id != AXIS_BITS) {
            axes_add(&result, id, defaults[id]);
        }
    }
    return result;
}

static bool lists_key_kind(const study *self, double kind) {
    g_auto(axes) own = parse_study_axes(self);
    return axes_contains(&own, AXIS_KEY_KIND, kind);
}

/* A kind of key that no study of the experiment lists goes to those that use random integers. */
static bool accepts_key_kind(const study *self, const GPtrArray *studies, double kind) {
    bool is_listed = false;
    FOR_EACH_POINTER(const study, other, studies) {
        is_listed |= other->experiment == self->experiment && lists_key_kind(other, kind);
    }
    return lists_key_kind(self, is_listed ? kind : (double)KEYS_RANDOM);
}

/* The overview and a replay take all of a file's members. Other sizes are limited to what the file
 * has. */
static void limit_sizes_to_file(axes *self, const key_source *file, bool uses_all) {
    const GArray *loads = self->values[AXIS_LOAD];
    double max_size =
        fmax(floor((double)file->max_members / g_array_index(loads, double, loads->len - 1)), 1);
    g_autoptr(GArray) sizes = self->values[AXIS_SIZE];
    self->values[AXIS_SIZE] = NEW_ARRAY(double);
    FOR_EACH(const double, size, sizes) {
        axes_add(self, AXIS_SIZE, uses_all ? max_size : fmin(*size, max_size));
    }
}

/* Replaces the axis with those of the requested values that the study accepts. */
static void override_axis(axes *result, axis id, const GArray *values, const study *self,
                          const GPtrArray *studies) {
    g_auto(axes) own = parse_study_axes(self);
    g_array_set_size(result->values[id], 0);
    if (id == AXIS_THREADS) {
        axes_add(result, id, 1); /* scaling is always shown from one thread */
    }
    FOR_EACH(const double, value, values) {
        if ((id != AXIS_OPERATION || axes_contains(&own, id, *value)) &&
            (id != AXIS_KEY_KIND || accepts_key_kind(self, studies, *value))) {
            axes_add(result, id, *value);
        }
    }
}

static bool accepts_axis(const study *self, const axes *own, axis id) {
    if (id == AXIS_ZIPF) {
        FOR_EACH(const double, kind, own->values[AXIS_OPERATION]) {
            if (draws_lookups((operation)*kind)) {
                return true;
            }
        }
        return false;
    }
    return id != AXIS_THREADS || self->experiment == EXPERIMENT_THREADS;
}

axes resolve_study_axes(const study *self, const GPtrArray *studies, const request *requested,
                        const key_source *file) {
    axes result = parse_study_axes(self);
    for (axis id = 0; id < AXIS_COUNT; id++) {
        if (requested->axes.values[id]->len && accepts_axis(self, &result, id)) {
            override_axis(&result, id, requested->axes.values[id], self, studies);
        }
    }
    if (result.values[AXIS_BITS]->len) {
        g_array_set_size(result.values[AXIS_FPR], 0);
    }
    if (file) {
        g_array_set_size(result.values[AXIS_KEY_KIND], 0);
        if (self->experiment != EXPERIMENT_STRUCTURED &&
            accepts_key_kind(self, studies, KEYS_FILE)) {
            axes_add(&result, AXIS_KEY_KIND, KEYS_FILE);
        }
        limit_sizes_to_file(&result, file,
                            self->experiment == EXPERIMENT_REPLAY ||
                                (self->experiment == EXPERIMENT_OVERVIEW &&
                                 requested->axes.values[AXIS_SIZE]->len == 0));
    }
    return result;
}

/* Only EXPERIMENT_RANGE takes a range as one label. */
static GPtrArray *expand_ranges(const GPtrArray *labels) {
    GPtrArray *expanded = g_ptr_array_new();
    FOR_EACH_POINTER(const char, label, labels) {
        g_autoptr(GArray) values = list_range_values(label);
        FOR_EACH(const double, value, values) {
            add_unique_pointer(expanded, substitute_range(label, *value));
        }
    }
    return expanded;
}

GPtrArray *list_study_labels(const study *self, const request *requested) {
    if (self->experiment == EXPERIMENT_RANGE) {
        return g_ptr_array_ref(requested->labels);
    }
    if (requested->labels->len > 0) {
        return self->fixed ? g_ptr_array_new() : expand_ranges(requested->labels);
    }
    g_auto(GStrv) words = g_strsplit(self->variants, " ", -1);
    const char *const *specs = (const char *const *)words;
    variant_origin origins = (g_strv_contains(specs, "*") ? ORIGIN_BUILTIN | ORIGIN_EXACT : 0) |
                             (self->fixed ? 0 : ORIGIN_PLUGIN);
    /* In the catalog's order, so that the layouts of one variant are adjacent. */
    GPtrArray *labels = g_ptr_array_new();
    FOR_EACH_POINTER(const catalog_entry, entry, catalog_get_entries()) {
        const char *name = g_intern_string(entry->variant->name);
        if ((entry->origin & origins) && !g_strv_contains(specs, intern_printf("-%s", name))) {
            g_ptr_array_add(labels, (void *)name);
        }
        for (size_t i = 0; specs[i]; i++) {
            if (spec_has_name(specs[i], name)) {
                g_ptr_array_add(labels, (void *)g_intern_string(specs[i]));
            }
        }
    }
    return labels;
}
