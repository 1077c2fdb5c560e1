#!/usr/bin/env bash
# bloomlab dedup, and its state.
# shellcheck source=tests/commands/common.sh
source "$SOURCE_DIR/tests/commands/common.sh"

dedup=(bloomlab dedup --fpr 1e-10 -n 1000 --state state)

test_matches_awk() {
    awk 'BEGIN { srand(1); for (i = 0; i < 200000; i++) print int(rand() * 100000) }' >lines
    awk '!seen[$0]++' lines >expected
    bloomlab dedup --fpr 1e-10 -n 10 lines | cmp - expected
    expect_equal "$(printf '%s\n' a a b a | bloomlab dedup --fpr 1e-6)" $'a\nb'
    { head -1000 lines | "${dedup[@]}" && "${dedup[@]}" lines; } | cmp - expected
    expect_no_output "${dedup[@]}" lines
}

test_grows_within_its_target() {
    local line_count
    line_count=$(seq 500000 | bloomlab dedup --fpr 1% -n 100 | wc -l)
    ((line_count >= 495000 && line_count < 500000)) || fail "$line_count lines were printed"
}

test_saves_what_was_printed_when_growth_ends() {
    seq 1000000 >lines
    expect_error 64-bit bloomlab dedup --fpr 1e-15 -n 100 --state state lines
    expect_text stderr 'higher --fpr'
    expect_text stderr "line $(($(wc -l <stdout) + 1)) of lines"
    bloomlab query state lines | cmp - stdout
}

test_invert_prints_the_repeats() {
    expect_equal "$(printf '%s\n' a b a a b c | "${dedup[@]}" --invert | xargs)" 'a a b'
}

test_a_window_drops_recent_repeats_only() {
    local window=(bloomlab dedup --fpr 1e-6 --window 1000 --state state)
    expect_equal "$({ seq 1000 && seq 1000; } | "${window[@]}" | wc -l)" 1000
    local size
    size=$(wc -c <state)
    expect_no_output "${window[@]}" <<<1
    seq 1001 3000 | "${window[@]}" >/dev/null
    expect_equal "$("${window[@]}" <<<1) $(wc -c <state)" "1 $size"
    expect_text <(bloomlab info state) '1,000 latest adds'
    expect_early_error 'window of 1000 lines' bloomlab dedup --fpr 1e-6 --state state
    expect_early_error 'window of 1000 lines' "${window[@]}" --window 999
    expect_early_error 'not both' "${window[@]}" -n 10
}

test_the_state_keeps_its_seed() {
    "${dedup[@]}" --seed 7 <<<a
    expect_no_output "${dedup[@]}" <<<a
    expect_json <(bloomlab info --json state) '.seed == "7"'
    expect_early_error 'another seed' "${dedup[@]}" --seed 8
    expect_early_error 'leave --window out' bloomlab dedup --fpr 1% --window 10 --state state
}

expect_early_error() {
    expect_error "$@" <<<line
    expect_equal "$(<stdout)" ''
}

test_checks_the_state_before_printing() {
    "${dedup[@]}" </dev/null
    echo key >text
    bloomlab build -o fixed text
    mkfifo pipe
    expect_early_error '--fpr is required' bloomlab dedup
    expect_early_error 'above --fpr 1e-11' bloomlab dedup --fpr 1e-11 --state state
    expect_early_error 'not a filter' bloomlab dedup --fpr 1% --state text
    expect_early_error 'cannot grow' bloomlab dedup --fpr 1% --state fixed
    expect_early_error 'No such file' bloomlab dedup --fpr 1% --state missing/state
    expect_early_error 'regular file' timeout 20 bloomlab dedup --fpr 1% --state pipe
}

test_refuses_a_mounted_state_before_printing() {
    unshare --map-root-user --mount true || { echo "skipped: no mount namespaces" && return; }
    "${dedup[@]}" </dev/null
    expect_early_error 'mount its directory' unshare --map-root-user --mount \
        sh -c 'mount --bind state state && exec "$@"' - "${dedup[@]}"
}

test_refuses_a_state_in_a_sticky_directory_before_printing() {
    local restricted=(setpriv --bounding-set -fowner)
    "${dedup[@]}" </dev/null
    { chown 1 . state && "${restricted[@]}" true; } || { echo "skipped: not root" && return; }
    chmod +t .
    expect_early_error sticky "${restricted[@]}" "${dedup[@]}"
}

test_an_empty_file_starts_a_new_state() {
    : >state
    expect_equal "$("${dedup[@]}" <<<a)" a
    expect_equal "$("${dedup[@]}" <<<$'a\nb')" b
}

test_output_errors_leave_the_state_unchanged() {
    "${dedup[@]}" </dev/null
    expect_refusal state 'No space left' bash -c '"$@" >/dev/full' - "${dedup[@]}" <<<new
    ln -s state link
    expect_refusal state closed bash -c '"$@" >&-' - "${dedup[@]}" --state link <<<new
    "${dedup[@]}" < <(seq -f 'new-%g' 999999) 2>stderr | head -1 >out
    expect_equal "$(cat out stderr)" new-1
    cmp state before
}

test_waits_for_a_slow_reader() {
    seq 900 >lines
    # One reader never reads, and the other starts late.
    "${dedup[@]}" lines > >(sleep 1.5) &
    bloomlab dedup --fpr 1e-10 --state delivered lines | { sleep 1.5 && cmp - lines; }
    wait $!
    "${dedup[@]}" lines | cmp - lines
    expect_no_output bloomlab dedup --fpr 1e-10 --state delivered lines
}

# read_from_socket BYTES COMMAND...: reads that much of the output, and closes the socket.
read_from_socket() {
    perl -MSocket -e 'my $bytes = shift;
        socketpair(my $reader, my $writer, AF_UNIX, SOCK_STREAM, 0) or die;
        if (!fork) { open STDOUT, ">&", $writer; exec @ARGV }
        sysread $reader, $_, $bytes;
        select undef, undef, undef, 0.2;
        close $reader;
        wait;
        exit($? != 0)' "$@"
}

test_waits_for_a_socket_reader() {
    printf 'a\nb\n' >lines
    read_from_socket 2 "${dedup[@]}" lines
    [[ ! -e state ]] || fail "an unread line was saved"
    read_from_socket 4 "${dedup[@]}" lines
    expect_no_output "${dedup[@]}" lines
}

# start_dedup [WRAPPER...]: its input is descriptor 3, and its output descriptor 4.
start_dedup() {
    [[ -p input ]] || mkfifo input output
    env --default-signal=HUP "$@" "${dedup[@]}" <input >output 2>notices &
    pid=$!
    exec 3>input 4<output
}

# expect_echo LINE
expect_echo() {
    local line
    echo "$1" >&3
    read -r -t 20 line <&4
    expect_equal "$line" "$1"
}

# expect_exit STATUS
expect_exit() {
    local status=0
    timeout 20 tail --pid "$pid" -s 0.02 -f /dev/null || fail "dedup did not exit"
    wait "$pid" || status=$?
    exec 3>&- 4<&-
    expect_equal $status "$1"
}

test_a_signal_saves_the_state_and_ends_the_process() {
    # A script's background job starts with SIGINT ignored. Its status must still show the signal.
    for signal in INT TERM HUP; do
        start_dedup
        expect_echo $signal
        printf partial >&3
        kill -s $signal "$pid"
        expect_exit $((128 + $(kill -l $signal)))
        expect_equal "$(printf '%s\n' $signal partial | bloomlab query state)" $signal
    done
}

test_sighup_stays_ignored_under_nohup() {
    start_dedup nohup
    expect_echo before
    kill -s HUP "$pid"
    expect_echo after
    exec 3>&-
    expect_exit 0
}

test_a_signal_ends_the_process_while_its_reader_stalls() {
    # With 100 lines it waits for the pipe to drain, and with 25,000 it blocks in a write.
    for count in 100 25000; do
        start_dedup
        seq $count >&3
        read -r -t 20 <&4
        kill -s TERM "$pid"
        expect_exit 143
        expect_text notices 'state is unchanged'
        expect_equal "$(find . -name '*state*')" ''
    done
}

test_a_signal_lets_an_active_reader_finish() {
    start_dedup
    seq 25000 >&3
    read -r -t 20 <&4
    kill -s TERM "$pid"
    cat <(echo 1) - <&4 >delivered
    expect_exit 143
    seq 25000 | bloomlab query state | cmp - delivered
}

test_a_closed_pipe_with_an_unread_line_saves_nothing() {
    start_dedup
    printf 'read\nunread\n' >&3
    read -r -t 20 <&4
    exec 4<&- 3>&-
    expect_exit 0
    [[ ! -e state ]] || fail "an unread line was saved"
}

wait_until_saved() {
    # shellcheck disable=SC2016 # the inner shell's argument
    timeout 20 bash -c 'until bloomlab query state <<<"$1"; do sleep 0.02; done' - "$1" &>/dev/null
}

test_a_checkpoint_saves_delivered_lines_while_input_is_idle() {
    dedup+=(--checkpoint 50ms)
    start_dedup
    expect_echo first
    wait_until_saved first
    expect_echo second
    wait_until_saved second
    echo unread >&3
    # This takes two seconds, in which a checkpoint is due.
    expect_early_error 'in use' "${dedup[@]}"
    kill -s KILL "$pid"
    expect_exit 137
    expect_equal "$(printf '%s\n' first second unread | "${dedup[@]}")" unread
}

test_a_checkpoint_saves_while_input_is_busy() {
    seq 300000 >lines
    expect_error 'not an integer' "${dedup[@]}" --checkpoint 0 --key-type u64 lines - <<<bad
    expect_no_output "${dedup[@]}" lines
}

test_the_state_is_locked_until_a_kill() {
    start_dedup
    expect_echo killed
    expect_early_error 'in use' "${dedup[@]}"
    kill -s KILL "$pid"
    expect_exit 137
    expect_equal "$("${dedup[@]}" <<<killed)" killed
}

run_tests
