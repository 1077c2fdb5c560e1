# shellcheck shell=bash source=../support/script.sh
source "$SOURCE_DIR/tests/support/script.sh"

# (1 - e^(-3/4))^3 is 0.1469.
cat >claims.csv <<'CSV'
id,source,variant,config,metric,value,versus,expected
right,<b>Mine</b>,classic:k=3,keys=20k bits_per_key=4,fpr,0.147,,reproduced
high,,classic:k=3,keys=20k bits_per_key=4,fpr,16.2%,,differs
low,,classic:k=3,keys=20k bits_per_key=4,fpr,0.132,,differs
lacking,,morton,,fpr,0.01,,not-run
=size,,classic:k=3,keys=20k bits_per_key=4,bytes,10.0kB,,
time,,classic:k=20,keys=5k bits_per_key=30,add_time,1/100,variant=simd,reproduced
CSV
expect_status 0 bloomlab reproduce --claims claims.csv --out all --json
mv stdout all.json
expect_json all.json '[.claims[:5][].verdict] == ["reproduced", "differs", "differs", "not-run", "input"]'
expect_json all.json '.claims[0] | .published == 0.147 and .low < 0.1469 and 0.1469 < .high and .probes > 1e5'
expect_json all.json '.claims[3] | .measured == null and (.why | contains("morton"))'
expect_json all.json '.claims[5] | .measured > 0 and .as_recorded'
expect_text all/plots/report.html '&lt;b&gt;Mine'
expect_text all/verdicts.csv "'=size"
[[ -s all/plots/rates.png && -s all/plots/rates.svg ]] || fail "no picture"
expect_error "all" bloomlab reproduce --claims claims.csv --out all

# A claim that is 10% off, and recorded as true, fails the run. Alone, and saved by a spreadsheet,
# it gets the same counts.
{ printf '\xef\xbb\xbf' && sed 's/differs/reproduced/; s/$/\r/' claims.csv; } >wrong.csv
expect_status 1 bloomlab reproduce --claims wrong.csv high --out wrong --json
expect_text stderr "high: 'differs' is not the verdict recorded"
expect_equal "$(jq '.claims[0].false_positives' stdout)" "$(jq '.claims[1].false_positives' all.json)"

# expect_refusal TEXT SED_SCRIPT
expect_refusal() {
    sed "$2" claims.csv >bad.csv
    expect_error "$1" bloomlab reproduce --claims bad.csv --out never
}
expect_refusal "no column 'metric'" 1s/metric/measure/
expect_refusal "metric takes fpr" 2s/fpr/rate/
expect_refusal "not 'n'" 2s/keys=/n=/
expect_refusal "value takes a number" 2s/0.147/about/
expect_refusal "used twice" 3s/high/right/
expect_refusal "expected takes" 2s/reproduced/yes/
expect_refusal "only as ratios" 7s/variant=simd//
expect_refusal "has no claims" 1!d
expect_refusal "repeats an earlier one" 2s/keys=20k/"keys=20k keys=30k"/
expect_refusal "'expectd'" 1s/expected/expectd/
expect_error "no claim has the id 'rig'" bloomlab reproduce --claims claims.csv rig --out never
[[ ! -e never ]] || fail "a refused run left a directory"


# A spreadsheet's dialect: a separator line, decimal commas and capitals.
printf '%s\n' 'sep=;' 'id;source;variant;config;metric;value' \
    'local;Mine;classic:k=3;keys=20k bits_per_key=4;FPR;0,147' >dialect.csv
expect_status 0 bloomlab reproduce --claims dialect.csv --out dialect --json
expect_json stdout '.claims[0] | .published == 0.147 and .verdict == "reproduced"'

# An FPR too low to probe comes from the tables. Blocks need 33 bits per key to match 24.
printf '%s\n' id,source,credit,basis,variant,config,metric,value \
    'low,Mine,Read second-hand,measured,blocked:block_bits=512,bits_per_key=24,matching_bits,28' >low.csv
expect_status 0 bloomlab reproduce --claims low.csv --out low
expect_text stdout "(table FPR)  "
grep -Eq '^Mine +1 +0 +1 +1 +0 +1 ' stdout || fail "the summary does not count one that differs"

# A time is never "reproduced", and a growing filter is never full.
expect_json all.json '.claims[5].verdict | IN("differs", "inconclusive")'
printf '%s\n' id,source,variant,config,metric,value \
    'growing,Mine,scalable,bytes=10kB capacity=1k keys=full,keys,5000' >growing.csv
expect_status 0 bloomlab reproduce --claims growing.csv --out growing --json
expect_json stdout '.claims[0].verdict == "not-run"'
