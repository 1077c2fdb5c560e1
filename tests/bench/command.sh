#!/usr/bin/env bash
# bench as a user runs it: its outputs, its choices of cases and its errors.
# shellcheck source=tests/support/script.sh
source "$SOURCE_DIR/tests/support/script.sh"

brief=(--repetitions 1 --no-plots)

# The whole path, from the command to the report.
bloomlab bench -n 5k --variant classic --variant cuckoo --repetitions 2 --batch 4096 --json >rows.json
expect_json rows.json '[.rows[].label] == ["classic", "cuckoo"]'
expect_json rows.json '.rows | all(.keys == 5000 and .false_negatives == 0 and .probes > 100000
    and (.measured_fpr / .model_fpr - 1 | fabs) < 0.1)'
run=$(basename results/*)
[[ -s results/$run/samples.csv && -s plots/$run/report.html ]] || fail "no results or report"
expect_json "results/$run/run.json" '.schema == 1 and .complete and .machine.cpu != ""'

# A run never overwrites another.
for _ in 1 2; do
    bloomlab bench -n 10 --variant simd --operation accuracy --probes 10 "${brief[@]}" >/dev/null
done
expect_equal "$(find results -name run.json | wc -l)" 3
expect_error "already contains a run" bloomlab bench --out "results/$run"

# No false positive is a bound, not a rate of zero.
bloomlab bench -n 1000 --variant classic --fpr 1e-9 --probes 1e6 --operation accuracy \
    "${brief[@]}" >table
expect_text table "0 of 1M, below 3e-6"

# Google Benchmark's environment variables do not reach it.
BENCHMARK_FILTER=none BENCHMARK_LIST_TESTS=true BENCHMARK_REPETITIONS=5 BENCHMARK_OUT=stray \
    BENCHMARK_REPORT_AGGREGATES_ONLY=true bloomlab bench -n 1k --variant simd --operation lookup \
    --hit-rate 0 --batch single "${brief[@]}" --out environment >/dev/null
expect_equal "$(wc -l <environment/samples.csv)" 2
[[ ! -e stray ]] || fail "Google Benchmark wrote a file"

list_cases() {
    bloomlab bench --dry-run --json "$@" >cases.json
}
list_cases
expect_json cases.json '[.cells[].experiment] | unique ==
    ["bits", "hit-rate", "k", "overfill", "overview", "size", "structured", "tradeoff"]'
expect_json cases.json '.seconds > 0 and .peak_bytes > 0 and (.cells | all(.seconds > 0))'
list_cases -n 1k,2k --bits-per-key 8,12 --variant simd --variant simd --operation accuracy
expect_json cases.json '(.cells | length) == 8 and ([.cells[].variant] | unique) == ["simd", "simd#2"]'
list_cases -n 1k --variant fuse
expect_json cases.json '[.cells[] | select(.operation != "lookup") | .operation] == ["accuracy", "add"]'
list_cases --threads 3 --variant simd
expect_json cases.json '[.cells[].threads] | unique == [1, 3]'
list_cases --preset threads --variant simd
expect_json cases.json '[.cells[].threads] | unique == [1, 2]'
list_cases -n 1k --variant simd --tiers all --key-kind hashes,urls --operation accuracy
expect_json cases.json '([.cells[].tier] | index("scalar")) and
    ([.cells[].key_kind] | unique) == ["hashes", "urls"]'

# Threads are really run, with the plain and the concurrent calls.
bloomlab bench --threads 2 -n 5k --variant simd "${brief[@]}" --json >rows.json
expect_json rows.json '[.timings[] | select(.threads == 2 and (.ns_per_key > 0 or .status == "descheduled"))
    | .operation] | sort == ["concurrent-add", "concurrent-lookup", "lookup"]'

rm -r results
expect_error "--preset takes quick" bloomlab bench --preset fast
expect_error "no variant 'bloom'" bloomlab bench --variant bloom
expect_error "k" bloomlab bench --variant classic:k=0
expect_error "--fpr" bloomlab bench --fpr 2
expect_error "-n" bloomlab bench -n -1
expect_error "not both" bloomlab bench --fpr 1% --bits-per-key 10
expect_error "floor" bloomlab bench -n 5e8 --fpr 1e-12
expect_error "nothing to measure for fuse" bloomlab bench --variant fuse --operation remove
expect_error "--shard" bloomlab bench --shard 3/2
expect_error "missing.txt" bloomlab bench --keys missing.txt
expect_error "not enough memory" bash -c 'ulimit -v 1000000; bloomlab bench -n 2G --variant simd'
[[ ! -e results ]] || fail "an error left a directory behind"

# A filter that loses keys fails the run, whichever operation is measured.
for operation in accuracy add lookup; do
    expect_status 1 bloomlab bench --plugin "$BUILD_DIR/tests/bench/lossy.so" --variant lossy \
        --variant simd -n 1k --operation "$operation" --probes 1k --hit-rate 0 "${brief[@]}"
    grep -qi 'lossy.*fail\|fail.*lossy' stdout || fail "lossy is not shown as failed: $(<stdout)"
done
