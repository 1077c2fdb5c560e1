#!/usr/bin/env bash
# bloomlab merge, and sharded builds.
# shellcheck source=tests/commands/common.sh
source "$SOURCE_DIR/tests/commands/common.sh"

seq 20000 >keys

for variant in classic blocked simd counting; do
    bloomlab build -o whole --variant $variant -n 20000 keys
    split -n l/3 keys part-
    for part in part-a?; do
        bloomlab build -o "$part.bloom" --variant $variant -n 20000 "$part"
    done
    bloomlab merge -o merged part-a?.bloom
    cmp merged whole
    bloomlab merge -o part-ab.bloom part-a?.bloom
    cmp part-ab.bloom whole
done

HOME=$PWD parallel --will-cite --pipepart -a keys --block 30k bloomlab build -n 20000 -o 'shard-{#}'
shards=(shard-*)
((${#shards[@]} > 2)) || fail "the keys were not split"
bloomlab merge -o merged "${shards[@]}"
bloomlab build -o whole -n 20000 keys
cmp merged whole

expect_merge_error() {
    bloomlab build -o other "${@:2}"
    expect_refusal merged "$1" bloomlab merge -o merged whole other
}
expect_merge_error 'seed differs' -n 20000 --seed 1 keys
expect_merge_error 'size differs' -n 30000 keys
expect_merge_error 'variant differs' -n 20000 --variant classic keys
expect_merge_error 'format differs' -n 20000 --format parquet --key-type string keys
expect_merge_error overfull -n 20000 < <(seq 20001 40000)
for variant in cuckoo fuse scalable; do
    bloomlab build -o other --variant $variant keys
    expect_error 'which cannot merge' bloomlab merge -o merged other other
done
expect_refusal merged 'No such file' bloomlab merge -o merged whole missing
