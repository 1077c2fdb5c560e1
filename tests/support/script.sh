# shellcheck shell=bash
# Sourced by script tests. It moves to a scratch directory and puts the built program on PATH.
# ctest sets BLOOMLAB, SOURCE_DIR, BUILD_DIR, CC and CXX. Exit status 77 means "skipped".
set -Eeuo pipefail
shopt -s inherit_errexit

PATH=$(dirname "$BLOOMLAB"):$PATH
scratch=$(mktemp -d)
# advise refuses to rank on a busy machine. A test that fails after such a refusal is skipped, unless
# it sets expects_busy_machine.
finish_test() {
    local status=$?
    if ((status != 0)) && [[ ! -v expects_busy_machine ]] &&
        grep -rqsIE '"disturbed": true|No ranking: the machine is busy' "$scratch" --exclude-dir=prefix; then
        echo "Skipped: the machine is too busy for advise" >&2
        status=77
    fi
    rm -rf "$scratch"
    exit "$status"
}
trap finish_test EXIT
trap 'echo "${BASH_SOURCE[0]}:$LINENO: failed: $BASH_COMMAND" >&2' ERR
cd "$scratch"

fail() {
    echo "${BASH_SOURCE[-1]}:${BASH_LINENO[-2]}: $*" >&2
    exit 1
}

# expect_status STATUS COMMAND...: leaves the command's output in the files stdout and stderr.
expect_status() {
    local expected=$1 status=0
    shift
    "$@" >stdout 2>stderr || status=$?
    [[ $status == "$expected" ]] || fail "'$*' gave status $status, not $expected: $(<stderr)"
}

# expect_error TEXT COMMAND...: status 2 and one line of error, which holds the text.
expect_error() {
    local text=$1
    shift
    expect_status 2 "$@"
    [[ -n $text && $(wc -l <stderr) == 1 && $(<stderr) == *"$text"* ]] ||
        fail "'$*' should give one line with '$text', but gave: $(<stderr)"
}

# expect_equal ACTUAL EXPECTED
expect_equal() {
    [[ $1 == "$2" ]] || fail "got '$1', not '$2'"
}

# expect_text FILE TEXT
expect_text() {
    [[ -n $2 && $(<"$1") == *"$2"* ]] || fail "'$2' is not in $1: $(head -c 2000 "$1")"
}

# expect_no_text FILE TEXT: the file is not empty, and does not hold the text.
expect_no_text() {
    [[ -s $1 && $(<"$1") != *"$2"* ]] || fail "$1 is empty or holds '$2': $(head -c 2000 "$1")"
}

# expect_json FILE JQ_CONDITION: the file is one JSON document, and the condition gives only `true`.
# `jq -e` alone accepts empty input, and judges only the last of several results.
expect_json() {
    local verdict
    verdict=$(jq --slurp "length == 1 and ([.[0] | ($2)] | length > 0 and all(. == true))" "$1") ||
        verdict=error
    [[ $verdict == true ]] || fail "'$2' does not hold in $1: $(head -c 2000 "$1")"
}
