#!/usr/bin/env bash
# bloomlab add and remove.
# shellcheck source=tests/commands/common.sh
source "$SOURCE_DIR/tests/commands/common.sh"

seq 3000 >first
seq 3001 5000 >second
seq 5001 10000 >too_many
cat first second >both

for variant in classic blocked simd counting cuckoo; do
    bloomlab build -o f --variant $variant -n 5000 first
    bloomlab add f second
    bloomlab query f both | cmp - both
    expect_refusal f 'larger -n' bloomlab add f too_many
done
bloomlab build -o f --variant scalable -n 10 first
cat second too_many | bloomlab add f
expect_equal "$(seq 10000 | bloomlab query --count f)" 10000

# Many small adds cannot exceed the target either.
bloomlab build -o f both
for ((step = 1; step <= 20; step++)); do
    seq -f "$step-%g" 250 | bloomlab add f 2>stderr || break
done
expect_text stderr overfull
bloomlab info --json f >info.json
expect_json info.json '.model_fpr < 0.02'

bloomlab build -o f --variant fuse first
expect_refusal f static bloomlab add f second
bloomlab build -o f first
expect_refusal f 'cannot remove' bloomlab remove f first
expect_refusal f truncated bloomlab add f < <(gzip <first | head -c -1)
expect_refusal f 'only for Parquet' bloomlab add --fpr 5% f second
expect_error 'No such file' bloomlab add missing second
expect_error 'not a filter' bloomlab add first second

for variant in counting cuckoo; do
    bloomlab build -o f --variant $variant --fpr 1e-6 both
    expect_refusal f "line 2002 of standard input, 'never'" bloomlab remove f < <(cat second - <<<$'\nnever')
    expect_refusal f "line 2 of standard input, '7'" bloomlab remove f <<<$'7\n7'
    bloomlab add f <<<7
    bloomlab remove f first
    expect_equal "$(bloomlab query f first)" 7
    bloomlab query f second | cmp - second
done

# Concurrent writers lose no key, even through a symbolic link.
bloomlab build -o f -n 1M --fpr 1e-6 </dev/null
ln -s f link
chmod 600 f
names=(f link)
writers=()
for i in {0..7}; do
    # The delay makes the updates overlap.
    { sleep 0.05 && seq -f "$i-%g" 1000; } | tee "part$i" |
        bloomlab add "${names[i % 2]}" 2>>notices &
    writers+=($!)
done
for writer in "${writers[@]}"; do
    wait "$writer"
done
expect_equal "$(cat part? | bloomlab query --count f)" 8000
expect_equal "$(stat -c '%a %F' f link)" $'600 regular file\n777 symbolic link'
expect_equal "$(find . -name '.?*')" ''
