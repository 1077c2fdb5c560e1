/* golden/ is a run of schema 1. It is never regenerated: every later release must read it whole.
 * The expected figures were worked out from its rows by other means. */
#include "harness/results/metrics.h"

#include "harness/results/run.h"
#include "tests/support/unit.h"

static run *read_golden(void) {
    return run_read((const char *[]){SOURCE_DIR "/tests/bench/golden"}, 1);
}

static void run_is_complete(void **) {
    g_autoptr(run) golden = read_golden();
    assert_true(golden->complete);
    assert_int_equal(golden->cases->len, 24);
    assert_int_equal(golden->curves->len, 98);
    assert_int_equal(golden->failed_labels->len, 0);
    const machine *host = &g_array_index(golden->machines, machine, 0);
    assert_string_equal(host->cpu, "AMD EPYC (family 26, model 2)");
    assert_string_equal(host->compiler, "GCC 16.2.0");
    assert_int_equal(host->l3_bytes, 32 << 20);
}

static void fprs_keep_their_values(void **) {
    g_autoptr(run) golden = read_golden();
    const benchmark_case *accuracy = golden->cases->pdata[0];
    assert_string_equal(accuracy->config.spec, "counting:k=7");
    assert_near(accuracy->config.target_fpr, 0.01, 0);
    assert_near(case_get_metric(accuracy, METRIC_FPR).value, 5078 / 500'000.0, 1e-12);
    assert_near(case_get_metric(accuracy, METRIC_MODEL_FPR).value, 0.00999999, 1e-9);
    assert_near(case_get_metric(accuracy, METRIC_TEXTBOOK_FPR).value, 0.009999954, 1e-9);
    assert_near(case_get_metric(accuracy, METRIC_BITS_PER_KEY).value, 8 * 1'199'121 / 250'000.0,
                1e-9);
    assert_near(case_get_metric(accuracy, METRIC_RESIDENT_BYTES).value, 1'200'128, 0);
    assert_int_equal(sum_samples(accuracy->samples).checked, 1'000'000);
    assert_int_equal(case_compare_fpr(accuracy, 0.01), 0);
    assert_int_equal(case_compare_fpr(accuracy, 0.008), 1);
    assert_near(case_get_metric(golden->cases->pdata[8], METRIC_LOAD).value, 0.25, 0);
}

static void times_keep_their_values(void **) {
    g_autoptr(run) golden = read_golden();
    const benchmark_case *lookups = golden->cases->pdata[2];
    assert_int_equal(lookups->config.work.operation, OP_LOOKUP);
    assert_int_equal(lookups->config.work.batch, 4096);
    assert_near(lookups->config.work.hit_rate, 0.5, 0);
    assert_near(case_get_metric(lookups, METRIC_NS_PER_KEY).value, 7.064493, 1e-6);
    assert_near(case_get_metric(golden->cases->pdata[1], METRIC_NS_PER_KEY).value, 17.741012, 1e-6);
}

static void store_row(const csv_row *row, void *cases) {
    case_config config;
    sample counts;
    parse_csv_row(row, &config, &counts);
    benchmark_case *parsed = case_new(config);
    g_array_append_val(parsed->samples, counts);
    g_ptr_array_add(cases, parsed);
}

static void row_round_trips_any_label(void **) {
    benchmark_case *written = case_new((case_config){
        .label = "a,\"b\"\n;c", .paired_with = "fuse:fp_bits=8,arity=4", .capacity = 1, .keys = 1});
    sample counts = {.seed = UINT64_MAX, .model_fpr = NAN};
    g_array_append_val(written->samples, counts);
    g_autoptr(GPtrArray) cases = NEW_OWNING_ARRAY(case_free);
    g_ptr_array_add(cases, written);
    g_autoptr(GString) text = g_string_new(nullptr);
    append_csv_header(text);
    append_csv_rows(text, cases);
    csv_read_text("rows", text->str, text->len, store_row, cases);
    assert_int_equal(cases->len, 2);
    const benchmark_case *parsed = cases->pdata[1];
    assert_true(case_config_equal(&parsed->config, &written->config));
    assert_int_equal(case_get_sample(parsed, 0)->seed, UINT64_MAX);
    assert_true(isnan(case_get_sample(parsed, 0)->model_fpr));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(run_is_complete),
        cmocka_unit_test(fprs_keep_their_values),
        cmocka_unit_test(times_keep_their_values),
        cmocka_unit_test(row_round_trips_any_label),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
