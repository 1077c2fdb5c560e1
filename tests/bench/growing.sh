# shellcheck shell=bash source=../support/script.sh
# Every command shows a growing filter after it has grown.
source "$SOURCE_DIR/tests/support/script.sh"

seq 100000 >keys.txt
bloomlab build -o grown --variant scalable -n 1000 --fpr 1% keys.txt 2>stderr
bytes=$(bloomlab info --json grown | jq .bytes)

bloomlab bench --variant scalable -n 100k --operation accuracy,lookup --repetitions 1 --no-plots \
    --json >bench.json
expect_json bench.json ".rows[], .timings[] | .initial_capacity == 1000 and .bytes == $bytes"
expect_json bench.json '.rows[] | .agrees_with_model and .measured_fpr > 0.005'

bloomlab plan --variant scalable -n 100k --fpr 1% --json >plan.json
expect_json plan.json ".plans[].grown | .initial_capacity == 1000 and .bytes == $bytes"

bloomlab advise --variant scalable -n 100k --grows --hit-rate 0 --lookup-cost 1ms --json >advice.json
expect_json advice.json '.command | contains("-n 1000 ")'
