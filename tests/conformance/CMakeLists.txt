add_unit_test(broken_filters.c SOURCES flawed.c LIBRARIES bloomlab_harness)
add_unit_test(fpr_rule.c LIBRARIES bloomlab_harness)
add_script_test(check.sh LABELS sanitize)
