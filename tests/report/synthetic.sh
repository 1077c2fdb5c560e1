# shellcheck shell=bash
# Writes runs whose figures are chosen, so that a test knows what the report must say.
# shellcheck source=tests/support/script.sh
source "$SOURCE_DIR/tests/support/script.sh"

# create_run DIRECTORY [JQ_EDIT]: later rows go into this run.
create_run() {
    mkdir -p "$1"
    samples=$1/samples.csv
    jq -n '{schema: 1, kind: "bench", command: ["bloomlab", "bench"], complete: true,
        started: "2026-01-01T00:00:00Z",
        machine: {id: "a", cpu: "CPU One", tier: "avx512", compiler: "GCC 16", flags: "-O3", cores: 2,
            l1_bytes: 32768, l2_bytes: 1048576, l3_bytes: 33554432, huge_pages: "madvise"}} | '"${2:-.}" \
        >"$1/run.json"
    printf '%s,' experiment variant spec paired_with tier key_kind capacity keys target_fpr \
        target_bits k operation hit_rate batch threads repetition seed bytes held_bytes operations \
        seconds yardstick_seconds probes false_positives checked false_negatives table_fpr \
        model_fpr >"$samples"
    echo textbook_fpr >>"$samples"
    cp "$samples" "$1/models.csv"
}

# add_row COLUMN=VALUE...: a column that is not named keeps the value that the caller's scope gives it.
add_row() {
    local "$@"
    local label=${variant:-simd} size=${keys:-1000000}
    local full=${spec:-$label}
    printf '%s,' "${experiment:-overview}" "\"${label//\"/\"\"}\"" "\"${full//\"/\"\"}\"" \
        "\"${paired_with-}\"" "${isa:-avx512}" "${key_kind:-random}" "$size" "$size" 0.01 0 0 \
        "${operation:-lookup}" 0 "${batch:-4096}" "${threads:-0}" "${repetition:-0}" "${seed:-0}" \
        "${bytes:-$((size * 5 / 4))}" 0 "${operations:-0}" "${seconds:-0}" "${calibration:-2e-5}" \
        "${probes:-0}" "${false_positives:-0}" 1000 "${false_negatives:-0}" "" "${model_fpr:-0.01}"
    echo
} >>"$samples"

# add_timing NS COLUMN=VALUE...: seven repetitions, within 1% of that time per key, which is their median.
add_timing() {
    local repetition=0 millions
    for millions in 1000 1010 990 1005 995 1002 998; do
        add_row seconds="$1" operations="${millions}000000" "${@:2}"
        repetition=$((repetition + 1))
    done
}

# add_accuracy FALSE_POSITIVES COLUMN=VALUE...: of a million probes, for each of three seeds.
add_accuracy() {
    for seed in 1 2 3; do
        add_row operation=accuracy batch=0 probes=1000000 false_positives="$1" "${@:2}"
    done
    unset seed
}

# shellcheck disable=SC2016,SC2034 # for jq, in the tests
near='def near($expected): (. / $expected - 1 | fabs) < 1e-3; '
