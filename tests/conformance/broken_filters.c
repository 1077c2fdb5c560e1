#include "harness/conformance/conformance.h"
#include "tests/conformance/flawed.h"
#include "tests/support/unit.h"

#include <string.h>

static void store_report(const layout_report *report, void *out) {
    *(layout_report *)out = *report;
}

static void expect_failure(flaw injected, const char *rule, const char *expected_text) {
    current_flaw = injected;
    layout_report report = {};
    bl_config config = {.variant = "flawed", .custom = &flawed_variant};
    conformance_options options = {
        .check_fpr = check_fpr, .on_report = store_report, .context = &report};
    bool passed = conformance_run(config, &flawed_variant, options);
    assert_string_equal(report.broken_rule ? report.broken_rule : "", rule);
    assert_int_equal(passed, *rule == '\0');
    assert_non_null(strstr(report.failure, expected_text));
}

static void passes_the_sound_filter(void **) {
    expect_failure(FLAW_NONE, "", "");
}

static void catches_false_negatives(void **) {
    expect_failure(FLAW_LOSES_EMPTY_KEY, "no false negatives", "of 0 bytes");
    expect_failure(FLAW_LOSES_A_RARE_KEY, "false-positive rate", "false negatives");
}

static void catches_batches_that_differ(void **) {
    expect_failure(FLAW_BATCH_LOOKUP_TAIL, "batch lookups equal single", "unlike");
    expect_failure(FLAW_BATCH_LOOKUP_OVERRUN, "batch lookups equal single", "wrote outside");
    expect_failure(FLAW_BATCH_ADD_TAIL, "batch adds equal single", "missed");
}

static void catches_calls_that_do_nothing(void **) {
    expect_failure(FLAW_REMOVE_DOES_NOTHING, "remove", "remain");
    expect_failure(FLAW_CLEAR_DOES_NOTHING, "clear", "differ");
}

static void catches_wrong_sizes(void **) {
    expect_failure(FLAW_NO_SINGLE_KEY, "tiny sets", "failed");
    expect_failure(FLAW_TWICE_THE_BYTES, "size", "the plan has");
}

static void catches_isas_that_differ(void **) {
    if (!bl_isa_available(BL_ISA_AVX2) && !bl_isa_available(BL_ISA_NEON)) {
        skip();
    }
    expect_failure(FLAW_SEED_BY_ISA, "same on every tier", "scalar");
}

static void catches_rates_off_the_model(void **) {
    expect_failure(FLAW_FPR_A_FIFTH_HIGH, "false-positive rate", "random integers");
    expect_failure(FLAW_FPR_A_FIFTH_LOW, "false-positive rate", "random integers");
    expect_failure(FLAW_WEAK_ON_URLS, "false-positive rate", "URLs");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(passes_the_sound_filter),
        cmocka_unit_test(catches_false_negatives),
        cmocka_unit_test(catches_batches_that_differ),
        cmocka_unit_test(catches_calls_that_do_nothing),
        cmocka_unit_test(catches_wrong_sizes),
        cmocka_unit_test(catches_isas_that_differ),
        cmocka_unit_test(catches_rates_off_the_model),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
