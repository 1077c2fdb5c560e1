#!/usr/bin/env bash
# A file past 2 GiB by every route, and a kill in the middle of its save.
# shellcheck source=tests/support/script.sh
source "$SOURCE_DIR/tests/support/script.sh"

seq 1000000 >keys
bloomlab build -o f --memory 2200MB -n 2M keys
(($(stat -c %s f) > 2 ** 31)) || fail "the file is too small"
bloomlab query f keys | cmp - keys
bloomlab query <(cat f) keys | cmp - keys

bloomlab add f <<<late &
pid=$!
until (($(awk '$1 == "wchar:" { print $2 }' /proc/$pid/io) > 100000000)); do
    sleep 0.01
done
kill -s KILL $pid
expect_status 137 wait $pid
expect_status 1 bloomlab query f <<<late
bloomlab add f <<<late
expect_equal "$(cat keys - <<<late | bloomlab query --count f)" 1000001
expect_equal "$(find . -name '.?*')" ''
