/* Experiments, and the presets that combine them. */
#pragma once

#include "harness/bench/request.h"
#include "harness/catalog/catalog.h"
#include "harness/measure/accuracy.h"
#include "harness/measure/timing.h"

typedef struct experiment_info {
    /* Lists of values, as written in options. An axis that neither this nor the study lists has one
     * default: 1%, random keys, accuracy, no hits, a full batch. */
    const char *axes[AXIS_COUNT];
    axis curve_axis; /* along which the models' curves are computed; 0 for no curves */
    /* Whether the experiment is meaningful for the filter; null for every filter. */
    bool (*applies_to)(const catalog_entry *entry, const char *spec);
    bool interleaves_points;   /* one curve joins its timings, so drift must affect all equally */
    bool fixes_capacity;       /* a growing filter starts at the listed size too */
    bool times_steps;          /* adds and removes are timed over 1% of the capacity only */
    bool tolerates_rejections; /* its range is expected to exceed what some filters can do */
} experiment_info;

extern const experiment_info experiments[EXPERIMENT_COUNT];

/* One experiment on some filters. */
typedef struct study {
    experiment experiment;
    /* Specs separated by spaces. "*" is every built-in variant and the exact set, and "-NAME"
     * removes one of those. Plug-ins join every study that is not `fixed`. */
    const char *variants;
    const char *axes[AXIS_COUNT]; /* these replace the experiment's */
    bool has_baselines;
    bool fixed; /* for its own variants only: not for plug-ins, nor with --variant */
} study;

typedef struct preset {
    const char *name;
    const study *studies; /* ends with one without variants */
    timing_budget timing;
    accuracy_budget accuracy;
} preset;

/* The requested preset. Without one: "threads" for --threads, "grid" for a request that has sizes
 * targets, a skew or a range and no experiment, and otherwise "quick". */
const preset *choose_preset(const request *requested);

/* The studies to run, in order. An experiment that the preset lacks comes from another preset.
 * --mix, --queries and a range in a spec each add their own experiment. */
GPtrArray *list_studies(const preset *self, const request *requested);

/* The study's axes as the request changes them. `studies` are all of the run, and `file` is null
 * without --keys. One of AXIS_FPR and AXIS_BITS is empty; any other empty axis leaves no case. */
axes resolve_study_axes(const study *self, const GPtrArray *studies, const request *requested,
                        const key_source *file);

/* The interned labels of the study's filters. */
GPtrArray *list_study_labels(const study *self, const request *requested);
