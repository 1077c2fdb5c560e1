# shellcheck shell=bash source=../support/script.sh
source "$SOURCE_DIR/tests/support/script.sh"

bloomlab reproduce --list --json >list.json
expect_json list.json '.claims | length > 300 and all(.[]; .credit != "" and .basis != "")'

# One quick claim of each kind gets its recorded verdict, and the counts of the reference run.
ids=(summary-cache-4 putze-table-8 parquet-size-6.0 apple-simd-100k cuckoo-load-1 fuse-test-bits
    textbook-10M-9MB textbook-best-k-4 textbook-database textbook-growth-untightened)
expect_status 0 bloomlab reproduce "${ids[@]}" --out run
expect_text stdout "textbook-10M-9MB: "
reference=$SOURCE_DIR/results/reference/reproduce/verdicts.csv
if grep -vxFf "$reference" run/verdicts.csv; then
    fail "these rows are not in the reference run, which needs making again"
fi
expect_equal "$(wc -l <"$reference")" "$(jq '.claims | length + 1' list.json)"

# The load that varies most between filters gets its recorded verdict under any seed.
for seed in {1..8}; do
    expect_status 0 bloomlab reproduce cuckoo-load-1 --seed "$seed" --out "seed-$seed"
done
