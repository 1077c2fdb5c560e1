#!/usr/bin/env bash
# The summary of ratios, from times that make the arithmetic plain.
# shellcheck source=tests/report/synthetic.sh
source "$SOURCE_DIR/tests/report/synthetic.sh"

# add_comparison VARIANT KEYS OURS BOOST_BULK BOOST_LOOP
add_comparison() {
    add_timing "$3" variant="$1" keys="$2"
    add_timing "$4" variant="boost-$1" keys="$2" paired_with="$1"
    add_timing "$5" variant="boost-$1:calls=loop" keys="$2" paired_with="$1"
}

create_run grid
experiment=peers
add_comparison classic 30000 1 8 9
add_comparison classic 10000000 2 5 4
add_comparison simd 30000 1 0.5 3
add_comparison simd 10000000 2 4 9
add_timing 3 variant=simd keys=10000000 batch=0
add_timing 1.6 variant=floor:lines=1 keys=10000000 paired_with=simd
add_timing 14 variant=libbloom keys=10000000 paired_with=classic
add_timing 2 variant=fuse spec=fuse:fp_bits=8,arity=3 keys=10000000
add_timing 14 variant=fuse spec=fuse:fp_bits=8,arity=3 keys=10000000 operation=add
add_accuracy 3900 variant=fuse spec=fuse:fp_bits=8,arity=3 keys=10000000 bytes=11250000 model_fpr=0.0039
add_accuracy 10000 variant=simd keys=30000
add_accuracy 30000 variant=boost-simd keys=30000 paired_with=simd
experiment=threads
add_timing 4 threads=1
add_timing 2.1 threads=2

bloomlab plot grid --json >all.json 2>stderr
expect_ratio() {
    expect_json all.json "$near .goals[] | select(.comparison == \"$1\") | $2"
}
# Boost has the better of its two calls: the ratios are 8, 2, 0.5 and 2.
expect_ratio "all vs Boost" '(.mean | near(2)) and (.worst | near(0.5)) and (.cells | length) == 4'
expect_ratio "classic vs Boost" '(.mean | near(4)) and .higher_is_better'
expect_ratio "simd vs Boost" '.cells[] | select(.keys == 30000) | .ratio | near(0.5)'
expect_ratio "simd vs Boost's single calls" '.mean | near(3)'
expect_ratio "classic vs libbloom" '.mean | near(7)'
expect_ratio "simd vs floor" '(.worst | near(1.25)) and (.higher_is_better | not)'
expect_ratio "fuse vs own lookup" '.worst | near(7)'
expect_ratio "simd vs one thread, lookup, 2 threads" '.mean | near(4 / 2.1)'

for text in ">4.00x (4.00 to 4.00)<" "<td>boost-simd</td><td>3% (" "huge pages"; do
    expect_text grid/plots/report.html "$text"
done
for figure in ratios versus-boost versus-boost-single versus-floor beside-peers threads thread-scaling; do
    expect_text "grid/plots/$figure.svg" "</svg>"
done

# The program reports ratios. Targets are checked by a script.
sed 's/base64,[^"]*//' grid/plots/report.html >report.txt
expect_no_text report.txt "goal"
expect_status 1 "$SOURCE_DIR/scripts/check-targets" <all.json
for pattern in 'classic vs Boost, AVX-512 .* 4  met' 'Bloom vs Boost .* 0.5  MISSED' \
    'simd beyond L2 vs floor .* 1.25  MISSED' 'fuse bits per key at 10M .* 9  met' \
    'classic vs Boost, AVX2 .* not judged'; do
    grep -qE "^$pattern" stdout || fail "no '$pattern' in $(<stdout)"
done

# A filter that loses a key gets no ratio.
create_run lossy
experiment=peers add_comparison classic 30000 1 1.6 9
experiment=peers add_timing 1 variant=classic keys=30000 operation=add false_negatives=1
bloomlab plot lossy --json --out failed >all.json 2>stderr
expect_json all.json '.goals == []'
expect_text failed/report.html "FAILED: classic has false negatives"

# Threads that share a CPU or a core are named, and left out of the summary.
create_run oversubscribed '.machine += {cores: 4, physical_cores: 2}'
experiment=threads
for count in 1 2 4 8; do
    add_timing 4 threads=$count
done
bloomlab plot oversubscribed >tables 2>stderr
grep -qE '4 threads.*threads on SMT siblings' tables || fail "$(<tables)"
grep -qE '8 threads.*more threads than CPUs' tables || fail "$(<tables)"
bloomlab plot oversubscribed --json >all.json 2>stderr
expect_json all.json '[.goals[].cells[].threads] == [2]'

create_run no_caches '.machine += {l1_bytes: 0, l2_bytes: 0, l3_bytes: 0}'
experiment=peers add_comparison simd 30000 1 2.5 3
bloomlab plot no_caches >tables 2>stderr
expect_text tables "The cache sizes of CPU One are unknown"

bloomlab plot no_caches --json >all.json 2>stderr
expect_status 0 "$SOURCE_DIR/scripts/check-targets" <all.json
grep -qE '^simd in L2 vs Boost, AVX-512 .* not judged' stdout || fail "$(<stdout)"
