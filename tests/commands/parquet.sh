#!/usr/bin/env bash
# Lines as the values of a Parquet column.
# shellcheck source=tests/commands/common.sh
source "$SOURCE_DIR/tests/commands/common.sh"

build=(bloomlab build --format parquet)

test_matches_the_parquet_testing_file() {
    # The digest of bloom_filter.xxhash.bin in apache/parquet-testing.
    printf '%s\n' hello parquet bloom filter >words
    "${build[@]}" -o f --memory 1KiB words
    expect_equal "$(sha256sum <f)" '1e7e1500b81d0f1b149fa8c3415c0f4c97e0c14cb9c8d125f0baec2b224492bf  -'
    bloomlab query --format parquet f words | cmp - words
    expect_error 'not in the native format' bloomlab query --format native f words
    expect_error 'is a filter' bloomlab query f f
}

test_matches_duckdb_for_each_column_type() {
    { seq -50 50 && printf '%s\n' -2147483648 2147483647; } >i32
    { seq -50 50 && printf '%s\n' -9223372036854775808 9223372036854775807; } >i64
    { seq 0 100 && echo 18446744073709551615; } >u64
    { seq 0 100 && printf '%s\n' '' ' a b '; } >string
    # Digests of the filters that DuckDB 1.5.1 writes for columns of these values.
    while read -r type expected; do
        "${build[@]}" -o f --memory 128 --key-type "$type" "$type"
        expect_equal "$type $(sha256sum <f | cut -c1-16)" "$type $expected"
        bloomlab query --key-type "$type" f "$type" | cmp - "$type"
        "${build[@]}" -o added --memory 128 -n 103 </dev/null
        bloomlab add --fpr 10% --key-type "$type" added "$type"
        cmp added f
    done <<'DIGESTS'
i32 b995925b0cf9cfe4
i64 5ad3f4c524662a57
u64 5c6e087eee5d88a3
string 248cedd8fb4c8e7e
DIGESTS
}

test_an_empty_line_is_a_value() {
    printf '\nab\n' >values
    "${build[@]}" -o with_empty values
    bloomlab query with_empty values | cmp - values
    # The end of the last line does not start another.
    "${build[@]}" -o f <<<ab
    bloomlab query --invert f values | cmp - <(echo)
    bloomlab add --fpr 1% f <<<''
    cmp f with_empty
    # More empty lines than one read holds.
    expect_equal "$(bloomlab query --count f < <(yes '' | head -600000))" 600000
}

test_values_that_trimming_would_change_are_refused() {
    "${build[@]}" -o f -n 100 <<<ab
    printf 'a\nb\r\n' >'carriage return'
    printf 'a\n\xef\xbb\xbfb' >'byte-order mark'
    for cause in 'carriage return' 'byte-order mark'; do
        expect_refusal f "has a $cause" "${build[@]}" -o f "$cause"
        expect_refusal f "has a $cause" "${build[@]}" -o f -n 100 --key-type string "$cause"
        expect_refusal f "has a $cause" bloomlab add --fpr 1% f "$cause"
        expect_error "has a $cause" bloomlab query f "$cause"
        expect_text stderr 'line 2 '
    done
    expect_error 'has a byte-order mark' bloomlab query f <<<$'\xef\xbb\xbfab'
}

test_integer_lines_need_a_key_type() {
    "${build[@]}" -o f -n 100 <<<ab
    printf '%s\n' 7 '' -12 0 >integers
    expect_refusal f --key-type "${build[@]}" -o f integers
    expect_refusal f --key-type "${build[@]}" -o f -n 100 integers
    expect_refusal f --key-type bloomlab add --fpr 1% f integers
    expect_error --key-type bloomlab query --count f integers
    expect_error --key-type bloomlab query --invert f integers
    expect_equal "$(<stdout)" ''

    expect_refusal f 'under a header' "${build[@]}" -o f < <(echo id && cat integers)
    "${build[@]}" -o f --csv-column id --key-type i64 < <(echo id && cat integers)
    "${build[@]}" -o - --key-type i64 integers | cmp - f

    # An integer column cannot have printed these.
    { seq 10000 && echo last; } | "${build[@]}" -o f
    expect_equal "$(printf '%s\n' 7 last | bloomlab query f)" $'7\nlast'
    "${build[@]}" -o f <<<01234
    expect_equal "$(bloomlab query f <<<01234)" 01234
}

test_integers_are_trimmed_and_checked() {
    printf '7\n-8\n' | "${build[@]}" -o f --key-type i32
    printf '\xef\xbb\xbf007\r\n\r\n-8' | "${build[@]}" -o - --key-type i32 | cmp - f
    while read -r type value; do
        expect_refusal f "line 2 of standard input, '$value', is not an integer" \
            "${build[@]}" -o f --key-type "$type" <<<$'1\n'"$value"
    done <<'INVALID'
i32 2147483648
i32 -2147483649
i64 9223372036854775808
i64 -9223372036854775809
u64 18446744073709551616
u64 184467440737095516150
u64 -1
i64 -
i64 1.5
i64 1 2
INVALID
    expect_error "not 'float'" bloomlab query --key-type float f
}

test_add_and_merge_need_a_target() {
    seq -f a%g 3000 >first
    seq -f b%g 2000 >second
    "${build[@]}" -o f -n 5000 first
    "${build[@]}" -o shard -n 5000 second
    expect_refusal f 'give one with --fpr' bloomlab add f second
    expect_refusal f 'give one with --fpr' bloomlab merge -o f f shard
    expect_refusal f overfull bloomlab merge --fpr 1e-4 -o f f shard
    bloomlab merge --fpr 1% -o merged f shard
    bloomlab add --fpr 1% f second
    cat first second | "${build[@]}" -o - | cmp - f
    cmp merged f
    expect_refusal f overfull bloomlab add --fpr 1% f < <(seq -f c%g 5000)
}

test_a_size_that_readers_reject_must_be_explicit() {
    expect_error '128 MiB' "${build[@]}" -o /dev/null -n 110M <<<ab
    "${build[@]}" -o /dev/null -n 110M --memory 256MiB <<<ab
}

run_tests
