#!/usr/bin/env bash
# The experiments beyond uniform calls on a full filter, as a user runs them.
# shellcheck source=tests/support/script.sh
source "$SOURCE_DIR/tests/support/script.sh"

plugin=(--plugin "$BUILD_DIR/tests/bench/unmodelled.so")
brief=(--repetitions 1 --probes 20k --no-plots --json)

bloomlab bench --experiment load,mixed,latency,growth,small -n 2k "${plugin[@]}" --variant cuckoo \
    --variant window --variant scalable --variant unmodelled "${brief[@]}" --out all >rows.json
expect_json rows.json '[.timings[] | select(.label == "unmodelled") | .experiment] | unique ==
    ["growth", "latency", "load", "mixed", "small"]'
expect_json rows.json '[.timings[] | select(.label == "cuckoo" and .experiment == "load")] |
    all(.status != "full" or .load > 1) and any(.status == "full")'
expect_json rows.json '[.timings[] | select(.operation == "mixed" and .remove_fraction > 0) | .label]
    | unique == ["cuckoo"]'
expect_json rows.json '[.timings[] | select(.operation == "timed-add" and .status == "ok")] |
    all(.timer_ns > 0 and .p50_ns <= .p99_ns and .p99_ns <= .p999_ns)'
expect_json rows.json '[.rows[] | select(.experiment == "growth" and .initial_capacity > 0)] |
    length > 3 and all(.label == "scalable" and .initial_capacity == 200)'
bloomlab plot all >report
for figure in growth-bits growth-fpr; do
    [[ -s all/plots/$figure.svg ]] || fail "no figure $figure"
done
expect_text all/plots/report.html "The first refusal"

# With one bit per key, 10% takes -1 / ln(0.9) = 9.49 bits per key.
sized=(-n 20k --fpr 10% "${plugin[@]}" --variant unmodelled --operation accuracy --no-plots --json)
bloomlab bench "${sized[@]}" >rows.json
expect_json rows.json '.rows[0].bits_per_key == 4'
bloomlab bench "${sized[@]}" --size-by-trial >rows.json
expect_json rows.json '.rows[0] | (.bits_per_key / 9.49 - 1 | fabs) < 0.06 and .target_fpr == 0.1'
bloomlab bench -n 1k --fpr 0.1% "${plugin[@]}" --variant unmodelled --operation accuracy \
    --size-by-trial "${brief[@]}" >rows.json
expect_json rows.json '.rows[0].status == "declined"'

# A replay keeps repeats, and checks the answer for each member.
seq 1000 >keys.txt
{ seq 500 1499 && seq 10 && seq 10; } >queries.txt
bloomlab bench --keys keys.txt --queries queries.txt --variant classic --batch 4096 "${brief[@]}" \
    --out replay >rows.json
expect_json rows.json '.rows[0].keys == 1000 and .rows[0].probes <= 499'
awk -F, '$12 == "replay" { found = $20 % 1020 == 0 } END { exit !found }' replay/samples.csv ||
    fail "a repetition is not a whole number of replays"
echo 1 >>queries.txt
expect_error "not those" bloomlab bench --repeat replay
printf '\1\n' >lost.txt
expect_status 1 bloomlab bench --keys lost.txt --queries lost.txt "${brief[@]}" \
    --plugin "$BUILD_DIR/tests/bench/lossy.so" --variant lossy

bloomlab bench -n 100k --variant fuse --operation add --counters "${brief[@]}" >rows.json 2>errors
expect_json rows.json '.timings[0] | .static and (.peak_bits_per_key // infinite) >= .bits_per_key'
[[ $(grep -c -e --counters errors) == 1 ]] ||
    expect_json rows.json '.timings[0] | .status != "ok" or .instructions_per_key > 0'

list_cases() {
    bloomlab bench --dry-run --json "$@" >cases.json
}
list_cases --variant 'ribbon:fp_bits=7..8/0.5' --variant 'cuckoo:bucket=2..8,fp_bits=16' \
    --operation accuracy
expect_json cases.json '[.cells[] | select(.experiment == "range") | .range_value] ==
    [7, 7.5, 8, 2, 4, 8]'
expect_json cases.json '[.cells[] | select(.experiment == "overview") | .variant][:2] ==
    ["ribbon:fp_bits=7", "ribbon:fp_bits=7.5"]'
list_cases --mix lookup=3,add=1 --zipf 0.99 --variant simd --operation mixed
expect_json cases.json '[.cells[] | [.experiment, .add_fraction, .zipf]] == [["mixed", 0.25, 0.99]]'

expect_error "--mix takes weights" bloomlab bench --mix 10,80,10
expect_error "add, lookup" bloomlab bench --mix insert=1
expect_error "no weight above 0" bloomlab bench --mix add=0
expect_error "nothing to measure for simd" bloomlab bench --mix add=1,remove=1 --variant simd
expect_error "--zipf" bloomlab bench --zipf -1
expect_error "one range" bloomlab bench --variant cuckoo:fp_bits=8..9,bucket=2..4
expect_error "1 to 100 values" bloomlab bench --variant cuckoo:fp_bits=16..8
expect_error "fp_bits" bloomlab bench --variant cuckoo:fp_bits=30..33
expect_error "requires --keys" bloomlab bench --queries queries.txt
expect_error "by trial" bloomlab bench "${plugin[@]}" --size-by-trial --fpr 1e-7
