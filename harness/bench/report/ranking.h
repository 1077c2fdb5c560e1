/* Which filters of a run are best at something, and which cannot be told from them. */
#pragma once

#include "harness/bench/report/view.h"

/* Why the case's filter competes with no other, such as "forgets keys"; or null. */
const char *get_unranked_reason(const run_view *view, const benchmark_case *item);

/* A new array: the ranked case with the lowest value, then those that tie with it. `cases` are of
 * one workload and one set of conditions. Times tie unless their ratio is significant, FPRs if
 * their intervals overlap, and other values within 0.5%. */
GPtrArray *find_best_cases(const run_view *view, const GPtrArray *cases, metric_id metric);

/* A new array of the cases, by rising value. Those without one come last. */
GPtrArray *sort_cases_by_metric(const GPtrArray *cases, metric_id metric);
