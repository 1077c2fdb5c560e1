/* Sizes a filter by its measured FPR, for a variant whose model is missing or inaccurate. */
#pragma once

#include "harness/measure/fixture.h"

/* Below this, a trial would need too many probes. */
constexpr double MIN_TRIAL_FPR = 1e-5;

/* The bits per key at which the fixture's filter has its config's FPR, to about 4%, or the least
 * that gives a lower one. 0 if no size does. It is deterministic. The trials use other seeds than
 * the fixture, so that a later measurement of the fixture is unbiased. */
double find_bits_per_key(const fixture *target);

/* Plans the fixture, which has no filter yet, for that size in place of its FPR. */
[[nodiscard]] bl_status fixture_resize(fixture *self, double bits_per_key);
