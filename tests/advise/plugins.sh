#!/bin/bash
# shellcheck source=tests/support/script.sh
source "$SOURCE_DIR/tests/support/script.sh"

run_advise() {
    local plugin=$BUILD_DIR/tests/advise/libadvise_$1.so
    shift
    bloomlab advise --plugin "$plugin" --variant bitmap --json -n 20k --hit-rate 0 \
        --lookup-cost 1ms --memory 300kB "$@"
}

# One probe in m bits gives 1 - e^(-n/m), with no model or whatever the model says.
on_formula='.ranking[0] | .variant == "bitmap" and .model_fpr == null and .bytes <= 300000
    and (.fpr / (1 - (-1 / .bits_per_key | exp)) - 1 | fabs) < 0.15'
run_advise plugin >advice.json
expect_json advice.json "$on_formula"
expect_json advice.json '(.c_config | contains("&bloomlab_plugin")) and .command == null'
run_advise optimistic_plugin >advice.json
expect_json advice.json "$on_formula"

expect_status 1 run_advise lossy_plugin --variant simd
expect_json stdout '[.ruled_out[] | select(.failed).variant] == ["bitmap"]'
expect_json stdout 'all(.ranking[]; .variant != "bitmap") and (.ranking[0].variant | startswith("simd"))'
