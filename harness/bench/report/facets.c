/* Compares, groups and describes cases by their facets. */
#include "harness/bench/report/view.h"

const char *get_family_label(const benchmark_case *item) {
    return case_is_baseline(item) ? item->config.paired_with : item->config.label;
}

double get_facet_value(const benchmark_case *item, facet_set facet) {
    const case_config *config = &item->config;
    switch (facet) {
    case FACET_MACHINE:
        return case_is_timed(item) ? (double)item->machine : NAN;
    case FACET_KEY_KIND:
        return config->key_kind;
    case FACET_CAPACITY:
        return (double)config->capacity;
    case FACET_TARGET:
        return config->target_bits - config->target_fpr;
    case FACET_LOAD:
        return (double)config->keys / (double)config->capacity;
    case FACET_K:
        return config->experiment == EXPERIMENT_K ? (double)config->k : NAN;
    case FACET_THREADS:
        return (double)config->work.threads;
    case FACET_BATCH:
        return (double)config->work.batch;
    case FACET_OPERATION:
        return case_is_construction(item) ? OP_COUNT : config->work.operation;
    case FACET_ZIPF:
        return config->zipf;
    case FACET_RANGE:
        return config->range_value;
    case FACET_MIX:
        /* By removes, then by adds. */
        return (1e6 * config->work.remove_fraction) + config->work.add_fraction;
    default:
        return config->work.hit_rate;
    }
}

/* NaN, for a facet that does not apply, equals every value. Batches come before single calls. */
static int compare_facet(const benchmark_case *a, const benchmark_case *b, facet_set facet) {
    if (facet == FACET_ISA) {
        return strcmp(a->config.isa, b->config.isa);
    }
    if (facet == FACET_FAMILY) {
        return get_family_label(a) == get_family_label(b)
                   ? 0
                   : compare_variant_labels(get_family_label(a), get_family_label(b));
    }
    int order = COMPARE(get_facet_value(a, facet), get_facet_value(b, facet));
    return facet == FACET_BATCH ? -order : order;
}

static int compare_facets(const void *a, const void *b, void *facets) {
    int order = 0;
    for (unsigned facet = 1; facet < FACETS_ALL && order == 0; facet <<= 1U) {
        if (*(const facet_set *)facets & facet) {
            order = compare_facet(*(const benchmark_case *const *)a,
                                  *(const benchmark_case *const *)b, facet);
        }
    }
    return order;
}

bool have_same_facets(const benchmark_case *a, const benchmark_case *b, facet_set facets) {
    return compare_facets(&a, &b, &facets) == 0;
}

facet_set find_differing_facets(const GPtrArray *cases) {
    facet_set differing = 0;
    for (unsigned facet = 1; facet < FACETS_ALL; facet <<= 1U) {
        for (unsigned i = 1; i < cases->len && !(differing & facet); i++) {
            differing |= compare_facet(cases->pdata[0], cases->pdata[i], facet) ? facet : 0;
        }
    }
    /* Beside an add, a lookup is not described without its hit rate. */
    return differing & FACET_OPERATION ? differing | FACET_HIT_RATE : differing;
}

GPtrArray *group_cases(const GPtrArray *cases, facet_set facets) {
    g_autoptr(GPtrArray) sorted = g_ptr_array_new();
    g_ptr_array_extend(sorted, (GPtrArray *)cases, nullptr, nullptr);
    g_ptr_array_sort_with_data(sorted, compare_facets, &facets);
    GPtrArray *groups = NEW_OWNING_ARRAY(g_ptr_array_unref);
    for (unsigned i = 0; i < sorted->len; i++) {
        if (i == 0 || !have_same_facets(sorted->pdata[i - 1], sorted->pdata[i], facets)) {
            g_ptr_array_add(groups, g_ptr_array_new());
        }
        g_ptr_array_add(groups->pdata[groups->len - 1], sorted->pdata[i]);
    }
    return groups;
}

GPtrArray *group_overview_cases(const run_view *view) {
    g_autoptr(GPtrArray) timed = view_select_cases(view, EXPERIMENT_OVERVIEW, case_is_timed);
    g_autoptr(GPtrArray) all = view_select_cases(view, EXPERIMENT_OVERVIEW, nullptr);
    return group_cases(timed->len ? timed : all, FACETS_CONDITIONS);
}

/* "30k" where that is exact; otherwise every digit, so that two sizes never read alike. */
static formatted format_exact_count(uint64_t count) {
    uint64_t digits = count;
    while (digits >= 1000 && digits % 10 == 0) {
        digits /= 10;
    }
    return digits < 1000 ? format_count((double)count) : format_integer(count);
}

static const char *describe_mix(workload work) {
    double add = 100 * work.add_fraction;
    double remove = 100 * work.remove_fraction;
    return intern_printf("add:lookup:remove %.3g:%.3g:%.3g", add,
                         round(1e6 * fabs(100 - add - remove)) / 1e6, remove);
}

static const char *describe_workload_facet(workload work, facet_set facet) {
    if (work.operation == OP_MIXED && (facet == FACET_OPERATION || facet == FACET_MIX)) {
        return facet == FACET_MIX ? describe_mix(work) : nullptr;
    }
    if (facet == FACET_OPERATION) {
        g_autofree char *name = g_strdup(operation_names[work.operation]);
        return g_intern_string(g_strdelimit(name, "-", ' '));
    }
    if (facet == FACET_HIT_RATE && draws_lookups(work.operation)) {
        return intern_printf("%.3g%% hits", 100 * work.hit_rate);
    }
    if (facet == FACET_BATCH) {
        return work.batch == SINGLE_CALLS
                   ? "single calls"
                   : intern_printf("batches of %s", format_integer(work.batch).text);
    }
    return facet == FACET_THREADS && work.threads
               ? intern_printf("%u thread%s", (unsigned)work.threads, work.threads > 1 ? "s" : "")
               : nullptr;
}

/* Null where the facet does not apply to the case. */
static const char *describe_facet(const run_view *view, const benchmark_case *item,
                                  facet_set facet) {
    const case_config *config = &item->config;
    const char *cpu = view_get_machine(view, item)->cpu;
    switch (facet) {
    case FACET_MACHINE:
        cpu = view->results->machines->len > 1
                  ? intern_printf("machine %u (%s)", item->machine + 1, cpu)
                  : cpu;
        return case_is_timed(item) ? cpu : nullptr;
    case FACET_ISA:
        return config->isa;
    case FACET_KEY_KIND:
        return key_kinds[config->key_kind].title;
    case FACET_CAPACITY:
        return intern_printf(
            "%s%s key%s",
            config->experiment == EXPERIMENT_OVERFILL || config->experiment == EXPERIMENT_LOAD
                ? "sized for "
                : "",
            format_exact_count(config->capacity).text, config->capacity == 1 ? "" : "s");
    case FACET_TARGET:
        return config->target_bits > 0
                   ? intern_printf("%g bits per key", config->target_bits)
                   : intern_printf("%s target", format_rate(config->target_fpr).text);
    case FACET_LOAD:
        return config->keys == config->capacity
                   ? nullptr
                   : intern_printf("%.3g× full", get_facet_value(item, facet));
    case FACET_K:
        return config->experiment == EXPERIMENT_K ? intern_printf("k = %u", (unsigned)config->k)
                                                  : nullptr;
    case FACET_ZIPF:
        return config->zipf > 0 ? intern_printf("Zipf %g", config->zipf) : nullptr;
    case FACET_RANGE:
        return config->experiment == EXPERIMENT_RANGE
                   ? intern_printf("value %g", config->range_value)
                   : nullptr;
    case FACET_FAMILY:
        return get_family_label(item);
    default:
        if (facet == FACET_OPERATION && case_is_construction(item)) {
            return "construction";
        }
        return case_is_timed(item) ? describe_workload_facet(config->work, facet) : nullptr;
    }
}

const char *describe_facets(const run_view *view, const benchmark_case *item, facet_set facets) {
    static const facet_set text_order[] = {
        FACET_FAMILY, FACET_RANGE, FACET_OPERATION, FACET_MIX,      FACET_HIT_RATE,
        FACET_ZIPF,   FACET_BATCH, FACET_THREADS,   FACET_CAPACITY, FACET_KEY_KIND,
        FACET_TARGET, FACET_LOAD,  FACET_K,         FACET_ISA,      FACET_MACHINE};
    g_autoptr(GString) text = g_string_new(nullptr);
    for (size_t i = 0; i < G_N_ELEMENTS(text_order); i++) {
        const char *part =
            facets & text_order[i] ? describe_facet(view, item, text_order[i]) : nullptr;
        if (part) {
            append_list_item(text, part);
        }
    }
    return g_intern_string(text->str);
}
