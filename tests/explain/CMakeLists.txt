add_script_test(explain.sh LABELS sanitize)
