# shellcheck shell=bash source=../support/script.sh
source "$SOURCE_DIR/tests/support/script.sh"

# Every registered variant keeps every rule on every ISA.
bloomlab list --json >list.json
bloomlab check --json >check.json || fail "$(jq '.layouts[] | .failure // empty' check.json)"
expect_equal "$(jq -c '[.layouts[].variant | split(":")[0]] | unique' check.json)" \
    "$(jq -c '[.variants[] | select(.origin != "peer") | .name] | sort' list.json)"
expect_equal "$(jq -c .tiers check.json)" "$(jq -c .tiers list.json)"
expect_json check.json 'all(.layouts[]; .passed and .probes > 1e6)'
expect_json check.json '[.layouts[] | select(.variant | startswith("simd"))] | length >= 3'
expect_json check.json '.layouts[] | select(.variant == "fuse:arity=3") | .settings == 33'

# What a spec pins stays pinned, and another seed gives other tables.
bloomlab check --variant blocked:k=4 --isa scalar --seed 1 --json >one.json
bloomlab check --variant blocked:k=4 --isa scalar --seed 2 --json >two.json
expect_json one.json '.tiers == ["scalar"] and (.layouts | length == 2) and all(.layouts[]; .settings == 1)'
[[ $(jq '.layouts[0].digest' one.json) != "$(jq '.layouts[0].digest' two.json)" ]] || fail "one digest"

expect_error "no variant 'clasic'" bloomlab check --variant clasic
expect_error "fp_bits" bloomlab check --variant cuckoo:fp_bits=99
