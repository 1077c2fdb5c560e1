#!/usr/bin/env bash
# The release preset, as docs/library.md gives it, needs none of the tests' packages.
# shellcheck source=tests/install/common.sh
source "$SOURCE_DIR/tests/install/common.sh"

cmake -S "$SOURCE_DIR" -B build --preset release >/dev/null
expect_status 1 grep -iE 'cmocka|sqlite' build/CMakeCache.txt
