/* A run's summary in other programs' formats. */
#include "harness/bench/report/report.h"
#include "harness/results/csv.h"
#include "harness/util/json.h"

/* Null is an empty string. */
static const char *format_json_scalar(const json_t *value) {
    if (json_is_string(value)) {
        return json_string_value(value);
    }
    if (json_is_boolean(value)) {
        return json_is_true(value) ? "true" : "false";
    }
    return json_is_number(value)
               ? intern_printf(json_is_real(value) ? "%.6g" : "%.0f", json_number_value(value))
               : "";
}

/* A row for each case, with the fields that it has in the JSON report. */
static void print_csv(const run_view *view) {
    json_auto_t *rows = json_array();
    json_auto_t *columns = json_object();
    FOR_EACH_POINTER(const benchmark_case, item, view->cases) {
        json_t *row = case_to_json(item);
        json_set_text(row, "operation", operation_names[item->config.work.operation]);
        json_object_update_missing(columns, row);
        json_array_append_new(rows, row);
    }
    const char *name;
    json_t *unused;
    g_autoptr(GString) text = g_string_new(nullptr);
    json_object_foreach(columns, name, unused) {
        g_string_append_printf(text, "%s%s", text->len ? "," : "", name);
    }
    for (size_t i = 0; i < json_array_size(rows); i++) {
        char separator = '\n';
        json_object_foreach(columns, name, unused) {
            const json_t *value = json_object_get(json_array_get(rows, i), name);
            g_string_append_c(text, separator);
            separator = ',';
            if (json_is_string(value)) {
                csv_append_text(text, json_string_value(value));
            } else {
                g_string_append(text, format_json_scalar(value));
            }
        }
    }
    puts(text->str);
}

static void print_latex(const run_view *view) {
    html_page *page = page_get_latex();
    write_paragraph(page, "Tables of the bloomlab run %s. They need the package booktabs.",
                    view->results->name);
    write_failures(page, view->results);
    write_overview(page, view);
    write_experiment_tables(page, view);
    write_ratio_summary(page, view);
    g_autoptr(GPtrArray) overview = group_overview_cases(view);
    if (overview->len == 0) {
        write_all_cases(page, view);
    }
}

/* The label, then each field of the case's identity that is set. Fields in which two runs to be
 * compared may differ are left out, unless they differ within the run. */
static const char *format_benchmark_name(const benchmark_case *item, facet_set differing) {
    json_auto_t *identity = case_identity_to_json(item);
    json_object_del(identity, "label");
    json_object_del(identity, "variant");
    json_object_del(identity, "static");
    if (!(differing & FACET_ISA)) {
        json_object_del(identity, "tier");
    }
    if (!(differing & FACET_MACHINE)) {
        json_object_del(identity, "machine");
    }
    g_autoptr(GString) text = g_string_new(item->config.label);
    const char *name;
    json_t *value;
    json_object_foreach(identity, name, value) {
        const char *field = format_json_scalar(value);
        if (*field && (!g_str_equal(field, "0") || g_str_equal(name, "batch") ||
                       g_str_equal(name, "hit_rate"))) {
            g_string_append_printf(text, "/%s:%s", name, field);
        }
    }
    return g_intern_string(text->str);
}

/* An iteration is one key. Only one clock is recorded, so it fills both time fields. */
static json_t *create_benchmark(const char *run_name, const char *suffix, unsigned repetition_count,
                                uint64_t iterations, double ns) {
    return json_pack("{so so ss si si sI so so ss}", "name",
                     json_new_text(intern_printf("%s%s", run_name, suffix)), "run_name",
                     json_new_text(run_name), "run_type", *suffix ? "aggregate" : "iteration",
                     "repetitions", (int)repetition_count, "threads", 1, "iterations",
                     (json_int_t)iterations, "real_time", json_new_number(ns), "cpu_time",
                     json_new_number(ns), "time_unit", "ns");
}

static void print_gbench(const run_view *view) {
    g_autoptr(GPtrArray) timed = view_select_cases(view, EXPERIMENT_COUNT, case_is_timed);
    facet_set differing = find_differing_facets(timed);
    json_t *benchmarks = json_array();
    FOR_EACH_POINTER(const benchmark_case, item, timed) {
        const char *name = format_benchmark_name(item, differing);
        g_autoptr(GArray) valid = select_valid_samples(item->samples);
        for (unsigned i = 0; i < valid->len; i++) {
            const sample *repetition = &g_array_index(valid, sample, i);
            json_t *entry = create_benchmark(name, "", valid->len, repetition->operations,
                                             get_ns_per_key(repetition));
            json_set_count(entry, "repetition_index", i);
            json_array_append_new(benchmarks, entry);
        }
        if (valid->len > 0) {
            estimate time = estimate_time(valid);
            json_t *entry = create_benchmark(name, "_median", valid->len, valid->len, time.value);
            json_set_text(entry, "aggregate_name", "median");
            json_set_text(entry, "aggregate_unit", "time");
            json_set_estimate(entry, "ns_per_key", time);
            json_array_append_new(benchmarks, entry);
        }
    }
    const machine *host = &g_array_index(view->results->machines, machine, 0);
    json_t *context = machine_to_json(host);
    json_set_text(context, "date", json_get_text(view->results->manifest, "started"));
    json_set_text(context, "executable", "bloomlab");
    json_set_count(context, "num_cpus", host->cores);
    print_json(json_pack("{so so}", "context", context, "benchmarks", benchmarks));
}

void report_export(const run *results, export_format format) {
    static void (*const printers[])(const run_view *) = {
        [EXPORT_CSV] = print_csv, [EXPORT_LATEX] = print_latex, [EXPORT_GBENCH] = print_gbench};
    g_autoptr(run_view) view = view_new(results);
    printers[format](view);
    fflush(stdout);
    g_autoptr(GPtrArray) failures = list_failures(results);
    FOR_EACH_POINTER(const char, failure, failures) {
        g_autofree char *printable = format_printable(failure);
        fprintf(stderr, "%s\n", printable);
    }
}
