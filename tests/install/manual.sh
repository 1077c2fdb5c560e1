#!/usr/bin/env bash
# The man page and the completion know all that --help does, and the README shows the example.
# shellcheck source=tests/install/common.sh
source "$SOURCE_DIR/tests/install/common.sh"

LC_ALL=C.UTF-8 MANWIDTH=200 man --warnings -l "$BUILD_DIR/generated/bloomlab.1" >page 2>warnings
expect_equal "$(<warnings)" ''
# shellcheck source=harness/cli/completion.bash
source "$BUILD_DIR/generated/bloomlab.bash"

offers() {
    COMP_WORDS=(bloomlab "$@")
    COMP_CWORD=$#
    _bloomlab bloomlab "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
    printf '%s\n' "${COMPREPLY[@]}" | sort
}

bloomlab --help | awk '/^  [a-z]/ { print $1 }' >commands
expect_text commands dedup
while read -r command; do
    expect_text <(offers '') "$command"
    awk -v name="$command" '/^   bloomlab / { inside = $2 == name } inside' page >section
    bloomlab "$command" --help | grep -oP '^  (-., |    )\K--[a-z-]+' | grep -v -- --usage |
        sort -u >options
    offers "$command" -- | uniq | diff - options
    while read -r option; do
        [[ $option == --help ]] || expect_text section "$option"
    done <options
done <commands
expect_equal "$(offers build --variant c)" $'classic\ncounting\ncuckoo'
expect_equal "$(offers query --isa = sc)" scalar

awk '/^```/ { inside = $0 == "```c"; next } inside' "$SOURCE_DIR/README.md" | diff - "$example"
