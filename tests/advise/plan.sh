#!/bin/bash
# shellcheck source=tests/support/script.sh
source "$SOURCE_DIR/tests/support/script.sh"

# The sizes are worked out from the published formulas, apart from the library.
bloomlab plan -n 1M --fpr 1% --json >plan.json
expect_json plan.json '.plans | length >= 7 and all(.keys == 1000000 and .model_fpr <= 0.01)'
expect_json plan.json '.plans[] | select(.variant == "classic:k=7")
    | (.bytes - 9592955 / 8 | fabs) < 2 and (.fpr_at_twice_the_keys - 0.157 | fabs) < 0.001
      and (.overhead - (9.593 / 6.644 - 1) | fabs) < 0.001 and .can == ["add", "merge", "share"]'
expect_json plan.json '.plans[] | select(.variant | startswith("simd"))
    | (.bits_per_key - 10.53 | fabs) < 0.01 and .lines_absent == 1'
expect_json plan.json '.plans[] | select(.variant | startswith("cuckoo")) | .fpr_at_twice_the_keys == null'

# Any two give the third.
bloomlab plan -n 1M --memory 1199120 --variant classic --json >fpr.json
expect_json fpr.json '.plans[0] | .bytes == 1199120 and (.model_fpr - 0.01 | fabs) < 1e-6'
bloomlab plan --fpr 1% --memory 1199120 --variant classic --json >keys.json
expect_json keys.json '.plans[0] | (.keys - 1000000 | fabs) <= 2'
bloomlab plan -n 1M --bits-per-key 16 --variant blocked --json >bits.json
expect_json bits.json '.plans[0] | .bytes == 2000000 and (.model_fpr - 0.000844 | fabs) < 1e-6'

# --bits is the size of the table, as in bl_config.
bloomlab plan -n 100 --bits 2048 --variant classic --json >table.json
expect_json table.json '.plans[0].bytes == 256'

# A filter that forgets is shown at its fullest.
expect_json plan.json 'all(.plans[]; .can | index("forget") | not)'
bloomlab plan -n 1M --fpr 1% --forgets --json >window.json
expect_json window.json '.plans[] | select(.can | index("forget")) | .model_fpr > 0.0099'

# Each variant's most compact layout, within what the spec leaves open.
expect_json plan.json '[.plans[].smallest.variant // empty]
    | any(test("^fuse.*arity=4")) and any(test("semi_sorted=1")) and any(test("^simd.*blocks="))
      and all(test("^classic") | not)'
expect_json plan.json 'all(.plans[] | select(.smallest); .smallest.bytes < .bytes and .smallest.model_fpr <= 0.01)'
bloomlab plan -n 1M --variant fuse:arity=3 --json >pinned.json
expect_json pinned.json '.plans[0].smallest == null'

# A plan is what gets built, to the byte.
seq 3000 >keys.txt
bloomlab plan -n 3000 --fpr 0.3% --forgets --json | jq -r '.plans[] | ., .smallest // empty | "\(.variant) \(.bytes)"' >plans.txt
while read -r spec bytes; do
    bloomlab build -o filter --variant "$spec" -n 3000 --fpr 0.3% keys.txt 2>/dev/null
    expect_equal "$(bloomlab info --json filter | jq .bytes)" "$bytes"
    rm filter
done <plans.txt

(ulimit -v 500000 && bloomlab plan -n 1e12 --fpr 0.1% --json >huge.json)
expect_json huge.json '.plans | length >= 7 and all(.bytes > 1e12)'

expect_status 0 bloomlab plan -n 1M --fpr 1% --variant classic --explain
expect_text stdout "= 9,585,059 bits"
expect_text stdout "misses the target"

# One variant that cannot do it leaves the others standing.
expect_status 0 bloomlab plan -n 1M --bits-per-key 2
expect_text stdout "No cuckoo: "

expect_error "give -n" bloomlab plan --fpr 1%
expect_error "two of" bloomlab plan -n 1M --fpr 1% --memory 1MB
expect_error "not both" bloomlab plan -n 1M --memory 1MB --bits-per-key 8
expect_error "--fpr" bloomlab plan -n 1M --fpr 2
expect_error "2.7" bloomlab plan -n 5e8 --fpr 1e-12
expect_error "no variant 'bloom'" bloomlab plan -n 1M --variant bloom
