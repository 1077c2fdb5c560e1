#!/usr/bin/env bash
# Data that 0.1.0 stored gives the same answers, and its options still give the same tables.
# tests/files/golden.sh covers a filter file of each layout.
# shellcheck source=tests/support/script.sh
source "$SOURCE_DIR/tests/support/script.sh"
release=$SOURCE_DIR/tests/compatibility/0.1.0

# Leaves out the target FPR, which 0.1.0 could set too low for a size, and so the checksum.
digest_table() {
    { head -c 168 "$1" && tail -c +177 "$1" | head -c -8; } | sha256sum | cut -c1-16
}

seq -f 'key-%g' 5000 >members
seq -f 'other-%g' 20000 >others

# The state has nine stages. It drops all that it has seen, and goes on growing.
cp "$release/dedup.bloom" state
cat members others | bloomlab dedup --fpr 1e-6 --state state | cmp - others
expect_equal "$(cat members others | bloomlab query --count state)" 25000

# The same header, spec and table, so that shards from either release merge.
while read -r expected options; do
    read -ra arguments <<<"$options"
    bloomlab build "${arguments[@]}" -o built members
    expect_equal "$options: $(digest_table built)" "$options: $expected"
    rm built
done <"$release/builds.txt"

while read -r spec bytes options; do
    read -ra arguments <<<"$options"
    bloomlab plan --json "${arguments[@]}" >plan.json
    expect_json plan.json ".plans[0] | .variant == \"$spec\" and .bytes == $bytes"
done <"$release/plans.txt"

# Every field of every row that 0.1.0 reported for its run keeps its value.
cp -r "$release/run" run
bloomlab plot run --json >report.json
jq --slurpfile expected "$release/run-rows.jsonl" '{complete, rows, expected: $expected}' \
    report.json >both.json
# shellcheck disable=SC2016 # jq's variables
expect_json both.json '.complete and (.rows | length) == (.expected | length) and
    (.rows as $rows | .expected | all(to_entries as $fields |
        $rows | any(. as $row | $fields | all($row[.key] == .value))))'
expect_text "$(find run -name report.html)" 'data:image/svg+xml'
expect_status 0 bloomlab compare run "$release/run" --out comparison
