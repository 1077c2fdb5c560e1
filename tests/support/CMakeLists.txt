add_script_test(assertions.sh)
