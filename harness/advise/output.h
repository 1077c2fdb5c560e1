/* The advice as text, JSON and a map, and its verification. Strings are interned or constant. */
#pragma once

#include "harness/advise/advice.h"
#include "harness/util/format.h"

#include <jansson.h>

/* The answer and its reason, the ranking, the exclusions and what to paste. `preset` may be null.
 */
void advice_print(const advice *self, const advice_preset *preset);
json_t *advice_to_json(const advice *self, const advice_preset *preset);

/* The set sizes on the map reach at least this far. */
constexpr uint64_t MAP_KEYS = 1'000'000'000;
/* Writes winner-map.svg and .png into the directory, and returns the first path. */
const char *advice_save_map(const advice *self, const char *directory);

/* Runs the advised candidate and a grid of others end to end. The result's "holds" is whether the
 * advised one costs at most 10% more than the best. The ranking is not empty. */
json_t *advice_verify(const advice *self, bool prints_result);

/* What to use, or why there is no answer. */
const char *describe_answer(const advice *self);
/* Why the first of the ranking wins. */
const char *describe_reason(const advice *self);
/* When nothing fits: each change that is enough alone, as an option and what it then allows. */
GPtrArray *list_remedies(const advice *self);
const char *describe_exclusion(const advice *self, const exclusion *out);

/* The winner or, if that is the exact set, the best filter after it. Null for no filter. */
const candidate *get_recipe_candidate(const advice *self);
/* A declaration of `bl_config config`, and the call that makes `filter` from it. */
const char *format_c_config(const candidate *filter);
const char *format_c_call(const candidate *filter, const scenario *needs);
/* Null for a plug-in, which cannot be saved. */
const char *format_build_command(const candidate *filter, const scenario *needs);

/* Without spaces and commas, as an option's value. */
formatted format_as_argument(formatted value);
/* Rounded up, so that the value is within the limit that is parsed back. */
formatted format_byte_limit(double bytes);
formatted format_fpr_limit(double fpr);
