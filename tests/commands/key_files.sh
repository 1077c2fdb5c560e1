#!/usr/bin/env bash
# Key files as people save them.
# shellcheck source=tests/support/script.sh
source "$SOURCE_DIR/tests/support/script.sh"

printf '%s\n' apple 'two words' ' spaced ' naïve 東京 >clean
bloomlab build -o clean.bloom --fpr 1e-6 clean

sed 's/$/\r/' clean >crlf
sed 's/$/\r\r/' clean >converted_twice
sed 's/^/\n\r\n/' clean >blank_lines
head -c -1 clean >no_last_newline
head -c -1 crlf >truncated_crlf
sed '1s/^/\xef\xbb\xbf/' crlf >bom
sed '3s/^/\xef\xbb\xbf/' bom >joined
iconv -f UTF-8 -t UTF-16LE bom >utf16le
iconv -f UTF-8 -t UTF-16BE bom >utf16be
iconv -f UTF-8 -t UTF-32 clean >utf32
gzip <utf16le >utf16_gzip
for file in crlf converted_twice blank_lines no_last_newline truncated_crlf bom joined utf*; do
    bloomlab build -o - --fpr 1e-6 "$file" | cmp - clean.bloom
    bloomlab query clean.bloom "$file" | cmp - clean
    bloomlab dedup --fpr 1e-6 "$file" | cmp - clean
done
expect_status 1 bloomlab query clean.bloom <<<spaced

# A byte-order mark that is split between two reads.
(printf '\xef' && sleep 0.05 && printf '\xbb\xbfapple\n') | bloomlab query clean.bloom >out
expect_equal "$(<out)" apple

expect_input_error() {
    expect_error "$1" bloomlab build -o refused.bloom
    [[ ! -e refused.bloom ]] || fail "a filter was written for $1"
}
for encoding in UTF-16LE UTF-16BE; do
    iconv -f UTF-8 -t $encoding clean | expect_input_error "iconv -f $encoding "
done
head -c -1 utf16le | expect_input_error 'truncated UTF-16'
printf '\xff\xfea\0\0\xdc\n\0' | expect_input_error 'invalid character'
tr '\n' '\r' <clean | expect_input_error 'carriage return'
tar c clean | expect_input_error 'tar archive'
tar cz clean | expect_input_error 'tar archive'
zip -q - clean | expect_input_error 'Zip archive'
sqlite3 database 'create table t(a)'
expect_input_error SQLite <database
printf 'PAR1\x15\x04\x15\x10\0PAR1' | expect_input_error Parquet
printf 'PAR1\nBZh91AY&SY\n' | bloomlab build -o text.bloom
expect_input_error 'is a filter' <clean.bloom
expect_error 'Is a directory' bloomlab query clean.bloom .
expect_error 'missing: No such file' bloomlab query clean.bloom missing

# Any other bytes are a key, and another process finds it again.
print_long_line() {
    head -c "$1" /dev/zero | tr '\0' x
}
{
    printf '\xff\xfe\xfd\n\x80\nin\rside\nBZh\n'
    print_long_line 1000000
    echo
} >odd
printf 'with\0zero\n\0\n' >zeros
for file in odd zeros; do
    head -c -1 $file | bloomlab build -o odd.bloom --fpr 1e-6
    bloomlab query odd.bloom $file | cmp - $file
done
expect_status 1 bloomlab query odd.bloom <<<with

{ echo first && print_long_line $((64 << 20)); } >longest
expect_equal "$(bloomlab query --invert --count odd.bloom longest)" 2
echo x >>longest
expect_input_error 'line 2 is longer than the limit of 64 MiB' <longest
