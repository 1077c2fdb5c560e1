# shellcheck shell=bash source=common.sh
# Times during which the process lost the CPU are not reported as the filter's.
source "$SOURCE_DIR/tests/plugins/common.sh"

# shellcheck disable=SC2034 # for script.sh
expects_busy_machine=1
build_plugin sleeping -DSLEEPS_ONE_IN=300
expect_status 0 bloomlab bench --plugin sleeping.so --variant minimal -n 2k --operation lookup \
    --hit-rate 0 --batch 4096 --repetitions 3 --out run --no-plots
expect_text stdout "The machine was busy"
bloomlab plot run --json >all.json 2>stderr
expect_json all.json '.timings[] | .status == "descheduled" and .ns_per_key == null'

expect_status 1 bloomlab advise --plugin sleeping.so --variant minimal -n 2k --hit-rate 0 \
    --lookup-cost 100ns --json
expect_json stdout '.disturbed and .ranking == []'
