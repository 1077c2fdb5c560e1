#include "harness/catalog/catalog.h"
#include "harness/cli/options.h"
#include "harness/conformance/conformance.h"
#include "harness/util/fatal.h"
#include "harness/util/format.h"
#include "harness/util/json.h"
#include "harness/util/numbers.h"
#include "harness/util/progress.h"
#include "harness/util/table.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

extern const command check_command;

enum : int { OPTION_VARIANT = 256, OPTION_SEED };

typedef struct check_options {
    GPtrArray *specs;
    uint64_t seed;
} check_options;

static const struct argp_option option_list[] = {
    {"variant", OPTION_VARIANT, "SPEC", 0, "Check only this filter; may be repeated"},
    {"seed", OPTION_SEED, "S", 0, "Use other keys and hash seeds (default 0)"},
    {},
};

static error_t parse_option(int key, char *argument, struct argp_state *state) {
    check_options *options = state->input;
    switch (key) {
    case OPTION_VARIANT:
        g_ptr_array_add(options->specs, argument);
        return 0;
    case OPTION_SEED:
        options->seed = parse_count("--seed", argument, 0, UINT64_MAX);
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp argp = {
    .options = option_list,
    .parser = parse_option,
    .doc =
        "Run the conformance suite on every layout and tier: no false negatives, a "
        "false-positive rate on the model, batches equal to single calls, and the same bytes "
        "everywhere.\vPeers are checked only when named. The exit status is 1 if a rule is broken.",
};

static void store_report(const layout_report *report, void *reports) {
    g_array_append_vals(reports, report, 1);
    progress_show("checked %s", report->layout.text);
}

static double get_measured_fpr(const layout_report *report) {
    return (double)report->false_positives / (double)report->probes;
}

static void print_reports(const GArray *reports, GStrv isas) {
    g_autoptr(text_table) table =
        text_table_new("layout|>settings|>false positives|>FPR|>expected|result");
    g_autoptr(GString) failures = g_string_new(nullptr);
    unsigned failed_count = 0;
    FOR_EACH(const layout_report, report, reports) {
        text_table_add_text(table, report->layout.text);
        text_table_add_cell(table, report->declined_count ? "%u (%u declined)" : "%u",
                            report->setting_count, report->declined_count);
        text_table_add_cell(table, "%s of %s", format_integer(report->false_positives).text,
                            format_count((double)report->probes).text);
        text_table_add_text(
            table, format_rate(report->false_positives ? get_measured_fpr(report) : NAN).text);
        text_table_add_text(table, format_rate(report->probes ? report->expected_fpr : NAN).text);
        text_table_add_text(table, report->broken_rule ? "FAILED" : "ok");
        if (report->broken_rule) {
            g_string_append_printf(failures, "Broken rule: %s.\n  %s\n", report->broken_rule,
                                   report->failure);
            failed_count++;
        }
    }
    text_table_print(table, stdout);
    g_autofree char *isa_list = g_strjoinv(", ", isas);
    printf("\n%s%u passed, %u failed, on %s\n", failures->str, reports->len - failed_count,
           failed_count, isa_list);
}

static void print_reports_json(const GArray *reports, GStrv isas) {
    json_t *layouts = json_array();
    FOR_EACH(const layout_report, report, reports) {
        json_t *row = json_object();
        json_set_text(row, "variant", report->layout.text);
        json_set_count(row, "settings", report->setting_count);
        json_set_count(row, "declined", report->declined_count);
        json_set_flag(row, "passed", !report->broken_rule);
        json_set_text(row, "broken_rule", report->broken_rule);
        json_set_text(row, "failure", report->broken_rule ? report->failure : nullptr);
        json_set_count(row, "probes", report->probes);
        json_set_count(row, "false_positives", report->false_positives);
        json_set_number(row, "measured_fpr", get_measured_fpr(report));
        json_set_number(row, "expected_fpr", report->probes ? report->expected_fpr : NAN);
        json_set_text(row, "digest", format_text("%016" PRIx64, report->digest).text);
        json_array_append_new(layouts, row);
    }
    print_json(json_pack("{so so}", "tiers", json_new_text_array(isas), "layouts", layouts));
}

static int run_check(int argc, char **argv) {
    g_autoptr(GPtrArray) specs = g_ptr_array_new();
    check_options options = {.specs = specs};
    common_options common = parse_options(&check_command, argc, argv, &options);
    catalog_complete_specs(specs, ORIGIN_BUILTIN | ORIGIN_EXACT | ORIGIN_PLUGIN);
    g_autoptr(GArray) reports = NEW_ARRAY(layout_report);
    conformance_options suite = {.only_isa = common.forced_isa,
                                 .seed = options.seed,
                                 .check_fpr = check_fpr,
                                 .on_report = store_report,
                                 .context = reports};
    bool passed = true;
    FOR_EACH_POINTER(const char, spec, specs) {
        guint report_count = reports->len;
        passed &= conformance_run(catalog_make_config(spec, (bl_config){}),
                                  catalog_find(spec)->variant, suite);
        if (reports->len == report_count) {
            fatal("every setting of %s was declined: %s", spec, bl_last_error());
        }
    }
    g_auto(GStrv) isas = list_available_isas(common.forced_isa);
    (common.json ? print_reports_json : print_reports)(reports, isas);
    return passed ? EXIT_SUCCESS : EXIT_CHECK_FAILED;
}

const command check_command = {
    .name = "check",
    .summary = "Test that the filters work correctly on this CPU",
    .group = GROUP_MEASURE,
    .argp = &argp,
    .takes_json = true,
    .takes_plugins = true,
    .run = run_check,
};
