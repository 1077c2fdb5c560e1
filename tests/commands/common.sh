# shellcheck shell=bash
# Shared by the scripts that test the commands on filter files.
# shellcheck source=tests/support/script.sh
source "$SOURCE_DIR/tests/support/script.sh"

# expect_refusal FILE TEXT COMMAND...: an error that holds the text, and the file is unchanged.
expect_refusal() {
    cp "$1" before
    expect_error "${@:2}"
    cmp "$1" before
}

# expect_no_output COMMAND...: status 0, and nothing is printed.
expect_no_output() {
    expect_status 0 "$@"
    expect_equal "$(cat stdout stderr)" ''
}

# append_output FILE COMMAND...: the size limit ends a command that reads its own output.
append_output() (
    ulimit -f 9999
    "${@:2}" >>"$1"
)

# Runs each test_* function, or those that match the pattern $TESTS, in a directory of its own.
run_tests() {
    local test count=0
    for test in $(compgen -A function -X "!${TESTS:-*}" test_); do
        echo "$test"
        mkdir "$test"
        (
            cd "$test"
            "$test"
        )
        count=$((count + 1))
    done
    ((count > 0)) || fail "no test was run"
}
