# shellcheck shell=bash source=common.sh
source "$SOURCE_DIR/tests/plugins/common.sh"

build_plugin minimal
expect_status 0 bloomlab check --plugin minimal.so --variant minimal

build_plugin newer -DABI=99
expect_error "ABI version 99" bloomlab list --plugin newer.so
build_plugin nameless -Dbloomlab_plugin=other
expect_error "no symbol 'bloomlab_plugin'" bloomlab list --plugin nameless.so
build_plugin blind -DCONTAINS=nullptr
expect_error "lacks ops.contains" bloomlab list --plugin blind.so
build_plugin taken -DNAME='"classic"'
expect_error "'classic' is taken" bloomlab list --plugin taken.so
build_plugin odd -DNAME='"<b>"'
expect_error "lower-case letters" bloomlab list --plugin odd.so
cp minimal.so twin.so
expect_error "taken by minimal.so" bloomlab list --plugin minimal.so --plugin twin.so
expect_error "No such file" bloomlab list --plugin absent.so
expect_error "cannot load" bloomlab list --plugin "$SOURCE_DIR/tests/plugins/minimal.c"

build_plugin small -DSIZE_FACTOR=0.8
expect_status 1 bloomlab check --plugin small.so --variant minimal
expect_text stdout "but the target is 1%"

# A filter that loses keys is failed, and never ranked.
build_plugin lossy -DLOSES_ONE_IN=200
expect_status 1 bloomlab check --plugin lossy.so --variant minimal
expect_text stdout "no false negatives"
expect_status 1 bloomlab bench --plugin lossy.so --variant minimal -n 5k --out run --json
expect_json stdout 'any(.rows[]; .false_negatives > 0)'
expect_status 1 bloomlab advise --plugin lossy.so -n 5k --hit-rate 0 --lookup-cost 1ms --json
expect_json stdout '(.ranking | length > 0) and all(.ranking[]; .variant != "minimal")'
