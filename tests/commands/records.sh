#!/usr/bin/env bash
# Key types, fields, CSV, JSON, several files and compression.
# shellcheck source=tests/commands/common.sh
source "$SOURCE_DIR/tests/commands/common.sh"

build=(bloomlab build --fpr 1e-9)

# expect_keys EXPECTED_FILE BUILD_ARGUMENT...: the same filter as from the plain list.
expect_keys() {
    "${build[@]}" -o expected.bloom "$1"
    "${build[@]}" -o - "${@:2}" | cmp - expected.bloom
}

# expect_bad_input TEXT INPUT_FORMAT BUILD_ARGUMENT...
expect_bad_input() {
    # shellcheck disable=SC2059 # the format is the input
    printf "$2" >input
    expect_error "$1" "${build[@]}" -o refused input "${@:3}"
    [[ ! -e refused ]] || fail "a filter was written"
}

test_each_key_type_gives_its_bytes() {
    while read -r type text bytes; do
        "${build[@]}" -o f --key-type "$type" <<<"$text"
        # shellcheck disable=SC2059 # the format is the key
        printf "$bytes" | "${build[@]}" -o raw
        # Without the header and the checksum.
        size=$(bloomlab info --json f | jq .bytes)
        cmp <(head -c -8 f | tail -c "$size") <(head -c -8 raw | tail -c "$size")
        expect_equal "$(bloomlab query f <<<"$text")" "$text"
    done <<'KEYS'
string Ab Ab
lowercase @AZ[Éb @az[Éb
hex 5bAA09fF \x5b\xaa\x09\xff
u64 18446744073709551361 \x01\xff\xff\xff\xff\xff\xff\xff
i64 -2 \xfe\xff\xff\xff\xff\xff\xff\xff
i32 -2 \xfe\xff\xff\xff
KEYS
    for value in abc 0g g0 0: '@0' '0x12'; do
        expect_bad_input "line 2 of input, '$value', is not an even" "00\n$value" --key-type hex
    done
    expect_bad_input "line 3 of input, '1.5', is not an" 'a 1\n\nb 1.5 c' --field 2 --key-type u64
}

test_the_filter_records_its_key_type() {
    "${build[@]}" -o f -n 100 --variant counting --key-type u64 <<<7
    bloomlab add f <<<008
    bloomlab remove f <<<07
    expect_equal "$(seq 9 | bloomlab query f)" 8
    expect_text <(bloomlab info f) 'key type        u64'
    for command in add remove query; do
        expect_refusal f 'has the key type u64, not hex' bloomlab $command f --key-type hex <<<08
    done
    "${build[@]}" -o other -n 100 --variant counting --key-type string <<<8
    expect_refusal f 'key type differs' bloomlab merge -o f f other

    "${build[@]}" -o untyped -n 100 </dev/null
    expect_json <(bloomlab info --json untyped) '.key_type == null'
    bloomlab add untyped --key-type hex <<<AB
    expect_json <(bloomlab info --json untyped) '.key_type == "hex"'
    bloomlab dedup --fpr 1e-9 --state state --key-type lowercase <<<a
    expect_equal "$(bloomlab dedup --fpr 1e-9 --state state <<<$'A\nB')" B
}

test_fields_match_awk_and_cut() {
    awk 'BEGIN {
        srand(1)
        split(" |\t|  \t ", blanks, "|")
        for (i = 0; i < 20000; i++) {
            line = rand() < 0.2 ? " " : ""
            for (field = 1; field <= 3; field++) {
                line = line sprintf("%0" (1 + int(rand() * 40)) "d", rand() * 99)
                line = line (field < 3 || rand() < 0.2 ? blanks[1 + int(rand() * 3)] : "")
            }
            print line
        }
    }' >lines
    tr ' \t' :: <lines >delimited
    for field in 1 2 3; do
        awk -v field=$field '!seen[$field]++' lines >expected
        bloomlab dedup --fpr 1e-9 -n 10k --field $field lines | cmp - expected
        awk -F : -v field=$field '!seen[$field]++' delimited >expected
        bloomlab dedup --fpr 1e-9 -n 10k --field $field --delimiter : delimited | cmp - expected
    done
    expect_bad_input "line 3 of input, 'c ', has no field 2" 'a b\n \nc \n' --field 2
    expect_error 'has no field 2' bloomlab dedup --fpr 1% --field 2 <<<$'a b\nc\nd e'
    expect_equal "$(<stdout)" 'a b'
}

test_comments_and_zero_terminated_records() {
    printf '%s\n' a b >keys
    expect_keys keys --field 2 --comment '#' <<<$'# hosts\n0 a # why\n  #indented\n\n0\tb'
    expect_keys keys --comment // <<<$'//\na\nb'
    printf 'a\nb\0c\r\0\0a\nb\0c' | bloomlab dedup --fpr 1e-9 -z | cmp - <(printf 'a\nb\0c\r\0c\0')
    expect_bad_input 'leave -z out' 'a\nb\n' -z
}

test_csv_columns() {
    printf '%s\0' plain 'a,b' 'say "hi"' $'two\n\n# lines' ' spaced ' >keys
    printf '%s\n' 'id,"host"' 1,plain '2,"a,b"' '3,"say ""hi"""' '"4","two' '' '# lines"' \
        '5, " spaced "' >table
    "${build[@]}" -o f -z keys
    sed 's/$/\r/; 1s/^/\xef\xbb\xbf\n,\n/' table >windows
    for file in table windows; do
        "${build[@]}" -o - --csv-column host --comment '#' $file | cmp - f
        bloomlab query f --csv-column host $file | cmp - table
    done
    tail -n +2 table | "${build[@]}" -o - --csv-column 2 | cmp - f
    expect_equal "$(bloomlab query f --count --csv-column host table)" 5
    expect_status 1 bloomlab query f --csv-column host <<<id,host
    expect_equal "$(<stdout)" id,host
    # Each file has its own header.
    bloomlab dedup --fpr 1e-9 --csv-column host table table - <<<$'sep=;\nhost;x\nplain;1\nnew;2' |
        cmp - <(cat table - <<<$'host;x\nnew;2')
}

test_csv_rows_span_reads() {
    awk 'BEGIN { for (i = 0; i < 60000; i++) printf "\"note\n\n%d\",%d\n", i, i }' >table
    seq 0 59999 >keys
    expect_keys keys --csv-column 2 table
    bloomlab query expected.bloom --csv-column 2 table | cmp - table
}

test_ambiguous_csv_is_refused() {
    expect_bad_input "--delimiter ';'" 'a;1,5\n' --csv-column 1
    expect_bad_input "--delimiter '\\t'" 'id\thost\n' --csv-column host
    expect_bad_input "line 1 of input, 'Report', is not a header" 'Report\nid\n' --csv-column id
    expect_bad_input "2 columns named 'id'" 'id,id\n' --csv-column id
    expect_bad_input 'has no column 2' 'a,b\nc\n' --csv-column 2
    expect_bad_input 'the header has 2' 'name,id\nDoe, J,7\n' --csv-column id
    expect_bad_input 'line 2 of input' 'a\n"b\nc\n' --csv-column 1
    expect_text stderr 'never closed'
    expect_bad_input 'is not CSV' '"a\n"b"\n' --csv-column 1
}

test_json_members() {
    printf '%s\n' 'é"' -7 nested dotted >keys
    cat >events <<'JSON'
{"other": {"a": {"id": 0}}, "a": {"id": "\u00e9\""}}
{"a": {"id": -7}, "large": 123456789012345678901234567890}

{"text": "\"id\": 1", "a": {"id": "nested"}}
{"a.id": "dotted"}
JSON
    expect_keys keys --json-field a.id events
    bloomlab query expected.bloom --json-field a.id events | cmp - <(grep . events)
    "${build[@]}" -o f --key-type u64 <<<18446744073709551615
    bloomlab query f --json-field id <<<'{"id": 18446744073709551615}'
    expect_bad_input "line 2 of input, '{}', has no member 'id'" '{"id":1}\n{}' --json-field id
    expect_bad_input 'not a string or an integer' '{"id":null}' --json-field id
    expect_bad_input 'not a string or an integer' '{"id":1.5}' --json-field id
    expect_bad_input 'not one JSON object' '{"id":1,"a":' --json-field id
    expect_bad_input 'not one JSON object' '{"id":1}{"id":2}' --json-field id
    expect_bad_input 'not one JSON object' '[{"id":1}]' --json-field id
}

test_several_files() {
    printf '10.0.0.1\n10.0.0.2' >first
    : >empty
    seq 300000 >large
    printf '%s\n' 10.0.0.1 10.0.0.2 10.0.0.3 | cat - large >keys
    expect_keys keys first empty - large <<<10.0.0.3
    expect_keys keys first empty large keys
    expect_error 'line 1 of first' bloomlab query --key-type u64 expected.bloom large first
    expect_error 'missing: No such' bloomlab query expected.bloom first missing
    expect_equal "$(<stdout)" ''
    expect_refusal large 'also the output' "${build[@]}" -o large first large
}

test_compressed_files() {
    seq 100000 >keys
    for program in gzip bzip2 xz zstd lz4; do
        head -c 1001 keys | $program -1 >first
        tail -c +1002 keys | $program -1 | cat first - >whole
        expect_keys keys whole
        $program </dev/null | expect_keys keys - keys
        size=$(wc -c <whole) first_size=$(wc -c <first)
        for length in 20 $((first_size + 2)) $((size / 2)) $((size - 1)); do
            head -c $length whole >truncated
            expect_error 'cannot decompress truncated' "${build[@]}" -o f truncated
        done
    done
    # A wrong CRC-32.
    gzip <keys >whole
    { head -c -8 whole && printf 1234 && tail -c 4 whole; } >damaged
    expect_error 'cannot decompress' "${build[@]}" -o f damaged
}

test_conflicting_options_are_refused() {
    expect_error 'only one of' bloomlab query f --field 1 --json-field id
    expect_error 'needs --field' bloomlab query f --delimiter ,
    expect_error 'one byte' bloomlab query f --field 1 --delimiter ::
    expect_error 'one field' bloomlab query f --field 1,200
    expect_error --csv-column bloomlab query f --csv-column 0
}

run_tests
