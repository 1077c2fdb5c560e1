#!/usr/bin/env bash
# The commands never destroy a file, save a misleading filter, or answer from a changed one.
# shellcheck source=tests/commands/common.sh
source "$SOURCE_DIR/tests/commands/common.sh"

test_small_filters_stay_within_four_times_their_target() {
    local variant step refusals
    for variant in classic blocked simd counting; do
        seq -f k%g 10 | bloomlab build --variant $variant --fpr 1e-6 -o f
        refusals=0
        for ((step = 1; refusals < 3; step++)); do
            seq -f "$step-%g" 2 >keys
            bloomlab build --variant $variant --fpr 1e-6 -n 10 -o shard keys
            case $((step % 2)) in
            0) bloomlab add f keys ;;
            1) bloomlab merge -o f f shard ;;
            esac 2>stderr || { expect_text stderr overfull && refusals=$((refusals + 1)); }
            bloomlab info --json f >info.json
            expect_json info.json '.model_fpr <= 4e-6'
        done
    done
    expect_refusal f overfull bloomlab build --variant classic --fpr 1e-6 -n 10 -o f < <(seq 20)
}

test_only_a_filter_or_an_empty_file_is_replaced() {
    seq -f k%g 100 >day1
    seq -f j%g 100 >day2
    bloomlab build -o f day2
    ln -s day1 link
    expect_refusal day1 'day1 is not a filter' bloomlab build -o day1 day2
    expect_refusal day1 'link is not a filter' bloomlab build -o link day2
    expect_refusal day1 'day1 is not a filter' bloomlab build -o day1 < <(sort day1)
    expect_refusal day1 'day1 is not a filter' bloomlab merge -o day1 f f
    printf '\x15 starts like a Parquet filter\n' >binary
    expect_refusal binary 'not a filter' bloomlab build -o binary day2

    : >empty
    head -c 100 f >truncated
    bloomlab build -o parquet --format parquet day1
    for output in empty truncated parquet; do
        bloomlab build -o $output day2
        cmp $output f
    done
}

test_a_file_created_during_a_build_is_not_replaced() {
    # The keys exceed a pipe's buffer, so the build has started when the file appears.
    expect_error 'late is not a filter' bloomlab build -o late < <(seq 500000 && echo data >late)
    expect_equal "$(<late)" data
}

test_no_keys_need_a_capacity() {
    seq -f k%g 100 | bloomlab build -o live
    for options in '' '--variant cuckoo' '--variant fuse' '--format parquet' '--memory 1MB'; do
        read -ra arguments <<<"$options"
        expect_refusal live 'no keys' bloomlab build -o live "${arguments[@]}" </dev/null
        expect_text stderr ' -n'
    done
    expect_refusal live 'no keys' bloomlab build -o live <<<$'\r\n'
    expect_error 'no keys' bloomlab build -o - </dev/null
    expect_equal "$(<stdout)" ''
    bloomlab build -o live -n 100 </dev/null
    expect_status 1 bloomlab query live <<<k1
}

test_a_size_that_gives_a_useless_filter_is_refused() {
    seq 100000 >keys
    expect_error '100%' bloomlab build -o f --memory 1KB keys
    expect_error '100%' bloomlab build -o f --memory 1KB -n 100k keys
    expect_error '100%' bloomlab build -o f --memory 1KB --format parquet --key-type i64 keys
    expect_error 'rate of 63.2%' bloomlab build -o f --bits-per-key 1 --variant classic keys
    [[ ! -e f ]] || fail "a filter was written"
    bloomlab build -o f --bits-per-key 2 --variant classic keys
    bloomlab build -o f --fpr 70% --variant classic keys
}

test_cuckoo_errors_give_the_limit_on_repeats() {
    seq 1000 >keys
    cat keys keys keys keys >four_copies
    bloomlab build -o f --variant cuckoo four_copies
    cat keys keys keys | bloomlab remove f
    bloomlab query f keys | cmp - keys

    # shellcheck disable=SC2016 # the backquotes are part of the message
    local limit='`bucket` copies'
    cat four_copies keys >five_copies
    expect_refusal f "$limit" bloomlab build -o f --variant cuckoo five_copies
    expect_refusal f "$limit" bloomlab build -o f --variant cuckoo -n 5000 five_copies
    expect_refusal f "$limit" bloomlab add f < <(cat five_copies five_copies)
    expect_text stderr 'sort -u'
}

test_add_names_the_hash_limit_when_growth_ends() {
    seq 1000000 >keys
    bloomlab build -o f --variant scalable --fpr 1e-15 -n 100 </dev/null
    expect_refusal f 64-bit bloomlab add f keys
    expect_text stderr 'higher --fpr'
    expect_refusal f 64-bit bloomlab build -o f --variant scalable --fpr 1e-15 -n 100 keys
    expect_text stderr 'higher --fpr'
}

test_an_input_cannot_be_the_output() {
    local cause='also the output'
    seq -f k%g 100 >keys
    bloomlab build -o f --variant counting -n 1000 keys
    expect_refusal keys "$cause" append_output keys bloomlab dedup --fpr 1e-6 keys
    expect_refusal keys "$cause" append_output keys bloomlab dedup --fpr 1e-6 <./keys
    expect_refusal keys "$cause" append_output keys bloomlab query f keys
    expect_refusal keys "$cause" append_output keys bloomlab query --count f keys
    expect_refusal keys "$cause" append_output keys bloomlab build -o - keys
    expect_refusal keys "$cause" append_output keys bloomlab add - keys <f
    expect_refusal keys "$cause" append_output keys bloomlab remove - keys <f
    expect_refusal keys "$cause" bloomlab build -o /dev/fd/3 keys 3>>./keys
    expect_refusal keys "$cause" bloomlab build -o keys keys
    expect_refusal f "$cause" append_output f bloomlab query f keys
    expect_refusal f "$cause" append_output f bloomlab info f
    expect_refusal f "$cause" append_output f bloomlab merge -o - f f
    expect_refusal f "$cause" bloomlab merge -o /dev/fd/3 f f 3>>./f
    # With standard output closed, the key file gets its descriptor.
    bloomlab build -o f keys >&-
    : >state
    expect_refusal state "$cause" append_output state bloomlab dedup --fpr 1% --state state keys
}

test_an_open_descriptor_is_appended_to() {
    seq -f k%g 100 >keys
    bloomlab build -o f keys
    echo first >log
    bloomlab build -o /dev/stdout keys >>log
    bloomlab merge -o /dev/fd/3 f 3>>log
    cat - f f <<<first | cmp - log
    # An update would append a second filter to the first.
    expect_refusal f 'cannot be updated' bloomlab add /dev/fd/3 keys 3>>./f
}

test_a_failure_after_the_rename_says_that_the_file_changed() {
    local cause='was changed'
    local failing=(env "LD_PRELOAD=$BUILD_DIR/tests/commands/libfailing_fsync.so" bloomlab)
    expect_error "$cause" "${failing[@]}" build -o f --variant counting -n 100 <<<$'a\nb'
    expect_error "$cause" "${failing[@]}" add f <<<c
    expect_error "$cause" "${failing[@]}" remove f <<<a
    expect_text stderr 'not repeat'
    expect_error "$cause" "${failing[@]}" merge -o merged f
    expect_equal "$(printf '%s\n' a b c | bloomlab query merged)" $'b\nc'
    expect_error "$cause" "${failing[@]}" dedup --fpr 1e-6 --state state <<<a
    expect_equal "$(bloomlab query state <<<a)" a
}

# query_across STATUS COMMAND...: looks up a member of the file f before and after the command.
query_across() {
    local pid answer status=0
    cp -p old f
    bloomlab query f <requests >responses 2>stderr &
    pid=$!
    exec 3>requests 4<responses
    echo member >&3
    read -r -t 20 answer <&4
    "${@:2}"
    echo member >&3
    exec 3>&-
    answer=$(cat <&4)
    wait $pid || status=$?
    expect_equal $status "$1"
    if ((status == 0)); then
        expect_equal "$answer" member
    else
        expect_text stderr 'f changed'
    fi
}

test_query_detects_a_mapped_file_that_is_overwritten() {
    # Files above 256 MiB are mapped.
    bloomlab build -o old --memory 257MiB -n 1M <<<member
    bloomlab build -o new --memory 257MiB -n 1M <<<other
    touch -r old new
    mkfifo requests responses
    query_across 2 cp -p new f
    query_across 2 truncate -s 1000 f
    query_across 2 dd if=/dev/zero of=f bs=1M seek=1 count=255 conv=notrunc status=none
    query_across 0 mv --backup new f
}

run_tests
