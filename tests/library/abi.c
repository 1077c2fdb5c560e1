/* The sizes and offsets that programs and plug-ins were compiled with, on a 64-bit system. If one
 * of these has to change, so has BL_ABI_VERSION, which is the SONAME. */
#include "tests/support/unit.h"

#include <bloomlab/variant.h>

static void test_structs_keep_their_layout(void **) {
    assert_int_equal(BL_ABI_VERSION, 2);
    assert_int_equal(sizeof(bl_config), 72);
    assert_int_equal(sizeof(bl_info), 256);
    assert_int_equal(sizeof(bl_health_report), 40);
    assert_int_equal(sizeof(bl_choice), 24);
    assert_int_equal(sizeof(bl_param), 64);
    assert_int_equal(sizeof(bl_ops), 192);
    assert_int_equal(offsetof(bl_variant, ops), 384);
    assert_int_equal(sizeof(bl_variant), 664);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_structs_keep_their_layout)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
