#include "harness/catalog/baselines/baselines.h"
#include "harness/util/random.h"
#include "tests/support/unit.h"

#include <glib.h>

static bl_config make_config(uint64_t capacity) {
    return (bl_config){.variant = "exact", .custom = &exact_variant, .capacity = capacity};
}

static bl_filter *create_set(uint64_t capacity) {
    bl_config config = make_config(capacity);
    bl_filter *set = nullptr;
    assert_int_equal(bl_create(&config, &set), BL_OK);
    return set;
}

constexpr size_t KEY_COUNT = 3000;

/* Key i is the first bytes of words[i]: lengths 0 to 24, many of them the 8 of an integer. */
static uint64_t words[KEY_COUNT][3];
static bl_key keys[KEY_COUNT];

static void generate_keys(void) {
    for (size_t i = 0; i < KEY_COUNT; i++) {
        words[i][0] = i - 1;
        keys[i] = (bl_key){words[i], i % 2 ? 8 : 2 + (i % 23)};
    }
    keys[0] = (bl_key){nullptr, 0};
}

static void expect_members(const bl_filter *set, const bool *members) {
    uint8_t found[KEY_COUNT];
    bl_contains_many(set, keys, KEY_COUNT, found);
    for (size_t i = 0; i < KEY_COUNT; i++) {
        assert_int_equal(found[i], members[i]);
        assert_int_equal(bl_contains(set, keys[i].data, keys[i].length), members[i]);
        if (keys[i].length == 8) {
            bl_contains_many_u64(set, words[i], 1, found);
            assert_int_equal(found[0], members[i]);
            assert_int_equal(bl_contains_u64(set, words[i][0]), members[i]);
        }
    }
}

static void agrees_with_an_array_of_flags(void **) {
    generate_keys();
    bool members[KEY_COUNT] = {};
    bl_filter *set = create_set(1);
    for (uint64_t step = 0; step < 100'000; step++) {
        size_t i = scale_random_word(get_random_word(1, step), KEY_COUNT);
        bool adding = get_random_word(2, step) % 2;
        size_t done = 0;
        if (adding) {
            size_t count = MIN(step % 3, KEY_COUNT - i);
            assert_int_equal(bl_add_many(set, &keys[i], count, &done), BL_OK);
            assert_int_equal(done, count);
            memset(&members[i], true, count);
        } else {
            assert_int_equal(bl_remove_many(set, &keys[i], 1, &done),
                             members[i] ? BL_OK : BL_ABSENT);
            assert_int_equal(done, members[i]);
            members[i] = false;
        }
        if (step % 5000 == 0) {
            expect_members(set, members);
        }
    }
    /* Keys that come and go leave nothing behind for long. */
    assert_in_range(bl_bytes(set), 1, 40 * KEY_COUNT);
    assert_int_equal(bl_clear(set), BL_OK);
    expect_members(set, (bool[KEY_COUNT]){});
    bl_free(set);
}

/* A slot that points to text holds a small number, which is also a valid integer key. */
static void text_never_matches_an_integer(void **) {
    for (int letter = 0; letter < 2000; letter++) {
        bl_filter *set = create_set(1);
        assert_int_equal(bl_add(set, &letter, 3), BL_OK);
        assert_false(bl_contains_u64(set, 3));
        assert_int_equal(bl_clear(set), BL_OK);
        assert_int_equal(bl_add_u64(set, 3), BL_OK);
        assert_false(bl_contains(set, &letter, 3));
        bl_free(set);
    }
}

static void holds_its_capacity_in_the_planned_bytes(void **) {
    constexpr uint64_t capacity = 100'000;
    bl_config config = make_config(capacity);
    bl_info plan;
    assert_int_equal(bl_plan(&config, &plan), BL_OK);
    assert_in_range(plan.bytes, 8 * capacity, 12 * capacity);
    assert_near(plan.model_fpr, 0, 0);
    bl_filter *set = create_set(capacity);
    for (uint64_t key = 0; key < capacity; key++) {
        assert_int_equal(bl_add_u64(set, key * 1000), BL_OK);
    }
    assert_int_equal(bl_bytes(set), plan.bytes);
    bl_free(set);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(agrees_with_an_array_of_flags),
        cmocka_unit_test(text_never_matches_an_integer),
        cmocka_unit_test(holds_its_capacity_in_the_planned_bytes),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
