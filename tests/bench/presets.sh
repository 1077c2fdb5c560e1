#!/usr/bin/env bash
# The presets at their real sizes.
# shellcheck source=tests/support/script.sh
source "$SOURCE_DIR/tests/support/script.sh"

for preset in lesson quick; do
    bloomlab bench --preset "$preset" --out "$preset" --json >rows.json
    expect_json rows.json '.rows | length > 50 and all(.false_negatives == 0)'
    [[ -s $preset/plots/report.html ]] || fail "$preset gave no report"
done
