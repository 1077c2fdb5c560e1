#!/usr/bin/env bash
# Files that earlier releases wrote must still open and answer as they did. Never remake them.
# For a new variant or format version, `golden.sh --record NAME OPTION...` builds one more.
# shellcheck source=tests/support/script.sh
source "$SOURCE_DIR/tests/support/script.sh"
golden=$SOURCE_DIR/tests/files/golden

# Lengths from 1 to 300 bytes reach every branch of the hash.
awk 'BEGIN { for (i = 1; i <= 300; i++) printf "%0" i "d\n", i }' >members
seq -f 'other-%g' 20000 >others

answers() {
    bloomlab query --invert "$@" others | sha256sum | cut -d ' ' -f 1
}

if [[ ${1-} == --record ]]; then
    [[ ! -e $golden/$2 ]] || fail "$2 exists"
    bloomlab build -o "$golden/$2" "${@:3}" members
    echo "$2 $(answers "$golden/$2")" >>"$golden/answers.txt"
    exit
fi

while read -r name expected; do
    for isa in scalar auto; do
        bloomlab query --isa $isa "$golden/$name" members | cmp - members
        expect_equal "$name $(answers --isa $isa "$golden/$name")" "$name $expected"
    done
    bloomlab info --json "$golden/$name" | jq -r '.variant | split(":")[0]' >>covered
done <"$golden/answers.txt"

bloomlab list --json | jq -r '.variants[] | select(.origin == "built-in") | .name' | sort >variants
sort -u covered | diff - variants

# A stored chain still grows, and a stored multiset still gives its keys back.
cp "$golden"/v1-{scalable,counting,cuckoo}.bloom .
bloomlab add v1-scalable.bloom others
expect_equal "$(cat members others | bloomlab query --count v1-scalable.bloom)" 20300
for name in v1-counting.bloom v1-cuckoo.bloom; do
    bloomlab remove $name members
    expect_status 1 bloomlab query $name members
done
