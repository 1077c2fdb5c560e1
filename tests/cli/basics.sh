# shellcheck shell=bash source=../support/script.sh
source "$SOURCE_DIR/tests/support/script.sh"

bloomlab --help >help
mapfile -t commands < <(awk '/^  [a-z]/ { print $1 }' help)
((${#commands[@]} >= 15)) || fail "too few commands in the help"
for command in "${commands[@]}"; do
    expect_status 0 bloomlab "$command" --help
    expect_text stdout "Usage: bloomlab $command"
    expect_error "--no-such-option" bloomlab "$command" --no-such-option
    # No prefix of an option stands for it.
    options=$(bloomlab "$command" --help | grep -oE '^ +(-., )?--[a-z0-9-]+' | grep -oE -- '--.*')
    for option in $options; do
        [[ $option == --help || $option == --usage ]] || grep -qxF -- "${option%?}" <<<"$options" ||
            expect_error "cannot be abbreviated" bloomlab "$command" "${option%?}"
    done
done

expect_error "a command is needed" bloomlab
expect_error "no command 'a\\x0ab'" bloomlab $'a\nb'
expect_error "unexpected argument 'extra'" bloomlab list extra
expect_error "requires an argument" bloomlab check --variant
expect_error "standard output" bash -c 'bloomlab list >/dev/full'

for number in -1 1.5 nan inf 1e30 12x "" 1,5 18446744073709551616; do
    expect_error "--seed takes a whole number" bloomlab check --seed "$number"
done
for fpr in 0 1 2 -0.1 nan 0.01x 100% 0,01; do
    expect_error "--fpr takes a rate" bloomlab plan -n 1000 --fpr "$fpr"
done
expect_error "comma cannot stand inside a number" bloomlab bench -n 10,000

bloomlab list --json --isa scalar >list.json
expect_json list.json '.tier == "scalar" and (.variants[] | select(.name == "fuse") | .can == ["static"])'
expect_json list.json '.variants[] | select(.name == "cuckoo") | .parameters[] | select(.name == "bucket") | .default == "4"'
foreign=$(jq -r '["neon", "avx2"] - .tiers | first' list.json)
expect_error "$foreign" bloomlab list --isa "$foreign"
expect_error "--isa takes" bloomlab list --isa sse9
expect_error BLOOMLAB_ISA env BLOOMLAB_ISA=sse9 bloomlab list
