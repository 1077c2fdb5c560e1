#include "harness/advise/search.h"
#include "harness/advise/output.h"
#include "harness/util/numbers.h"
#include "harness/util/random.h"
#include "tests/support/unit.h"

static const scenario base_scenario = {SCENARIO_NO_LIMITS, .keys = 1000, .hit_rate = 0.1,
                                       .saved_ns = 1000, .lookups_per_add = 4};

static void cost_adds_up(void **) {
    scenario needs = base_scenario;
    needs.byte_ns = 80;
    candidate filter = {.keys = 1000, .bytes = 1200, .fpr = 0.01, .time = {3, 8}};
    assert_near(candidate_get_cost(&filter, &needs).total, 3 + 2 + 24 + 100 + 9, 1e-9);
    /* Of 100,000 lookups, 10,900 go on, and 900 of those are false. */
    assert_near(candidate_get_saved_fraction(&filter, &needs), 0.891, 1e-12);
    assert_near(candidate_get_false_fraction(&filter, &needs), 900.0 / 10'900, 1e-12);

    candidate none = make_no_filter_candidate(1000);
    assert_near(candidate_get_cost(&none, &needs).total, 1000, 1e-9);
}

static void smallest_within_tolerance_wins(void **) {
    const candidate filters[] = {
        {.keys = 1000, .bytes = 100, .time = {103}},
        {.keys = 1000, .bytes = 900, .time = {100}},
        {.keys = 1000, .bytes = 500, .time = {101.9}},
        {.keys = 1000, .bytes = 50, .time = {150}},
    };
    g_autoptr(GArray) list =
        g_array_append_vals(NEW_ARRAY(candidate), filters, G_N_ELEMENTS(filters));
    assert_int_equal(candidates_find_best(list, &base_scenario, 0)->bytes, 900);
    assert_int_equal(candidates_find_best(list, &base_scenario, COST_TOLERANCE)->bytes, 500);
    candidates_sort(list, &base_scenario, COST_TOLERANCE);
    const double order[] = {500, 900, 100, 50};
    for (guint i = 0; i < list->len; i++) {
        assert_int_equal(CANDIDATE(list, i)->bytes, order[i]);
    }
}

static void specs_keep_given_parameters(void **) {
    g_autoptr(GPtrArray) layouts = list_layouts("fuse:fp_bits=8");
    assert_int_equal(layouts->len, 2);
    assert_string_equal(layouts->pdata[1], "fuse:fp_bits=8,arity=4");
    g_autoptr(GPtrArray) pinned = list_tunings(layouts->pdata[1], false);
    assert_int_equal(pinned->len, 1);
    g_autoptr(GPtrArray) open = list_tunings("cuckoo:bucket=2", true);
    g_autoptr(GPtrArray) spaced = list_tunings("cuckoo: fp_bits = 8", true);
    assert_int_equal(spaced->len, 1);
    assert_int_equal(open->len, 4);
    assert_string_equal(open->pdata[0], "cuckoo:bucket=2,fp_bits=4");
}

/* The recipe has an FPR of three digits. It must never give a table beyond either limit. */
static void rounded_target_respects_limits(void **) {
    static const char *const specs[] = {"classic:k=5", "blocked:k=6,block_bits=64",
                                        "simd:k=8,word_bits=32", "cuckoo:fp_bits=12,bucket=4",
                                        "fuse:fp_bits=9,arity=4"};
    unsigned checked = 0;
    for (uint64_t i = 0; i < 100; i++) {
        scenario needs = base_scenario;
        needs.is_static = true;
        needs.keys = 1 + (get_random_word(1, i) >> (24 + i % 40));
        needs.memory = needs.keys * (1 + i % 3) + get_random_word(2, i) % 1000;
        needs.max_fpr = i % 2 ? 1 : 0.012345;
        g_autoptr(GArray) list = NEW_ARRAY(candidate);
        add_modelled_candidates(list, specs[i % G_N_ELEMENTS(specs)], &needs, 1.5);
        FOR_EACH(candidate, item, list) {
            if (candidate_find_violation(item, &needs) == CONSTRAINT_NONE) {
                double bytes = item->bytes;
                assert_true(candidate_round_target(item, &needs));
                assert_int_equal(candidate_find_violation(item, &needs), CONSTRAINT_NONE);
                assert_true(item->bytes <= bytes);
                checked++;
            }
        }
    }
    assert_true(checked > 200);
}

static void suggested_limits_are_enough(void **) {
    for (uint64_t i = 0; i < 2000; i++) {
        double bytes = (double)(1 + (get_random_word(3, i) >> (16 + i % 48)));
        double typed = (double)parse_bytes("--memory", format_byte_limit(bytes).text);
        assert_true(typed >= bytes && typed <= bytes * 1.011);
        double fpr = 0.9 / bytes;
        typed = parse_fpr("--max-fpr", format_fpr_limit(fpr).text);
        assert_true(typed >= fpr && typed <= fpr * 1.011);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cost_adds_up),
        cmocka_unit_test(smallest_within_tolerance_wins),
        cmocka_unit_test(specs_keep_given_parameters),
        cmocka_unit_test(rounded_target_respects_limits),
        cmocka_unit_test(suggested_limits_are_enough),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
