#include "harness/bench/presets.h"

#include "harness/bench/range.h"
#include "harness/util/numbers.h"

static bool has_open_k(const catalog_entry *entry, const char *spec) {
    const bl_param *k = find_param(entry->variant, "k");
    return k && spec_has_open_range(spec, k);
}

static bool has_fixed_size(const catalog_entry *entry, const char *) {
    return !entry->variant->grows;
}

static bool has_false_positives(const catalog_entry *entry, const char *) {
    return entry->origin != ORIGIN_EXACT;
}

static bool has_range_spec(const catalog_entry *, const char *spec) {
    return has_range(spec);
}

static const char steps_to_refusal[] =
    "0.05,0.2,0.35,0.5,0.6,0.7,0.8,0.85,0.9,0.95,0.98,1,1.01,1.02,1.03,1.04,1.06,1.1,1.15";

const experiment_info experiments[] = {
    [EXPERIMENT_OVERVIEW] = {.axes = {[AXIS_SIZE] = "1M",
                                      [AXIS_OPERATION] = "accuracy,add,lookup,remove",
                                      [AXIS_HIT_RATE] = "0,0.5,1",
                                      [AXIS_BATCH] = "4096,single"}},
    [EXPERIMENT_BITS] = {.axes = {[AXIS_SIZE] = "100k", [AXIS_BITS] = "4,6,8,10,12,14,16,18,20"},
                         .curve_axis = AXIS_BITS,
                         .applies_to = has_fixed_size,
                         .tolerates_rejections = true},
    [EXPERIMENT_K] = {.axes = {[AXIS_SIZE] = "100k",
                               [AXIS_BITS] = "10",
                               [AXIS_K] = "1,2,3,4,5,6,7,8,10,12,14,16"},
                      .curve_axis = AXIS_K,
                      .applies_to = has_open_k,
                      .tolerates_rejections = true},
    [EXPERIMENT_OVERFILL] = {.axes = {[AXIS_SIZE] = "50k",
                                      [AXIS_LOAD] = "0.25,0.5,0.75,1,1.5,2,3,4"},
                             .curve_axis = AXIS_LOAD,
                             .applies_to = has_false_positives,
                             .fixes_capacity = true},
    [EXPERIMENT_SIZE] = {.axes = {[AXIS_OPERATION] = "accuracy,add,lookup"},
                         .interleaves_points = true},
    [EXPERIMENT_HIT_RATE] = {.axes = {[AXIS_SIZE] = "1M",
                                      [AXIS_OPERATION] = "lookup",
                                      [AXIS_HIT_RATE] = "0,0.25,0.5,0.75,1",
                                      [AXIS_BATCH] = "4096,single"}},
    [EXPERIMENT_TRADEOFF] = {.axes = {[AXIS_SIZE] = "1M",
                                      [AXIS_FPR] = "0.05,0.01,0.001,0.0001",
                                      [AXIS_OPERATION] = "accuracy,lookup",
                                      [AXIS_HIT_RATE] = "0,0.5",
                                      [AXIS_BATCH] = "4096,single"},
                             .interleaves_points = true},
    [EXPERIMENT_STRUCTURED] = {.axes = {[AXIS_SIZE] = "100k",
                                        [AXIS_KEY_KIND] =
                                            "random,sequential,multiples,decimal,urls,prefixed"},
                               .applies_to = has_false_positives},
    [EXPERIMENT_PEERS] = {.axes = {[AXIS_OPERATION] = "accuracy,add,lookup",
                                   [AXIS_HIT_RATE] = "0,0.5"}},
    [EXPERIMENT_BATCH] = {.axes = {[AXIS_SIZE] = "30k,1M",
                                   [AXIS_OPERATION] = "add,lookup",
                                   [AXIS_BATCH] = "single,1,2,3,4,8,16,32,256,4096"}},
    [EXPERIMENT_THREADS] = {.axes = {[AXIS_SIZE] = "100k,10M",
                                     [AXIS_THREADS] = "1,2",
                                     [AXIS_OPERATION] =
                                         "add,lookup,concurrent-add,concurrent-lookup"}},
    [EXPERIMENT_FRONT] = {.axes = {[AXIS_SIZE] = "100k,1M",
                                   [AXIS_OPERATION] = "accuracy,add,lookup",
                                   [AXIS_HIT_RATE] = "0,0.5"}},
    [EXPERIMENT_LOAD] = {.axes = {[AXIS_SIZE] = "300k",
                                  [AXIS_LOAD] = steps_to_refusal,
                                  [AXIS_OPERATION] = "add,lookup,remove",
                                  [AXIS_HIT_RATE] = "0.5",
                                  [AXIS_BATCH] = "single"},
                         .interleaves_points = true,
                         .fixes_capacity = true,
                         .times_steps = true},
    [EXPERIMENT_MIXED] =
        {.axes = {[AXIS_SIZE] = "1M",
                  [AXIS_OPERATION] = "mixed",
                  [AXIS_MIX] = "add=10,lookup=90;add=10,lookup=80,remove=10;add=50,remove=50",
                  [AXIS_HIT_RATE] = "0.5"}},
    [EXPERIMENT_LATENCY] =
        {.axes = {[AXIS_SIZE] = "1M",
                  [AXIS_OPERATION] = "lookup,dependent-lookup,timed-add,timed-lookup,timed-remove",
                  [AXIS_HIT_RATE] = "0.5",
                  [AXIS_BATCH] = "single"}},
    /* Its loads are the fractions of the final size at which the filter is measured. */
    [EXPERIMENT_GROWTH] =
        {.axes =
             {[AXIS_SIZE] = "1M",
              [AXIS_LOAD] =
                  "0.0015,0.0025,0.004,0.006,0.01,0.015,0.025,0.04,0.06,0.1,0.15,0.25,0.4,0.6,1",
              [AXIS_OPERATION] = "accuracy,add,lookup"},
         .interleaves_points = true},
    [EXPERIMENT_SMALL] = {.axes = {[AXIS_SIZE] = "10,100,1k,10k,100k",
                                   [AXIS_OPERATION] = "create,build,multi-lookup"},
                          .interleaves_points = true,
                          .fixes_capacity = true},
    [EXPERIMENT_SKEW] = {.axes = {[AXIS_SIZE] = "30M",
                                  [AXIS_ZIPF] = "0,0.6,0.8,1,1.2,1.5",
                                  [AXIS_OPERATION] = "lookup",
                                  [AXIS_HIT_RATE] = "0.5",
                                  [AXIS_BATCH] = "4096,single"},
                         .interleaves_points = true},
    [EXPERIMENT_REPLAY] = {.axes = {[AXIS_SIZE] = "1M",
                                    [AXIS_OPERATION] = "accuracy,replay",
                                    [AXIS_BATCH] = "4096,single"}},
    [EXPERIMENT_RANGE] = {.axes = {[AXIS_SIZE] = "1M", [AXIS_OPERATION] = "accuracy,add,lookup"},
                          .applies_to = has_range_spec},
};

#define MAIN "* blocked:block_bits=64"
#define ALL MAIN " cuckoo:semi_sorted=1"
#define ALL_LAYOUTS ALL " simd:k=8,word_bits=64 simd:k=16,word_bits=32 fuse:arity=4"
#define FIXED_SIZE ALL " -scalable -exact"
#define BOOST_LAYOUTS "classic blocked blocked:block_bits=64 simd"

/* Slow fills are what costs time, so the filters that have them are left out where they add least.
 */
static const study quick[] = {
    {EXPERIMENT_OVERVIEW, .variants = ALL},
    {EXPERIMENT_BITS, .variants = ALL},
    {EXPERIMENT_K, .variants = MAIN " -counting"},
    {EXPERIMENT_OVERFILL, .variants = MAIN " -counting"},
    {EXPERIMENT_STRUCTURED, .variants = MAIN " -counting -window"},
    {EXPERIMENT_HIT_RATE, .variants = MAIN " -counting -window", .axes[AXIS_SIZE] = "250k"},
    {EXPERIMENT_TRADEOFF, .variants = ALL " -exact -window",
     .axes = {[AXIS_SIZE] = "250k", [AXIS_FPR] = "0.01,0.0001"}},
    {EXPERIMENT_TRADEOFF, .variants = ALL " -exact -window",
     .axes = {[AXIS_SIZE] = "250k", [AXIS_FPR] = "0.05,0.001", [AXIS_OPERATION] = "accuracy"}},
    {EXPERIMENT_SIZE, .variants = ALL,
     .axes = {[AXIS_SIZE] = "10k,300k,3M", [AXIS_OPERATION] = "add,lookup"}},
    {EXPERIMENT_SIZE, .variants = MAIN,
     .axes = {[AXIS_SIZE] = "10k", [AXIS_OPERATION] = "accuracy"}},
    {EXPERIMENT_SIZE, .variants = MAIN " -fuse -ribbon",
     .axes = {[AXIS_SIZE] = "16M", [AXIS_OPERATION] = "lookup"}},
    /* The compact filters need these sizes to exceed an L3 cache. At 100M keys, the construction of
     * a static one would take 3 GB. */
    {EXPERIMENT_SIZE, .variants = "quotient fuse ribbon",
     .axes = {[AXIS_SIZE] = "60M", [AXIS_OPERATION] = "lookup"}},
    {EXPERIMENT_SIZE, .variants = "classic blocked simd cuckoo", .fixed = true,
     .axes = {[AXIS_SIZE] = "100M", [AXIS_OPERATION] = "add,lookup"}},
    {},
};

static const study full[] = {
    {EXPERIMENT_OVERVIEW, .variants = ALL_LAYOUTS},
    {EXPERIMENT_BITS, .variants = ALL_LAYOUTS,
     .axes = {[AXIS_SIZE] = "1M", [AXIS_BITS] = "3,4,5,6,7,8,9,10,12,14,16,18,20,22,24"}},
    {EXPERIMENT_K, .variants = ALL " -counting", .axes[AXIS_SIZE] = "1M"},
    {EXPERIMENT_OVERFILL, .variants = ALL_LAYOUTS, .axes[AXIS_SIZE] = "1M"},
    {EXPERIMENT_STRUCTURED, .variants = ALL_LAYOUTS, .axes[AXIS_SIZE] = "1M"},
    {EXPERIMENT_HIT_RATE, .variants = ALL_LAYOUTS,
     .axes[AXIS_HIT_RATE] = "0,0.1,0.25,0.5,0.75,0.9,1"},
    {EXPERIMENT_TRADEOFF, .variants = ALL_LAYOUTS,
     .axes[AXIS_FPR] = "0.1,0.03,0.01,0.003,0.001,0.0003,0.0001,0.00001"},
    {EXPERIMENT_BATCH, .variants = ALL},
    {EXPERIMENT_SIZE, .variants = ALL_LAYOUTS,
     .axes[AXIS_SIZE] = "10k,30k,100k,300k,1M,3M,10M,30M,200M"},
    {EXPERIMENT_LOAD, .variants = ALL " -exact"},
    {EXPERIMENT_MIXED, .variants = ALL},
    {EXPERIMENT_LATENCY, .variants = ALL},
    {EXPERIMENT_GROWTH, .variants = "simd scalable exact"},
    {EXPERIMENT_SMALL, .variants = ALL},
    {EXPERIMENT_SKEW, .variants = "classic blocked simd cuckoo fuse"},
    {},
};

static const study grid[] = {{EXPERIMENT_OVERVIEW, .variants = ALL}, {}};

/* These need an input from the user, so no preset has them. */
static const study replay_study = {EXPERIMENT_REPLAY, .variants = ALL};
static const study range_study = {EXPERIMENT_RANGE, .variants = ""};

static const study lesson[] = {
    {EXPERIMENT_OVERVIEW, .variants = "classic blocked simd cuckoo fuse exact",
     .axes[AXIS_SIZE] = "100k"},
    {EXPERIMENT_BITS, .variants = "classic blocked simd cuckoo fuse"},
    {EXPERIMENT_K, .variants = "classic", .axes[AXIS_BITS] = "8"},
    {EXPERIMENT_OVERFILL, .variants = "classic", .axes[AXIS_SIZE] = "100k"},
    {EXPERIMENT_SIZE, .variants = "classic blocked simd exact",
     .axes[AXIS_SIZE] = "10k,100k,1M,10M"},
    {},
};

/* The layouts that are on their library's memory/speed front, or next to it, at high and at low
 * FPRs. */
#define BOOST_CALLS(spec) spec " " spec ",calls=loop "
#define BOOST_ANY(layout) BOOST_CALLS("boost-any:layout=" layout)
// clang-format off
#define FRONT_AT_ANY_FPR \
    "classic blocked blocked:block_bits=64 cuckoo simd:k=8,word_bits=32 simd:k=8,word_bits=64 " \
    BOOST_CALLS("boost-classic:word_bits=32") BOOST_CALLS("boost-blocked:block_bits=512")
#define FRONT_AT_HIGH_FPR \
    FRONT_AT_ANY_FPR BOOST_ANY("multiblock32,k=4") BOOST_ANY("multiblock32,k=5") \
    BOOST_ANY("multiblock32,k=6") BOOST_ANY("multiblock32,k=8") \
    BOOST_ANY("multiblock32-stride1,k=4") BOOST_ANY("multiblock32-stride1,k=5") \
    BOOST_ANY("multiblock32-stride1,k=6") BOOST_ANY("multiblock32-stride1,k=7") \
    BOOST_ANY("multiblock32-stride1,k=8") BOOST_ANY("multiblock32-stride1,k=3,blocks=2") \
    BOOST_ANY("multiblock32,k=4,blocks=2") BOOST_ANY("multiblock64,k=4") \
    BOOST_ANY("multiblock64-stride1,k=4") BOOST_ANY("multiblock64-stride1,k=5") \
    BOOST_ANY("multiblock64-stride1,k=6") BOOST_ANY("multiblock64-stride1,k=7") \
    BOOST_ANY("block512-stride1,k=5") BOOST_ANY("block512-stride1,k=6") \
    BOOST_ANY("block512-stride1,k=7") "simd:k=5,word_bits=32 simd:k=6,word_bits=32 " \
    "simd:k=4,word_bits=32,stride=1 simd:k=5,word_bits=32,stride=1 " \
    "simd:k=6,word_bits=32,stride=1 simd:k=4,word_bits=64 simd:k=4,word_bits=64,stride=1 " \
    "simd:k=5,word_bits=64,stride=1 simd:k=6,word_bits=64,stride=1 " \
    "simd:k=4,word_bits=32,blocks=2 "
#define FRONT_AT_LOW_FPR \
    FRONT_AT_ANY_FPR BOOST_ANY("multiblock32,k=8") BOOST_ANY("multiblock32,k=16") \
    BOOST_ANY("multiblock32-stride1,k=6") BOOST_ANY("multiblock32-stride1,k=8") \
    BOOST_ANY("multiblock32-stride1,k=13") BOOST_ANY("multiblock32-stride1,k=15") \
    BOOST_ANY("multiblock32,k=8,blocks=2") BOOST_ANY("multiblock32-stride1,k=5,blocks=2") \
    BOOST_ANY("multiblock32-stride1,k=6,blocks=2") BOOST_ANY("multiblock32-stride1,k=8,blocks=2") \
    BOOST_ANY("multiblock64,k=8") BOOST_ANY("multiblock64,k=12") \
    BOOST_ANY("multiblock64-stride1,k=8") BOOST_ANY("multiblock64-stride1,k=12") \
    BOOST_ANY("multiblock64,k=4,blocks=2") BOOST_ANY("multiblock64,k=4,blocks=3") \
    "simd:k=16,word_bits=32 simd:k=8,word_bits=32,stride=1 simd:k=8,word_bits=64,stride=1 " \
    "simd:k=4,word_bits=64,blocks=2 simd:k=4,word_bits=64,blocks=3 " \
    "simd:k=8,word_bits=32,blocks=2 simd:k=5,word_bits=32,stride=1,blocks=2 " \
    "simd:k=6,word_bits=32,stride=1,blocks=2 "
// clang-format on

static const study peers[] = {
    {EXPERIMENT_FRONT, .variants = FRONT_AT_HIGH_FPR, .fixed = true, .axes[AXIS_FPR] = "0.03,0.01"},
    {EXPERIMENT_FRONT, .variants = FRONT_AT_LOW_FPR, .fixed = true,
     .axes[AXIS_FPR] = "0.001,0.0001"},
    {EXPERIMENT_PEERS, .variants = BOOST_LAYOUTS " cuckoo", .has_baselines = true,
     .axes = {[AXIS_OPERATION] = "accuracy,add,lookup,inline-lookup",
              [AXIS_SIZE] = "30k,1M,10M,200M",
              [AXIS_FPR] = "0.01,0.001",
              [AXIS_BATCH] = "4096,single"}},
    {EXPERIMENT_PEERS, .variants = BOOST_LAYOUTS, .has_baselines = true,
     .axes = {[AXIS_SIZE] = "64M", [AXIS_OPERATION] = "add", [AXIS_BATCH] = "64M"}},
    /* With 50M keys, the counters are as large as the other tables with 200M. */
    {EXPERIMENT_PEERS, .variants = "counting", .has_baselines = true, .fixed = true,
     .axes = {[AXIS_SIZE] = "30k,1M,10M,50M", [AXIS_FPR] = "0.01,0.001"}},
    {EXPERIMENT_PEERS, .variants = "fuse:fp_bits=8 fuse:fp_bits=8,arity=4", .has_baselines = true,
     .fixed = true, .axes[AXIS_SIZE] = "30k,1M,10M"},
    {EXPERIMENT_PEERS, .variants = BOOST_LAYOUTS, .has_baselines = true,
     .axes = {[AXIS_SIZE] = "30k,1M",
              [AXIS_KEY_KIND] = "words,urls",
              [AXIS_BATCH] = "4096,single"}},
    {EXPERIMENT_STRUCTURED, .variants = BOOST_LAYOUTS, .has_baselines = true,
     .axes[AXIS_SIZE] = "300k"},
    {EXPERIMENT_BATCH, .variants = BOOST_LAYOUTS " counting cuckoo fuse",
     .axes[AXIS_SIZE] = "30k,2M"},
    {EXPERIMENT_THREADS, .variants = BOOST_LAYOUTS},
    {},
};

static const study threads[] = {{EXPERIMENT_THREADS, .variants = FIXED_SIZE " -counting"}, {}};

static const preset presets[] = {
    {.name = "quick",
     .studies = quick,
     .timing = {.repetitions = 7, .min_seconds = 0.0015, .max_fill_keys = 5'000'000},
     .accuracy = {.false_positives = 5'000, .probes = 5'000'000}},
    {.name = "full",
     .studies = full,
     .timing = {.repetitions = 11, .min_seconds = 0.003, .max_fill_keys = 70'000'000},
     .accuracy = {.false_positives = 40'000, .probes = 50'000'000}},
    {.name = "grid",
     .studies = grid,
     .timing = {.repetitions = 9, .min_seconds = 0.003, .max_fill_keys = 150'000'000},
     .accuracy = {.false_positives = 10'000, .probes = 100'000'000}},
    {.name = "lesson",
     .studies = lesson,
     .timing = {.repetitions = 5, .min_seconds = 0.001, .max_fill_keys = 30'000'000},
     .accuracy = {.false_positives = 2'500, .probes = 4'000'000}},
    {.name = "peers",
     .studies = peers,
     .timing = {.repetitions = 11, .min_seconds = 0.002, .max_fill_keys = 60'000'000},
     .accuracy = {.false_positives = 10'000, .probes = 10'000'000}},
    {.name = "threads",
     .studies = threads,
     .timing = {.repetitions = 9, .min_seconds = 0.004, .max_fill_keys = 70'000'000},
     .accuracy = {.false_positives = 10'000, .probes = 10'000'000}},
};

const preset *choose_preset(const request *requested) {
    GArray *const *values = requested->axes.values;
    const char *name = requested->preset;
    if (!name && values[AXIS_EXPERIMENT]->len == 0 && values[AXIS_THREADS]->len) {
        name = "threads";
    } else if (!name && values[AXIS_EXPERIMENT]->len == 0 &&
               (values[AXIS_SIZE]->len || values[AXIS_FPR]->len || values[AXIS_BITS]->len ||
                values[AXIS_ZIPF]->len || request_has_range(requested))) {
        name = "grid";
    }
    return &presets[parse_choice("--preset", name ? name : "quick", CHOICES(presets))];
}

/* EXPERIMENT_COUNT stands for all. Returns whether the preset has the experiment. */
static bool add_preset_studies(GPtrArray *studies, const preset *source, experiment id) {
    bool found = false;
    for (const study *item = source->studies; item->variants; item++) {
        if (id == EXPERIMENT_COUNT || item->experiment == id) {
            found = true;
            add_unique_pointer(studies, item);
        }
    }
    return found;
}

static void add_experiment(GPtrArray *studies, const preset *preferred, experiment id) {
    bool found = add_preset_studies(studies, preferred, id);
    for (size_t i = 0; !found && i < G_N_ELEMENTS(presets); i++) {
        found = add_preset_studies(studies, &presets[i], id);
    }
}

GPtrArray *list_studies(const preset *self, const request *requested) {
    GPtrArray *studies = g_ptr_array_new();
    FOR_EACH(const double, id, requested->axes.values[AXIS_EXPERIMENT]) {
        add_experiment(studies, self, (experiment)*id);
    }
    bool has_mix = requested->axes.values[AXIS_MIX]->len > 0;
    bool names_experiments = requested->axes.values[AXIS_EXPERIMENT]->len > 0;
    if (!names_experiments && (requested->preset || !(has_mix || requested->queries_path))) {
        add_preset_studies(studies, self, EXPERIMENT_COUNT);
    }
    if (has_mix) {
        add_experiment(studies, self, EXPERIMENT_MIXED);
    }
    if (requested->queries_path) {
        add_unique_pointer(studies, &replay_study);
    }
    if (request_has_range(requested)) {
        add_unique_pointer(studies, &range_study);
    }
    if (requested->axes.values[AXIS_THREADS]->len) {
        add_experiment(studies, self, EXPERIMENT_THREADS);
    }
    return studies;
}
