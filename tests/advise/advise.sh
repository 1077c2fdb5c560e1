#!/bin/bash
# shellcheck source=tests/support/script.sh
source "$SOURCE_DIR/tests/support/script.sh"

# Each workload's answer follows from the models, whatever the timings are.
few=(--variant simd --variant "cuckoo:bucket=4,fp_bits=16" --variant fuse:fp_bits=8 --variant exact)
run_advise() {
    bloomlab advise "${few[@]}" --json -n 20k "$@" >advice.json
}

run_advise --hit-rate 100% --lookup-cost 10ns
expect_json advice.json '.ranking[0] | .variant == "none" and .cost_ns == 10 and .bytes == 0'
expect_json advice.json '.command == null'

run_advise --hit-rate 10% --lookup-cost 1s --removes
expect_json advice.json '.ranking[0].variant | startswith("cuckoo")'
expect_json advice.json '[.ruled_out[] | select(.reason | contains("--removes")).variant] == ["simd", "fuse"]'
expect_json advice.json '.ranking[0] | (.lookups_saved - 0.9 * (1 - .model_fpr) | fabs) < 1e-9
    and (.false_share - 0.9 * .model_fpr / (0.1 + 0.9 * .model_fpr) | fabs) < 1e-9'

run_advise --hit-rate 10% --lookup-cost 1ms --grows --removes
expect_json advice.json '[.ranking[].variant] == ["exact", "none"]'

# The smallest within 1% of the lowest cost: 0.5 + 0.5 p <= 0.505, so p is just under 1%.
bloomlab advise --variant classic:k=7 --json -n 20k --hit-rate 50% --lookup-cost 1s >advice.json
expect_json advice.json '.ranking[0] | .model_fpr > 0.006 and .model_fpr <= 0.0101'

run_advise --hit-rate 0 --lookup-cost 1s --memory 26kB --static
expect_json advice.json 'all(.ranking[]; .bytes <= 26000) and (.ranking[0].variant | startswith("fuse"))'
expect_json advice.json '.ruled_out[] | select(.variant == "exact").reason | contains("--memory")'

# When nothing fits, each remedy is enough.
tight=(-n 20k --hit-rate 1% --lookup-cost 1ms --variant simd --memory 10kB --max-fpr 0.1%)
expect_status 1 bloomlab advise "${tight[@]}"
expect_text stdout "Nothing fits"
sed -nE 's/^ *raise (--[a-z-]+) to ([^,]+),.*/\1 \2/p' stdout >remedies
expect_equal "$(wc -l <remedies)" 2
while read -r option value; do
    expect_status 0 bloomlab advise "${tight[@]}" "$option" "$value" --no-map
done <remedies
[[ ! -e results && ! -e plots ]] || fail "advice without a map left files"

# A size that cannot be timed. The memory limit only keeps the timing of the caches short.
bloomlab advise --variant classic:k=1 --json -n 1e12 --hit-rate 1% --lookup-cost 1ms --key-type url \
    --memory 1MB >advice.json
expect_json advice.json '.ranking[0].variant == "none" and (.ruled_out | length == 1)'

# A key file as it is saved: a mark, CRLF, a blank line and repeats. Its name stays one word.
file="-my keys;\$(x).txt"
{ printf '\xef\xbb\xbf' && seq 3000 && echo && seq 100; } | sed 's/$/\r/' >"./$file"
bloomlab advise --variant simd --keys "$file" --hit-rate 0 --lookup-cost 1ms --memory 1MB \
    --out run --json >advice.json
expect_json advice.json '.workload.keys == 3000'
bash -c "$(jq -r .command advice.json)"
expect_equal "$(seq 3000 | bloomlab query --count keys.bloom)" 3000
expect_text "$(jq -r .map advice.json)" "your workload"
expect_json run/run.json '.advice.ranking[0].variant | startswith("simd")'

# Where the saved lookup is so costly, the check rests on counted positives and not on times.
run_advise --hit-rate 1% --lookup-cost 1s --memory 20kB --verify
expect_json advice.json '.verified | .holds and .candidates > 5 and (.advised_ns / .predicted_ns - 1 | fabs) < 0.1'

# A filter that forgets keys is no substitute for one that keeps them.
run_advise --variant window --hit-rate 0 --lookup-cost 1ms
expect_json advice.json '.ruled_out[] | select(.variant == "window").reason | contains("--forgets")'
bloomlab advise --preset events -n 20k --variant simd --variant window --memory 45kB --json >advice.json
expect_json advice.json '.ranking[0] | (.variant | startswith("window")) and .fpr > 0.99 * .target_fpr'

# Where every bit counts, ribbon wins; and layouts that a spec must name are searched.
bloomlab advise --preset blocklist -n 50k --bits-per-key 10 --variant ribbon --variant fuse --json >advice.json
expect_json advice.json '.ranking[0] | (.variant | startswith("ribbon")) and .bytes <= 62500'
bloomlab advise -n 20k --hit-rate 0 --lookup-cost 1s --bits-per-key 16 --variant simd --json >advice.json
expect_json advice.json '.ranking[0].variant | test("blocks=[23]")'

# Costs are those of one filter among many.
bloomlab advise --variant simd:k=8,word_bits=64,stride=0,blocks=1 --filters 4 -n 20k --hit-rate 1% \
    --lookup-cost 1s --memory 20kB --verify --json >advice.json
expect_json advice.json '.workload.filters == 4 and .ranking[0].filter_ns > 0
    and (.verified | .holds and (.advised_ns / .predicted_ns - 1 | fabs) < 0.1)'

: >empty
expect_error "'x', is not an integer" \
    bloomlab advise --keys - --field 2 --key-type u64 --hit-rate 0 --lookup-cost 1us <<<'1 x'
expect_error "has no keys" bloomlab advise --keys empty --hit-rate 0 --lookup-cost 1us
expect_error "give -n" bloomlab advise
expect_error "give --hit-rate" bloomlab advise -n 1M --lookup-cost 1us
expect_error "give --lookup-cost" bloomlab advise -n 1M --hit-rate 0
expect_error "--static cannot" bloomlab advise --preset lsm --static --removes
expect_error "--preset takes lsm" bloomlab advise --preset nosuch
expect_error "already contains a run" bloomlab advise --preset lsm --out run
