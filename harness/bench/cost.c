/* Estimates the time and memory of a sweep, and lists them for --dry-run. */
#include "harness/bench/sweep.h"
#include "harness/measure/filter_set.h"
#include "harness/util/fatal.h"
#include "harness/util/format.h"
#include "harness/util/json.h"
#include "harness/util/table.h"

#include <math.h>

static double get_string_bytes(const fixture *filter) {
    return key_kinds[filter->source.kind].type == BL_KEY_BYTES ? 80 : 0;
}

static double estimate_table_bytes(const fixture *filter) {
    double keys = (double)filter->members.count;
    /* A plug-in without a model has no planned size. */
    double planned = filter->info.bytes ? (double)filter->info.bytes : 4 * keys;
    bool stores_keys = filter->info.model_fpr == 0;
    return planned + (stores_keys ? get_string_bytes(filter) * keys : 0);
}

double estimate_filter_bytes(const fixture *filter) {
    double scratch_per_key = filter->info.can_add ? 0 : 32 + get_string_bytes(filter);
    return estimate_table_bytes(filter) + (scratch_per_key * (double)filter->members.count);
}

double estimate_group_bytes(const GArray *group) {
    double tables = 0;
    double transient = 0;
    FOR_EACH(const sweep_member, member, group) {
        double table = estimate_table_bytes(&member->fixture);
        const benchmark_case *first = member->cases->pdata[0];
        tables += table * (uses_filter_set(first->config.work.operation) ? FILTER_SET_SIZE : 1);
        /* The filter of a further seed exists beside the first. */
        bool pooled = choose_seed_count(member->fixture.members.count) > 1;
        transient = fmax(transient, estimate_filter_bytes(&member->fixture) - (pooled ? 0 : table));
    }
    return tables + transient;
}

/* To generate a key and process it, on a shared server of 2025. */
static double estimate_key_seconds(const fixture *filter, double lines, bool single) {
    double bytes = estimate_table_bytes(filter);
    double line_ns = 0.6 + (bytes > 1e6 ? 0.6 : 0) + (bytes > 8e6 ? 1 : 0) + (bytes > 32e6 ? 3 : 0);
    double generate_ns = get_string_bytes(filter) > 0 ? 15 : 2;
    return 1e-9 * (generate_ns + ((single ? 4 : 1) * line_ns * (lines > 0 ? lines : 4)));
}

static double estimate_fill_seconds(const fixture *filter, bool single) {
    double per_key = filter->info.can_add
                         ? estimate_key_seconds(filter, filter->info.lines_present, single)
                         : 40e-9;
    return per_key * (double)filter->members.count;
}

static double estimate_case_seconds(const sweep *plan, const fixture *filter,
                                    const case_config *config) {
    uint64_t keys = filter->members.count;
    double lookup = estimate_key_seconds(filter, filter->info.lines_absent, false);
    if (config->work.operation == OP_ACCURACY) {
        double seeds = (double)choose_seed_count(keys);
        uint64_t probes = MIN(choose_probe_count(plan->accuracy, filter->info.model_fpr),
                              get_absent_range(&filter->source, keys).count);
        double fills = (seeds > 1 ? 1 : 0) + ((double)MIN(keys, MAX_CHECKED_KEYS) / (double)keys);
        return (seeds * fills * estimate_fill_seconds(filter, false)) + ((double)probes * lookup);
    }
    double min_seconds = 3 * plan->timing.min_seconds;
    if (is_lookup(config->work.operation)) {
        double warm_up = fmin(estimate_table_bytes(filter), 32e6) / 10 * lookup;
        return (double)plan->timing.repetitions * (min_seconds + warm_up);
    }
    double fill = estimate_fill_seconds(filter, config->work.batch == SINGLE_CALLS);
    if (config->work.operation == OP_MULTI_LOOKUP) {
        return (FILTER_SET_SIZE * estimate_fill_seconds(filter, false)) +
               ((double)plan->timing.repetitions * min_seconds);
    }
    fill += times_each_call(config->work.operation) ? 60e-9 * (double)keys : 0;
    if (uses_chunked_fill(filter)) {
        return fill * (double)get_fill_weight(config->work) /
               (double)get_fill_weight((workload){.batch = FULL_BATCH});
    }
    fill += config->work.operation == OP_REMOVE ? estimate_fill_seconds(filter, false) : 0;
    return (double)count_fill_repetitions(plan->timing, config->keys) * fmax(min_seconds, fill);
}

double estimate_group_seconds(const sweep *plan, const GArray *group) {
    double seconds = 0;
    FOR_EACH(const sweep_member, member, group) {
        FOR_EACH_POINTER(const benchmark_case, item, member->cases) {
            seconds += estimate_case_seconds(plan, &member->fixture, &item->config);
        }
    }
    return seconds;
}

void sweep_require_memory(const sweep *plan) {
    double available = (double)get_available_memory();
    FOR_EACH_POINTER(const GArray, group, plan->groups) {
        const fixture *first = &g_array_index(group, sweep_member, 0).fixture;
        if (estimate_group_bytes(group) > available) {
            fatal("not enough memory: %s with %s keys needs about %s, and %s is free; give smaller "
                  "sizes with -n",
                  first->config.variant, format_count((double)first->members.count).text,
                  format_bytes(estimate_group_bytes(group)).text, format_bytes(available).text);
        }
    }
}

static void add_workload_cell(text_table *table, workload work) {
    g_autoptr(GString) text = g_string_new(operation_names[work.operation]);
    if (work.operation == OP_MIXED) {
        g_string_append_printf(text, ", %.3g%% adds, %.3g%% removes", 100 * work.add_fraction,
                               100 * work.remove_fraction);
    }
    if (draws_lookups(work.operation)) {
        g_string_append_printf(text, ", %.4g%% hits", 100 * work.hit_rate);
    }
    if (work.operation != OP_ACCURACY && work.batch != FULL_BATCH) {
        g_string_append_printf(text, work.batch ? ", batches of %s" : ", single calls",
                               format_integer(work.batch).text);
    }
    if (work.threads) {
        g_string_append_printf(text, ", threads: %s", format_integer(work.threads).text);
    }
    text_table_add_text(table, text->str);
}

static void list_member_cases(const sweep *plan, const sweep_member *member, text_table *table,
                              json_t *rows) {
    double bytes = estimate_filter_bytes(&member->fixture);
    FOR_EACH_POINTER(const benchmark_case, item, member->cases) {
        const case_config *config = &item->config;
        double seconds = estimate_case_seconds(plan, &member->fixture, config);
        text_table_add_text(table, experiment_names[config->experiment]);
        text_table_add_text(table, config->spec);
        text_table_add_text(table, config->isa);
        text_table_add_cell(table, "%s %s", format_count((double)config->keys).text,
                            key_kinds[config->key_kind].name);
        text_table_add_text(table, config->target_bits > 0
                                       ? format_text("%.3g bits", config->target_bits).text
                                       : format_rate(config->target_fpr).text);
        add_workload_cell(table, config->work);
        text_table_add_text(table, format_duration(seconds).text);
        text_table_add_text(table, format_bytes(bytes).text);
        json_t *row = case_config_to_json(config);
        json_set_number(row, "seconds", seconds);
        json_set_count(row, "bytes", (uint64_t)bytes);
        json_array_append_new(rows, row);
    }
}

void sweep_print(const sweep *plan, size_t first_group, bool json) {
    g_autoptr(text_table) table =
        text_table_new("experiment|filter|tier|>keys|>target|measures|>time|>memory");
    json_auto_t *rows = json_array();
    double seconds = 0;
    double peak_bytes = 0;
    for (size_t i = first_group; i < plan->groups->len; i++) {
        const GArray *group = plan->groups->pdata[i];
        FOR_EACH(const sweep_member, member, group) {
            list_member_cases(plan, member, table, rows);
        }
        seconds += estimate_group_seconds(plan, group);
        peak_bytes = fmax(peak_bytes, estimate_group_bytes(group));
    }
    if (json) {
        print_json(json_pack("{sO sf sI}", "cells", rows, "seconds", seconds, "peak_bytes",
                             (json_int_t)peak_bytes));
        return;
    }
    text_table_print(table, stdout);
    printf("\n%s cases: roughly %s, and %s of memory at the peak (%s is free).\n",
           format_integer(json_array_size(rows)).text, format_duration(seconds).text,
           format_bytes(peak_bytes).text, format_bytes((double)get_available_memory()).text);
}
