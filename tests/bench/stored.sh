#!/usr/bin/env bash
# The commands on a stored run of schema 1, whole and damaged.
# shellcheck source=tests/support/script.sh
source "$SOURCE_DIR/tests/support/script.sh"

copy_golden_run() {
    rm -rf run
    cp -r "$SOURCE_DIR/tests/bench/golden" run
}

# It has one variant entered twice, whose times differ by noise alone.
copy_golden_run
expect_status 0 bloomlab bench --resume run --no-plots
expect_text stdout "no difference in 3 of 3 timings"
diff -r run "$SOURCE_DIR/tests/bench/golden"

expect_status 0 bloomlab bench --repeat run --dry-run --json
expect_json stdout '.cells | length == 24 and all(.capacity == 250000)'

# The same verdict can fail: here the second entry takes half as long again.
awk -F, -v OFS=, '$2 ~ /#2/ { $21 *= 1.5 } 1' "$SOURCE_DIR/tests/bench/golden/samples.csv" \
    >run/samples.csv
expect_status 0 bloomlab bench --resume run --no-plots
expect_text stdout "no difference in 0 of 3 timings"

copy_golden_run
sed -i 's/"schema": 1/"schema": 2/' run/run.json
expect_error "needs a later release" bloomlab plot run

copy_golden_run
sed -i '3s/,250000,/,many,/' run/samples.csv
expect_error "row 3: 'many' is not a valid capacity" bloomlab plot run

# Times from another machine are never continued.
copy_golden_run
sed -i 's/"complete": true/"complete": false/' run/run.json
expect_error "another machine or build" bloomlab bench --resume run --no-plots
