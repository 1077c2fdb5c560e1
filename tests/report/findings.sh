#!/usr/bin/env bash
# The findings and the marks in the tables, from figures with known winners.
# shellcheck source=tests/report/synthetic.sh
source "$SOURCE_DIR/tests/report/synthetic.sh"

# add_filter VARIANT BYTES BATCH_NS SINGLE_NS [FALSE_POSITIVES]
add_filter() {
    add_timing "$3" variant="$1" bytes="$2"
    add_timing "$4" variant="$1" bytes="$2" batch=0
    add_accuracy "${5:-10000}" variant="$1" bytes="$2"
}

create_run run '.plugin_sha256 = {} | .plugin_forgets = {aging: true}'
add_filter classic 1200000 5 3
add_filter simd 1400000 1 6
add_filter blocked 1300000 1.02 7
add_filter cuckoo 1500000 2 8
add_filter counting 4800000 9 9
add_filter fuse 1100000 3 9
add_timing 9 variant=cuckoo bytes=1500000 operation=remove
add_timing 9 variant=counting bytes=4800000 operation=remove
# Each of these would win every finding.
for label in window scalable exact aging; do
    add_filter $label 500000 0.1 0.1
done
add_filter sloppy 500000 0.1 0.1 50000
add_accuracy 10000 experiment=tradeoff variant=fuse bytes=1100000

bloomlab plot run 2>stderr | tr -s ' \n' ' ' >tables
sed -E 's/<[^>]*>/ /g' run/plots/report.html | tr -s ' \n' ' ' >page
while IFS='|' read -r title winners value; do
    expect_text tables "$title: $winners, $value"
    expect_text page "$title $winners $value"
done <<'END'
Fastest in batches|simd, blocked (tie)|1
Fastest in single calls|classic|3
Fastest that removes, in batches|cuckoo|2
Smallest|fuse|8.8
Smallest that adds|classic|9.6
Smallest that removes|cuckoo|12
END
for text in "window (forgets keys)" "aging (forgets keys)" "scalable (grows)" \
    "sloppy (over the target)"; do
    expect_text tables "$text"
done

grep -o '<h[23][^<]*' run/plots/report.html | sed 's/.*>//' >headings
expect_equal "$(sed -n '1p;8p' headings | xargs -d '\n')" "Findings Lookup time against memory"
expect_equal "$(grep -oP 'best">\K[0-9.]+(?= ±)' run/plots/report.html | xargs)" "1.00 1.02 9.00 9.00 3.00"

# 8.8 bits over log2(100).
grep -qE '^0\.01 1\.3245' run/plots/space-overhead.gp || fail "space-overhead lacks fuse's ratio"

# Release 0.1 did not record whether a plug-in is static.
create_run old
add_filter classic 1200000 5 3
add_filter xor 1000000 5 3
bloomlab plot old >tables 2>stderr
expect_text tables "Smallest: xor"
expect_text tables "Smallest that adds: classic"
