# shellcheck shell=bash source=../support/script.sh
source "$SOURCE_DIR/tests/support/script.sh"

# The recorded verdicts hold under a seed other than the reference run's.
expect_status 0 bloomlab reproduce --seed 1 --out run --json
expect_json stdout '[.claims[] | select(.verdict == "reproduced")] | length >= 220'
expect_json stdout 'all(.claims[]; .verdict == "reproduced" or .why != "")'
