#!/usr/bin/env bash
# bloomlab query in pipes, and on bad files.
# shellcheck source=tests/support/script.sh
source "$SOURCE_DIR/tests/support/script.sh"

seq 1 2 200000 >odd
seq 200000 >all
bloomlab build -o f --variant classic --fpr 1e-9 odd

bloomlab query f all | cmp - odd
bloomlab query --invert f - <all | cmp - <(seq 2 2 200000)
expect_equal "$(bloomlab query --count f all)" 100000
expect_status 1 bloomlab query --count --invert f odd
expect_equal "$(<stdout)" 0
expect_status 1 bloomlab query f </dev/null

# Each result is printed before the next key is read.
coproc query { bloomlab query f; }
pid=$!
for key in 1 3 5; do
    printf '2\n%s\n' $key >&"${query[1]}"
    read -r -t 20 answer <&"${query[0]}"
    expect_equal "$answer" $key
done
input_fd=${query[1]}
exec {input_fd}>&-
wait $pid

bloomlab query f < <(yes 1) 2>stderr | head -1 >out
expect_equal "$(cat out stderr)" 1
expect_error 'No space left' bash -c 'bloomlab query f all >/dev/full'
expect_error 'No space left' bash -c 'bloomlab query --count f all >/dev/full'

head -c 1000 f >short
expect_error 'short: cut short' bloomlab query short all
expect_error 'cut short' bloomlab info - < <(cat short)
expect_error 'more follows' bloomlab info - < <(cat f f)
cp f flipped
printf 'garbage' | dd of=flipped bs=1 seek=5000 conv=notrunc status=none
expect_error 'checksum' bloomlab query flipped all
expect_error 'all: not a filter' bloomlab query all f
expect_error 'whole Parquet file' bloomlab info - <<<PAR1...
expect_error 'cannot both' bloomlab query -
expect_error FILTER bloomlab query
