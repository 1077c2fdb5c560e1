#!/usr/bin/env bash
# shellcheck disable=SC2016 # the dollar signs in single quotes are jq's
# shellcheck source=tests/support/script.sh
source "$SOURCE_DIR/tests/support/script.sh"

animals=(--add cat --add dog --add owl --add fox --add bee --add elk)
seq -f 'word%g' 2000 >words

# The set bits are the keys' positions and no others, at sizes that are not whole bytes too.
for m in 1 2 7 33 100 1025; do
    bloomlab explain -m "$m" -k 3 "${animals[@]}" --json >out
    expect_json out "(.bits | length) == $m and all(.keys[]; length == 3)"
    expect_json out '([.keys[][]] | unique) == (.bits | explode | indices(49))'
    expect_status 0 bloomlab explain -m "$m" -k 3 "${animals[@]}" --query yak
done

# Each answer follows from the bits, and all three kinds occur.
mapfile -t queries < <(head -n 200 words | sed 's/^/--query=/')
bloomlab explain "${animals[@]}" --query cat "${queries[@]}" --json >out
expect_json out '[.queries[].answer] | unique == ["absent", "false-positive", "present"]'
expect_json out '.bits as $bits | all(.queries[];
    .zero == ([.positions[] | select($bits[.:. + 1] == "0")] | first)
    and (.answer == "absent") == (.zero != null))'
first=$(jq -r 'first(.queries[] | select(.answer == "false-positive")).key' out)

# The search finds that same word, skips added keys, and reads a list saved on Windows.
{ printf '\xef\xbb\xbfcat\r\n\r\n' && sed 's/$/\r/' words; } >windows
bloomlab explain "${animals[@]}" --find-false-positive windows --json >out
expect_json out ".false_positive | .key == \"$first\" and .absent == 2000"
expect_json out '(.false_positive.passed - 2000 * .fpr | fabs) < 5 * (2000 * .fpr | sqrt)'
bloomlab explain "${animals[@]}" --find-false-positive - <words >text
expect_text text "query \"$first\""
expect_text text 'never added: a false positive'
bit=$(jq '.false_positive.positions[0]' out)
owner=$(jq -r "first(.keys | to_entries[] | select(.value | index($bit))).key" out)
expect_text text "Bit $bit was set by \"$owner\""

bloomlab explain -m 1M --add cat --find-false-positive words >text
expect_text text 'No false positive among 2,000 absent words'
bloomlab explain -m 1M --add cat --find-false-positive words --json >out
expect_json out '.false_positive == null'

# The rendering shows the same bits, over as many bands as it takes, and names the deciding zero.
bloomlab explain -m 70 "${animals[@]}" --query yak >text
bloomlab explain -m 70 "${animals[@]}" --query yak --json >out
expect_equal "$(sed -n 's/the filter$//p' text | tr -d ' \n')" "$(jq -r .bits out)"
zero=$(jq '.queries[0].zero' out)
expect_text text "Bit $zero is 0"
grep -qE "^.{$((zero % 32 * 2))}X.* query \"yak\"" text
bloomlab explain -m 1 -k 1 --add a --add b --add a >text
expect_text text 'Bit 0 is shared by "a" and "b".'
bloomlab explain -m 1 -k 2 --add a --query b >text
expect_text text '"b" reads bits 0, 0 again'
expect_equal "$(grep -c 'was set by' text)" 1

# Colour only on a terminal, and never from a key.
run_on_terminal() {
    env -u NO_COLOR TERM=xterm "$@" script -qec 'bloomlab explain --add cat --query dog' /dev/null
}
[[ $(run_on_terminal) == *$'\e[1;31mX'* ]] || fail 'no colour on a terminal'
[[ $(run_on_terminal NO_COLOR=1) != *$'\e'* ]] || fail 'colour despite NO_COLOR'
[[ $(bloomlab explain --add $'\e[2J' --query dog) != *$'\e'* ]] || fail 'an escape in a pipe'
bloomlab explain --add $'\xff' --add $'\xfe' --add '' --add 'a"b' --json >out
expect_json out '.keys | keys == ["", "\\xfe", "\\xff", "a\"b"]'

# Each block variant keeps a key in one block, and simd sets one bit in each word.
for layout in blocked,64 blocked:block_bits=512,512 simd,256 simd:word_bits=64,512; do
    block_bits=${layout##*,}
    options=(--variant "${layout%,*}" -m 2100 "${animals[@]}" --query yak)
    bloomlab explain "${options[@]}" --json >out
    expect_json out '([.keys[][]] | unique) == (.bits | explode | indices(49))'
    expect_json out "(.bits | length) == 2048 and all(.keys[]; map(. / $block_bits | floor) | unique | length == 1)"
    if [[ $layout == simd* ]]; then
        expect_json out "all(.keys[]; map(. % $block_bits * 8 / $block_bits | floor) | sort == [range(8)])"
    fi
    # The rendering of the query shows its block, and marks the deciding zero.
    bloomlab explain "${options[@]}" | sed -n '/query "yak"$/,/^$/p' | grep '^ *[0-9]' >text
    zero=$(jq '.queries[0].zero' out)
    expect_equal "$(awk '{ printf "%s", $2 }' text)" \
        "$(jq -r --argjson first $((zero - zero % block_bits)) ".bits[\$first:\$first + $block_bits]" out)"
    expect_equal "$(awk 'index($3, "X") { print $1 + index($3, "X") - 1 }' text)" "$zero"
done

# A counter is the number of adds that chose it, repeats included.
bloomlab explain --variant counting --add cat --add cat --add owl --query ram --json >out
expect_json out '[.keys.cat[], .keys.cat[], .keys.owl[]] as $all
    | .cells == [range(32) as $i | $all | indices($i) | length]'
bloomlab explain --variant counting --add cat --add cat --add owl --query ram >text
expect_equal "$(sed -n 's/the filter$//p' text | tr -d ' ')" "$(jq -r '.cells | join("")' out)"
expect_text text "Counter $(jq '.queries[0].zero' out) is 0"

# An overfilled cuckoo filter evicts, stashes and refuses. The reported placements account for every
# slot, also when 4-bit fingerprints collide, and only a refused key can be absent.
mapfile -t keys < <(head -n 30 words | sed 's/.*/--add=&\n--query=&/')
for seed in 0 1 2 3 4; do
    for fp_bits in 4 11; do
        options=(--variant "cuckoo:fp_bits=$fp_bits" --seed "$seed" "${keys[@]}")
        bloomlab explain "${options[@]}" --json >out
        expect_json out '([.cells | to_entries[] | select(.value > 0) | [(.key / 2 | floor), .value]] | sort)
            == ([.placements[] | select(.bucket | type == "number") | [.bucket, .fingerprint]] | sort)'
        expect_json out '[.placements[].bucket | strings] | unique == ["refused", "stash"]'
        expect_json out 'all([.placements, .queries] | transpose[];
            (.[0].bucket == "refused") == (.[1].answer != "present"))'
    done
done
bloomlab explain "${options[@]}" >text
expect_text text 'To make room, "word'
expect_text text 'its hash is in the stash'
expect_text text 'refused'
read -r key fingerprint bucket < <(jq -r '.placements[0] | "\(.key) \(.fingerprint) \(.bucket)"' out)
grep -qE "^ +$bucket  .*\[$(printf %03x "$fingerprint")\].*\"$key\"=.*<- finds \"$key\"" text
bloomlab explain --variant cuckoo "${animals[@]}" --find-false-positive words >text
grep -qE 'Its fingerprint is .., which bucket . holds for "(cat|dog|owl|fox|bee|elk)"' text

expect_error 'only classic, blocked' bloomlab explain --variant fuse
for spec in cuckoo:semi_sorted=1 simd:stride=1 simd:blocks=2; do
    expect_error "${spec#*:} cannot be drawn" bloomlab explain --variant "$spec"
done
expect_error 'at least 256 bits' bloomlab explain --variant simd -m 32
expect_error "no parameter 'k'" bloomlab explain --variant cuckoo -k 3
expect_error 'k is given twice' bloomlab explain --variant blocked:k=2 -k 3
expect_error '-m' bloomlab explain -m 0
expect_error '-k' bloomlab explain -k 65
expect_error 'missing' bloomlab explain --find-false-positive missing
expect_error 'cat' bloomlab explain cat
