#!/usr/bin/env bash
# `plot` on shards from different machines pools their counts, and never their times.
# shellcheck source=tests/report/synthetic.sh
source "$SOURCE_DIR/tests/report/synthetic.sh"

create_run sweep/shard-1-of-3 '.shard = {index: 1, count: 3}'
add_timing 1
add_timing 2 experiment=peers variant=classic
add_row operation=accuracy batch=0 seed=1 probes=1000 false_positives=10

create_run sweep/shard-2-of-3 '.shard = {index: 2, count: 3} | .machine += {id: "b", cpu: "CPU Two"}'
add_timing 5
add_timing 9 experiment=peers variant=boost-classic paired_with=classic
add_row operation=accuracy batch=0 seed=1 probes=1000 false_positives=10
add_row operation=accuracy batch=0 seed=2 probes=3000 false_positives=40

bloomlab plot sweep --json >all.json 2>stderr
expect_json all.json '[.timings[] | select(.label == "simd") | [.machine, .ns_per_key]] == [[0, 1], [1, 5]]'
expect_json all.json '.goals == [] and (.machines | map(.cpu)) == ["CPU One", "CPU Two"]'
# The seed that both shards have counts once.
expect_json all.json '.rows | map([.probes, .false_positives]) == [[4000, 50]]'
expect_json all.json '.complete | not'
for words in "a shard is missing" "never pooled" "machine 1 (CPU One)" "machine 2 (CPU Two)"; do
    expect_text sweep/plots/report.html "$words"
done
expect_text sweep/plots/speed-batch.svg "machine 2 (CPU Two)"

# The third shard is from the first machine, and joins its case.
create_run sweep/shard-3-of-3 '.shard = {index: 3, count: 3}'
add_timing 3
bloomlab plot sweep/shard-* --json --out again >all.json 2>stderr
expect_json all.json "$near .complete and (.machines | length) == 2 and (.timings[0].ns_per_key | near(1.99))"
