add_unit_test(text.c LIBRARIES bloomlab_harness)
add_script_test(basics.sh LABELS sanitize)
