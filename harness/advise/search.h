/* Lists candidates, and selects those that are worth timing. */
#pragma once

#include "harness/advise/candidate.h"

/* A tuning is a layout with a value for the first whole-number range that the planner would search,
 * such as k; without such a range, the layout itself. They are interned. */
GPtrArray *list_tunings(const char *layout, bool powers_of_two);

/* The targets at which a filter without a usable model is tried. */
constexpr double TRIAL_FPRS[] = {0.3, 0.1, 0.03, 0.01, 0.003, 1e-3, 1e-4, 1e-5, 1e-6};

/* Appends candidates from the model: sizes that rise by the factor `step`, and those exactly at the
 * scenario's limits. Some violate a limit. Nothing is allocated or timed. */
void add_modelled_candidates(GArray *list, const char *layout, const scenario *needs, double step);

/* The same for a filter that is not built in, whose FPR is measured first. If it has no model, or
 * is worse than its model, measurements give its sizes and FPRs. False if it has a false negative.
 */
bool add_measured_candidates(GArray *list, const char *layout, const scenario *needs, double step,
                             const key_source *source);

/* The three stages of timing. Every candidate that they return has its target. */

/* One or two sizes of each spec that has the operations needed, whatever its memory and FPR. */
GArray *select_survey_candidates(const GArray *candidates, const scenario *needs);
/* From estimates: each variant's best, the best specs overall, and other sizes of the very best. */
GArray *select_screening_candidates(GArray *estimated, const scenario *needs);
/* From the screening's timings: those that could still win. */
GArray *select_final_candidates(GArray *timed, const scenario *needs);
