add_unit_test(rule.c LIBRARIES bloomlab_harness)
add_script_test(own_claims.sh LABELS sanitize gnuplot)
add_script_test(built_in.sh)
add_script_test(whole_run.sh LABELS slow)
