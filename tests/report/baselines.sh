#!/usr/bin/env bash
# The baselines behind the vtable. The `boost` stage of scripts/test runs this with Boost in the build.
# shellcheck source=tests/support/script.sh
source "$SOURCE_DIR/tests/support/script.sh"

if ! grep -q '^BLOOMLAB_BOOST_DIR:PATH=.' "$BUILD_DIR/CMakeCache.txt"; then
    expect_error "scripts/peers" bloomlab bench --preset peers
    exit
fi

bloomlab bench --preset peers --experiment peers,structured -n 20k --fpr 0.01 --repetitions 1 \
    --probes 300k --no-plots --json >all.json 2>stderr
expect_json all.json '.rows + .timings | all(.false_negatives == 0)'
expect_json all.json '[.timings[].label | sub(":.*"; "")] | contains(["boost-classic", "boost-blocked",
    "boost-simd", "libbloom", "floor"])'
expect_json all.json '[.goals[].comparison] | contains(["all vs Boost", "all vs Boost, strings",
    "all vs Boost\u0027s single calls", "classic vs libbloom", "cuckoo vs floor"])'

# Each baseline has the bits of its paired filter, and on random keys it has the same FPR.
# shellcheck disable=SC2016 # variables of jq
expect_json all.json '[.rows[] | select(.experiment == "peers" and .key_kind == "random")] as $rows
    | [$rows[] | select(.paired_with) | . as $baseline | $rows[] | select(.label == $baseline.paired_with)
        | ($baseline.bytes - .bytes | fabs) <= 8 and ($baseline.measured_fpr / .measured_fpr | log | fabs) < 0.15]
    | length == 5 and all'

# Neither the kind of call nor the allocator changes one of Boost's answers.
bloomlab bench --variant boost-simd --variant boost-simd:calls=loop --variant boost-simd:memory=std \
    -n 2M --operation accuracy --probes 300k --no-plots --json >all.json 2>stderr
expect_json all.json '.rows | length == 3 and (map(.false_positives) | unique | length) == 1'
