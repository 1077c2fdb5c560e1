#!/usr/bin/env bash
# bench --keys on files as people have them.
# shellcheck source=tests/support/script.sh
source "$SOURCE_DIR/tests/support/script.sh"

measure_fprs() {
    expect_status 0 bloomlab bench --experiment overview --operation accuracy --variant classic \
        --variant exact --no-plots --json "$@"
}

# 30% repeats: each key counts once, and the held-out half is really absent.
{ seq -f 'key %g' 7000; seq -f 'key %g' 3000; } >dirty.txt
measure_fprs --keys dirty.txt --out dirty
expect_text stderr "10,000 lines, of which 3,000 are repeats"
expect_json stdout '.rows | all(.keys == 3500 and .probes <= 3500 and .probes > 3450)'
expect_json stdout '.rows[] | select(.variant == "exact") | .measured_fpr == 0'

# CRLF, a byte-order mark, blank lines and no last newline change nothing.
{ printf '\xef\xbb\xbf'; seq -f 'key %g' 7000 | sed 's/$/\r\n/' | head -c -3; } >saved.txt
measure_fprs --keys saved.txt --out saved
expect_equal "$(jq .key_file.sha256 saved/run.json)" "$(jq .key_file.sha256 dirty/run.json)"

# 10% of the probes are members, and some repeat.
{ seq -f 'key %g' 6001 16000; seq -f 'key %g' 9001 9500; } >probes.txt
measure_fprs --keys dirty.txt --absent probes.txt
expect_text stderr "500 are repeats and 1,000 are members"
expect_json stdout '.rows | all(.keys == 7000 and .probes <= 9000 and .probes > 8950)'
expect_json stdout '.rows | map(.measured_fpr) | .[0] < 0.02 and .[1] == 0'

# Every experiment works on the smallest file.
printf 'a\nb\n' >two.txt
expect_status 0 bloomlab bench --keys two.txt --variant simd --variant cuckoo --repetitions 1 \
    --batch 4096 --no-plots

: >empty.txt
expect_error "has no keys" bloomlab bench --keys empty.txt
expect_error "no key that is absent" bloomlab bench --keys two.txt --absent two.txt
expect_error "only 3,500 distinct keys" bloomlab bench --keys dirty.txt -n 4000

# A repeat finds its keys by their content.
mv dirty.txt moved.txt
expect_status 0 bloomlab bench --repeat dirty --keys moved.txt --no-plots
expect_error "not those that the run was made with" bloomlab bench --repeat dirty --keys probes.txt

# The options of the key reader apply, and a run stores them.
{ echo 'id;name' && seq -f '%g;same' 2000; } | gzip >table.csv.gz
expect_status 0 bloomlab bench --keys table.csv.gz --csv-column id --delimiter ';' --key-type u64 \
    --variant simd --operation accuracy --no-plots --out column
expect_text stderr '2,000 lines, of which 0 are repeats'
expect_status 0 bloomlab bench --repeat column --no-plots
expect_text stderr '2,000 lines, of which 0 are repeats'
expect_error '--keys FILE is required' bloomlab bench --field 2
