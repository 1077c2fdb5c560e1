#!/usr/bin/env bash
# The verdicts of `compare`. scripts/measure-compare measures how they fare on real timings.
# shellcheck source=tests/report/synthetic.sh
source "$SOURCE_DIR/tests/report/synthetic.sh"

expect_case() {
    expect_json changes.json "$near .cells[] | select(.label == \"$1\" and .metric == \"$2\") | $3"
}

create_run a
for variant in classic blocked simd cuckoo counting; do
    add_timing 10
    add_accuracy 10000
done
add_timing 10 variant=exact
add_row variant=fuse seconds=10 operations=1000000000

create_run b
add_timing 12 variant=classic
add_timing 8 variant=blocked
add_timing 10.3 variant=simd
add_timing 12 variant=cuckoo calibration=2.4e-5
add_row variant=fuse seconds=30 operations=1000000000
add_accuracy 10000 variant=classic
add_accuracy 12000 variant=blocked
add_accuracy 10050 variant=simd
add_accuracy 0 variant=cuckoo
add_accuracy 10000 variant=counting bytes=2500000

bloomlab compare a b --json --no-plots >changes.json
expect_case classic ns_per_key '.verdict == "slower" and (.ratio | near(1.2)) and .ratio_low > 1'
expect_case blocked ns_per_key '.verdict == "faster" and (.ratio | near(0.8)) and .ratio_high < 1'
expect_case simd ns_per_key '.verdict == "no difference"'
# The machine itself was 20% slower; and one repetition shows nothing.
expect_case cuckoo ns_per_key '.verdict == "no difference" and (.ratio | near(1.2))'
expect_case fuse ns_per_key '.verdict == "no difference" and .ratio_high == null'
expect_case blocked measured_fpr '.verdict == "higher"'
expect_case simd measured_fpr '.verdict == "no difference"'
expect_case cuckoo measured_fpr '.verdict == "lower" and .ratio == null'
expect_case counting bytes '.verdict == "larger" and .ratio == 2'
expect_json changes.json '.notes == ["Not compared: 2 cases only in A, and 0 only in B."]'
[[ ! -e b/plots ]] || fail "--no-plots drew something"

bloomlab compare a b >tables 2>stderr
expect_text tables "Times: no difference in 3; B is faster in 1 and slower in 1."
expect_text b/plots/against-a/compare.svg "</svg>"
expect_text b/plots/against-a/compare.html "data:image/svg+xml"

# Another process during most of a case's repetitions neither raises an alarm nor hides a change.
create_run disturbed
add_timing 10 variant=simd
add_timing 12 variant=classic
for variant in simd classic; do
    add_timing 17 calibration=3e-5
    add_timing 18 calibration=3e-5
done
bloomlab compare a disturbed --json --no-plots >changes.json
expect_case simd ns_per_key '.verdict == "no difference" and .ratio_high < 1.1'
expect_case classic ns_per_key '.verdict == "slower"'

create_run elsewhere '.machine += {id: "b", cpu: "CPU Two", compiler: "Clang 22"}'
add_timing 20 variant=simd isa=avx2 calibration=4e-5
bloomlab compare a elsewhere --no-plots >tables
expect_text tables "Different CPU: CPU One in A, CPU Two in B."
expect_text tables "Different compiler: GCC 16 in A, Clang 22 in B."
expect_text tables "Different ISA: avx512 in A, avx2 in B."
expect_text tables "slower in 1"

create_run other
add_timing 10 keys=5000
expect_error "no case in common" bloomlab compare a other
expect_error "two runs, not 1" bloomlab compare a
expect_error "nowhere" bloomlab compare a nowhere

# Within one run, a variant that is entered twice is set against itself.
create_run twice
add_timing 10 variant=simd
add_timing 10.2 variant='simd#2' spec=simd
add_timing 10 variant=simd operation=add
add_timing 13 variant='simd#2' spec=simd operation=add
bloomlab plot twice >tables 2>stderr
expect_text tables "simd#2 against simd: no difference in 1 of 2 timings."
