#include "harness/explain/trace.h"

#include "harness/util/format.h"
#include "harness/util/json.h"

/* Escaping, unlike U+FFFD, keeps keys that are not UTF-8 apart. */
static char *format_json_key(const traced_key *key) {
    return g_utf8_validate(key->text, -1, nullptr) ? g_strdup(key->text)
                                                   : format_printable(key->text);
}

static json_t *positions_to_json(const traced_key *key) {
    json_t *positions = json_array();
    for (size_t i = 0; i < key->count; i++) {
        json_array_append_new(positions, json_integer((json_int_t)key->positions[i]));
    }
    return positions;
}

static json_t *query_to_json(const trace *self, const traced_key *key) {
    static const char *const names[] = {[ANSWER_ABSENT] = "absent",
                                        [ANSWER_PRESENT] = "present",
                                        [ANSWER_FALSE_POSITIVE] = "false-positive"};
    answer result = trace_get_answer(self, key);
    json_t *zero = result == ANSWER_ABSENT && self->layout != LAYOUT_BUCKETS
                       ? json_integer((json_int_t)trace_find_first_zero(self, key))
                       : json_null();
    g_autofree char *name = format_json_key(key);
    return json_pack("{ss so ss so}", "key", name, "positions", positions_to_json(key), "answer",
                     names[result], "zero", zero);
}

static json_t *search_result_to_json(search_result search) {
    if (!search.first) {
        return json_null();
    }
    g_autofree char *name = format_json_key(search.first);
    return json_pack("{ss so sI sI}", "key", name, "positions", positions_to_json(search.first),
                     "absent", (json_int_t)search.absent_count, "passed",
                     (json_int_t)search.positive_count);
}

static json_t *cells_to_json(const trace *self) {
    json_t *cells = json_array();
    for (uint64_t i = 0; i < self->cell_count; i++) {
        json_array_append_new(cells, json_integer((json_int_t)trace_get_cell(self, i)));
    }
    return cells;
}

static json_t *placements_to_json(const trace *self) {
    json_t *placements = json_array();
    for (size_t i = 0; i < self->added->len; i++) {
        const traced_key *key = self->added->pdata[i];
        g_autofree char *name = format_json_key(key);
        const char *location = key->bucket == BUCKET_STASH ? "stash" : "refused";
        json_t *bucket = key->bucket >= 0 ? json_integer(key->bucket) : json_string(location);
        json_array_append_new(placements,
                              json_pack("{ss sI so}", "key", name, "fingerprint",
                                        (json_int_t)key->fingerprint, "bucket", bucket));
    }
    return placements;
}

void print_trace_json(const trace *self) {
    g_autofree char *bits = g_malloc0(self->bits + 1);
    for (uint64_t bit = 0; bit < self->bits; bit++) {
        bits[bit] = read_cell(self->filter, 1, bit) != 0 ? '1' : '0';
    }
    json_t *keys = json_object();
    for (size_t i = 0; i < self->added->len; i++) {
        g_autofree char *name = format_json_key(self->added->pdata[i]);
        json_object_set_new(keys, name, positions_to_json(self->added->pdata[i]));
    }
    json_t *queries = json_array();
    for (size_t i = 0; i < self->queries->len; i++) {
        if (self->queries->pdata[i] != self->search.first) {
            json_array_append_new(queries, query_to_json(self, self->queries->pdata[i]));
        }
    }
    print_json(json_pack("{ss ss so* so* so sf so so}", "variant", self->info.spec, "bits", bits,
                         "cells", self->cell_bits > 1 ? cells_to_json(self) : nullptr, "placements",
                         self->layout == LAYOUT_BUCKETS ? placements_to_json(self) : nullptr,
                         "keys", keys, "fpr", trace_get_health(self).fpr, "queries", queries,
                         "false_positive", search_result_to_json(self->search)));
}
