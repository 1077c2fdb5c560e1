# shellcheck shell=bash source=script.sh
# Each assertion in script.sh fails on input that violates it.
source "$SOURCE_DIR/tests/support/script.sh"

expect_failure() {
    if ("$@") 2>/dev/null; then
        fail "'$*' passed"
    fi
}

echo '{"values": [1, 2], "none": []}' >document.json
echo '{"a": 1} {"a": 2}' >two_documents.json
echo '{"a": ' >truncated.json
: >empty.json

expect_json document.json '.values[] > 0'
expect_failure expect_json document.json '.values[] > 1'
expect_failure expect_json document.json '.none[] > 0'
expect_failure expect_json document.json '.values'
expect_failure expect_json document.json '.values | no_such_function'
expect_failure expect_json two_documents.json '.a == 2'
expect_failure expect_json truncated.json 'true'
expect_failure expect_json empty.json 'true'
expect_failure expect_json missing.json 'true'

expect_failure expect_equal 1 2
expect_failure expect_status 0 false
expect_failure expect_error cause bash -c 'echo other >&2; exit 2'
expect_failure expect_error cause bash -c 'echo cause >&2; exit 1'
expect_failure expect_error '' bash -c 'echo cause >&2; exit 2'
expect_failure expect_text document.json absent
expect_failure expect_text document.json ''
expect_failure expect_text document.json $'absent\nvalues'
expect_failure expect_no_text document.json values
expect_failure expect_no_text empty.json values
