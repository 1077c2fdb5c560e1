/* What changed from one run to another, case by case. */
#pragma once

#include "harness/bench/report/view.h"

typedef struct change {
    const benchmark_case *before, *after;
    metric_id metric; /* time, FPR or bytes; lower is better in each */
    double before_value, after_value;
    estimate ratio; /* after / before, with what noise can explain */
} change;

typedef struct run_changes {
    run_view *before, *after;
    GArray *changes;  /* of change; a size is listed only if it differs */
    GPtrArray *notes; /* interned sentences on what else differs: CPU, compiler, missing cases */
} run_changes;

/* Fatal if the runs have no case in common. */
run_changes find_changes(const run *before, const run *after);
void run_changes_clear(run_changes *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(run_changes, run_changes_clear)
