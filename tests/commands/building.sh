#!/usr/bin/env bash
# bloomlab build and info.
# shellcheck source=tests/commands/common.sh
source "$SOURCE_DIR/tests/commands/common.sh"

variants=(classic blocked simd counting cuckoo scalable fuse)
seq 5000 >keys
seq 10000 >double
seq -f 'absent-%g' 100000 >absent

for variant in "${variants[@]}"; do
    bloomlab build -o f --variant "$variant" keys
    bloomlab query f keys | cmp - keys
    bloomlab info --json f >info.json
    expect_json info.json "(.variant | startswith(\"$variant\")) and .capacity == 5000"
    expect_json info.json '(.estimated_keys - 5000 | fabs) < 150 and (.overfull | not)'
    # The FPR that info predicts matches the measured one, within five standard deviations.
    hits=$(bloomlab query --count f absent)
    expect_json info.json "(.model_fpr * 1e5) as \$mean | ($hits - \$mean | fabs) < 5 * (\$mean | sqrt)"

    # Only the multisets are sized for repeats.
    cat keys keys keys | bloomlab build -o f --variant "$variant"
    bloomlab query f keys | cmp - keys
    bloomlab info --json f >info.json
    case $variant in
    counting) expect_json info.json '.capacity == 15000' ;;
    cuckoo) expect_json info.json '.capacity >= 15000' ;;
    *) expect_json info.json '.capacity == 5000' ;;
    esac

    bloomlab build -o f --variant "$variant" -n 1 </dev/null
    for count in 1 2; do
        seq $count | bloomlab build -o f --variant "$variant"
        expect_equal "$(seq $count | bloomlab query --count f)" $count
        (($(stat -c %s f) < 2000)) || fail "$variant is large for $count keys"
    done
    seq 3 | bloomlab build -o f --variant "$variant" --fpr 0.99
    expect_equal "$(seq 3 | bloomlab query --count f)" 3

    if [[ $variant != scalable ]]; then
        expect_refusal f ' -n' bloomlab build -o f --variant "$variant" -n 5000 double
        expect_text stderr 'the file is unchanged'
    fi
    if [[ $variant != cuckoo ]]; then
        bloomlab build -o f --variant "$variant" -n 5000 < <(yes again | head -100000) 2>stderr
        [[ $variant != counting ]] || expect_text stderr stuck
        expect_equal "$(bloomlab query f <<<again)" again
    fi
done

# Sizes and seeds.
bloomlab build -o f --memory 64KiB --seed 18446744073709551615 keys
bloomlab info --json f >info.json
expect_json info.json '.bytes == 65536 and .seed == "18446744073709551615"'
bloomlab query f keys | cmp - keys
bloomlab build -o f --variant classic --bits-per-key 16 -n 10k keys
bloomlab info f >info.txt
expect_text info.txt '20,000 bytes'

# Bad options are reported before any input is read, and nothing is written.
mkfifo idle_input
exec 3<>idle_input
expect_early_error() {
    expect_error "$1" bloomlab build -o new "${@:2}" <&3
    [[ ! -e new ]] || fail "a file was written for ${*:2}"
}
for rate in 0 1 2 -0.1 nan 0.01x; do
    expect_early_error --fpr --fpr "$rate"
done
expect_early_error '-n ' -n -1
expect_early_error '-n ' -n 9223372036854775808
expect_early_error floor -n 500M --fpr 1e-12
expect_early_error 'only one' --fpr 1% --memory 1MB
expect_early_error nonsense --variant nonsense
expect_early_error 'k ' --variant classic:k=0
expect_early_error Parquet --format parquet --variant classic
expect_early_error Parquet --format parquet --seed 1
expect_early_error --format --format csv
expect_early_error 'No such file' -o missing/new
expect_early_error 'Is a directory' -o .
expect_error '-o FILTER' bloomlab build keys

# A full disk, and pipes.
expect_refusal f 'File too large' prlimit --fsize=2048 bloomlab build -o f keys
expect_error 'No space left' bloomlab build -o /dev/full keys
bloomlab build -o - -n 1M keys | bloomlab query - keys | cmp - keys
bloomlab query <(bloomlab build -o /dev/stdout -n 1M keys) keys | cmp - keys
expect_equal "$(find . -name '.?*')" ''
expect_early_error 'needs -n' --variant window

# This table is large enough for bulk adds, and takes the keys in several calls.
seq 3000000 >many
large=(bloomlab build --variant classic:k=5 --memory 72MiB many)
"${large[@]}" -o f -n 3M
expect_equal "$(bloomlab query --count f many)" 3000000
"${large[@]}" -o - -n 3M --threads 2 | cmp - f
"${large[@]}" -o - --threads 3 | cmp - f
