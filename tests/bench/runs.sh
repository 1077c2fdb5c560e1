#!/usr/bin/env bash
# Repeating, interrupting, resuming and sharding a sweep.
# shellcheck source=tests/support/script.sh
source "$SOURCE_DIR/tests/support/script.sh"

sweep=(--experiment bits --variant classic --variant simd -n 50k --seed 7 --probes 300k)

# Rows without the resident memory, which depends on what the process did before.
print_counts() {
    tail -qn +2 "$@" | sed -E 's/,[0-9]+((,[^,]*){30})$/\1/' | sort
}

bloomlab bench "${sweep[@]}" --no-plots --out whole >/dev/null
print_counts whole/samples.csv >expected

bloomlab bench --repeat whole/run.json --isa scalar --no-plots --out again >/dev/null
isa=$(jq -r .machine.tier whole/run.json)
print_counts <(sed "s/\"scalar\"/\"$isa\"/" again/samples.csv) | cmp - expected
expect_error "other options" bloomlab bench --repeat whole --seed 8

# interrupt_run SIGNAL DIRECTORY: signals a run once it has saved some rows. Job control keeps SIGINT on.
interrupt_run() {
    set -m
    bloomlab bench "${sweep[@]}" --no-plots --out "$2" >/dev/null 2>stderr &
    set +m
    until grep -qs '"groups_done": [1-9]' "$2/run.json"; do
        kill -0 $!
    done
    kill "-$1" $!
    wait $! || true
    expect_json "$2/run.json" '.complete | not'
}

interrupt_run INT interrupted
expect_text stderr "bloomlab bench --resume 'interrupted'"
bloomlab plot interrupted >/dev/null
bloomlab bench --resume interrupted --no-plots >/dev/null
print_counts interrupted/samples.csv | cmp - expected

# A kill may tear a row. Rows that were finished are not measured again: a mark in one survives.
interrupt_run KILL killed
printf 'bits,"classic","clas' >>killed/samples.csv
sed -i '2s/"classic:k=/"CLASSIC:k=/' killed/samples.csv
bloomlab bench "${sweep[@]}" --no-plots --out killed --resume >/dev/null
expect_text killed/samples.csv CLASSIC
print_counts <(sed s/CLASSIC/classic/ killed/samples.csv) | cmp - expected
expect_json killed/run.json .complete
expect_error "no run to resume" bloomlab bench --resume nowhere

# A part with no group of its own is still a whole shard.
for part in 1 2; do
    bloomlab bench -n 10 --variant simd --operation accuracy --probes 10 --out few --shard $part/2 \
        >/dev/null
done
expect_json few/shard-2-of-2/run.json '.complete and .progress.groups == 0'

parallel --will-cite bloomlab bench "${sweep[@]}" --out parts --shard {}/3 ::: 1 2 3 >/dev/null
print_counts parts/shard-*/samples.csv | cmp - expected
bloomlab plot parts --out pictures >/dev/null
[[ -s pictures/report.html ]] || fail "the shards gave no report"
