/* The advice as JSON. */
#include "harness/util/json.h"

#include "harness/advise/output.h"
#include "harness/results/machine.h"

#include <math.h>

static json_t *scenario_to_json(const scenario *needs) {
    json_t *json = json_object();
    json_set_count(json, "keys", needs->keys);
    json_set_count(json, "filters", needs->filters);
    json_set_number(json, "hit_rate", needs->hit_rate);
    json_set_number(json, "lookup_cost_ns", needs->saved_ns);
    json_set_number(json, "byte_cost_ns", needs->byte_ns);
    json_set_number(json, "lookups_per_add", needs->lookups_per_add);
    json_object_set_new(json, "memory",
                        needs->memory == NO_MEMORY_LIMIT ? json_null()
                                                         : json_integer((json_int_t)needs->memory));
    json_set_number(json, "max_fpr", needs->max_fpr);
    json_set_count(json, "batch", needs->batch);
    json_set_text(json, "key_type",
                  needs->key_kind == KEYS_FILE ? "file" : get_key_type(needs->key_kind)->name);
    json_set_flag(json, "static", needs->is_static);
    json_set_flag(json, "grows", needs->grows);
    json_set_flag(json, "removes", needs->removes);
    json_set_flag(json, "forgets", needs->forgets);
    return json;
}

static json_t *candidate_to_json(const advice *self, const candidate *row) {
    cost parts = candidate_get_cost(row, &self->needs);
    json_t *json = json_pack("{ss}", "variant", row->spec);
    json_set_number(json, "cost_ns", parts.total);
    json_set_count(json, "bytes", (uint64_t)row->bytes);
    json_set_number(json, "model_fpr", !row->modelled && row->fpr > 0 ? NAN : row->fpr);
    json_set_number(json, "fpr", row->fpr);
    json_set_number(json, "bits_per_key", candidate_get_bits_per_key(row));
    json_set_number(json, "target_fpr", row->entry && row->fpr > 0 ? row->target : NAN);
    json_set_number(json, "filter_ns", parts.filter);
    json_set_number(json, "build_ns", parts.build);
    json_set_number(json, "sending_ns", parts.sending);
    json_set_number(json, "passed_on_ns", parts.hits + parts.false_positives);
    json_set_number(json, "noise_ns", parts.noise);
    json_set_number(json, "lookups_saved", candidate_get_saved_fraction(row, &self->needs));
    json_set_number(json, "false_share", candidate_get_false_fraction(row, &self->needs));
    json_set_flag(json, "tie", row != CANDIDATE(self->ranking, 0) && advice_is_tie(self, row));
    json_set_count(json, "timed_keys", row->timed_keys);
    json_set_flag(json, "extrapolated", row->timed_keys < row->keys);
    return json;
}

json_t *advice_to_json(const advice *self, const advice_preset *preset) {
    json_t *json = json_pack("{ss s[] s[] so}", "answer", describe_answer(self), "ranking",
                             "ruled_out", "workload", scenario_to_json(&self->needs));
    FOR_EACH(const candidate, item, self->ranking) {
        json_array_append_new(json_object_get(json, "ranking"), candidate_to_json(self, item));
    }
    FOR_EACH(const exclusion, item, self->exclusions) {
        json_array_append_new(json_object_get(json, "ruled_out"),
                              json_pack("{ss ss sb}", "variant", item->name, "reason",
                                        describe_exclusion(self, item), "failed", item->failed));
    }
    machine host = machine_detect();
    json_set_text(json, "cpu", host.cpu);
    json_set_text(json, "tier", host.isa);
    json_set_flag(json, "disturbed", self->disturbed);
    if (self->ranking->len == 0) {
        g_autoptr(GPtrArray) remedies = list_remedies(self);
        g_ptr_array_add(remedies, nullptr);
        json_object_set_new(json, "remedies", json_new_text_array((char **)remedies->pdata));
    } else {
        json_set_text(json, "reason", describe_reason(self));
    }
    const candidate *filter = get_recipe_candidate(self);
    if (filter) {
        json_set_text(json, "c_config", format_c_config(filter));
        json_set_text(json, "command", format_build_command(filter, &self->needs));
    }
    if (preset) {
        json_object_set_new(json, "preset",
                            json_pack("{ss ss ss ss}", "name", preset->name, "situation",
                                      preset->situation, "false_positive", preset->false_positive,
                                      "authority", preset->authority));
    }
    return json;
}
