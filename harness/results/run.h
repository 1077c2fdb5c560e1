/* Reads a run of `bloomlab bench`: a directory with run.json, samples.csv and models.csv. */
#pragma once

#include "harness/results/case.h"
#include "harness/results/machine.h"

typedef struct run {
    char *name;       /* the first directory's last component */
    json_t *manifest; /* of the first directory */
    bool complete;    /* false if it was interrupted, a shard is missing or a file is truncated */
    GPtrArray *warnings; /* interned sentences about the files */
    GArray *machines;    /* of machine; several only for shards from different hosts or builds */
    GPtrArray *cases;    /* of benchmark_case, in the order measured; each has a sample */
    /* Of benchmark_case: points on the models' curves, denser than the measured ones and in order.
     * Each has one sample, with only `bytes`, `model_fpr` and `textbook_fpr`. */
    GPtrArray *curves;
    GPtrArray *failed_labels; /* with a false negative; left out of every table, ratio and plot */
} run;

/* Reads the directories as one run. One without a manifest stands for the shards inside it. Times
 * from different machines, and all results from different builds of a plug-in, stay in different
 * cases. Anything unreadable is fatal. */
run *run_read(const char *const directories[], size_t count);
void run_free(run *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(run, run_free)
