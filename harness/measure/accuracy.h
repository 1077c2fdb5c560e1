/* Measures false positives and false negatives. Every command that reports an FPR uses this. */
#pragma once

#include "harness/measure/fixture.h"

/* The first two are totals over all seeds; probing ends at the first one that is reached. */
typedef struct accuracy_budget {
    uint64_t false_positives; /* 10,000 give an interval of about 2% */
    uint64_t probes;
    uint64_t seeds; /* filters to pool; 0 means choose_seed_count() */
} accuracy_budget;

/* Many for a small filter, whose own FPR varies most, down to one for a large filter. */
uint64_t choose_seed_count(uint64_t key_count);

/* The probes, over all seeds, for a filter with this FPR; the whole budget for NaN. */
uint64_t choose_probe_count(accuracy_budget budget, double fpr);

/* Every member is checked for a false negative up to this count, and a sample of them beyond it. */
constexpr uint64_t MAX_CHECKED_KEYS = 1 << 24;

/* Appends a sample for each seed, counting up from the fixture's own. The first uses the fixture's
 * filter and leaves it full. Each has its own absent keys and, unless the keys come from a file,
 * its own members. The counts are deterministic. Fails if a filter cannot be created or filled. */
[[nodiscard]] bl_status measure_accuracy(fixture *first, accuracy_budget budget, GArray *samples);
