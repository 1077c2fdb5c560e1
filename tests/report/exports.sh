#!/usr/bin/env bash
# plot --format and --paper, read back by other programs.
# shellcheck source=tests/report/synthetic.sh
source "$SOURCE_DIR/tests/report/synthetic.sh"

# add_filters SIMD_NS
add_filters() {
    add_timing "$1" variant=simd
    add_timing 4 variant='=a_b,"c"%\d'
    add_accuracy 10000 variant=simd
    add_timing 0.5 variant=classic false_negatives=1
}
create_run after
add_filters 3
create_run before
add_filters 2

bloomlab plot before --format csv >summary.csv 2>stderr
[[ ! -e before/plots ]] || fail "--format drew plots"
expect_text stderr "FAILED: classic"
sqlite3 -json :memory: '.import --csv summary.csv t' 'select * from t' >rows.json
expect_json rows.json 'length == 3 and any(.label == "\u0027=a_b,\"c\"%\\d")'
expect_json rows.json "$near"'.[] | select(.label == "simd" and .operation == "lookup") |
    (.ns_per_key | tonumber | near(2)) and (.ns_per_key_high | tonumber | near(2.007))'
expect_json rows.json '.[] | select(.operation == "accuracy") |
    .measured_fpr == "0.01" and (.measured_fpr_low | tonumber | . > 0.009 and . < 0.01)'

bloomlab plot before --format latex >tables.tex 2>stderr
expect_text tables.tex 'simd & \textbf{2.00 ± 1\%} '"\\\\"
expect_text tables.tex '=a\_b,"c"\%\textbackslash{}d & 4.00'

bloomlab plot before --format gbench >before.json 2>stderr
bloomlab plot after --format gbench >after.json 2>stderr
/usr/bin/python3 -B /usr/share/benchmark/compare.py --dump_to_json changes.json \
    benchmarks before.json after.json >comparison
expect_json changes.json "$near"'.[] | select(.name | test("^simd/.*_median$")) |
    .measurements[0].time | near(0.5)'
expect_json changes.json '[.[] | select(.name | startswith("simd/")) | .utest.time_pvalue | numbers] |
    length == 1 and .[0] < 0.01'

expect_error "gbench" bloomlab plot before --format xml
expect_error "give one" bloomlab plot before --format csv --json

bloomlab plot before --paper >tables 2>stderr
for layout in 1col:237 2col:504; do
    pdf=before/plots/summary-${layout%:*}.pdf
    pdfinfo "$pdf" >info
    grep -qE "^Page size: +${layout#*:}" info || fail "$(<info)"
    pdftohtml -xml -zoom 3 -stdout "$pdf" >text.xml
    min_size=$(grep -oP 'fontspec.*? size="\K\d+' text.xml | sort -n | sed -n 1p)
    ((min_size >= 3 * 7)) || fail "$pdf has text of $min_size / 3 pt"
    expect_text text.xml "bits per key"
    expect_no_text text.xml "Lookup time against memory"
done
expect_text before/plots/summary-caption.txt "1M keys"
