#!/bin/bash
# shellcheck source=tests/support/script.sh
source "$SOURCE_DIR/tests/support/script.sh"

"$BUILD_DIR/tests/advise/sqlite_tables" 4000 >report
read -r predicted measured < <(awk '/^queries saved/ { print $4, $5 }' report)
((measured > 20000 && 100 * measured > 98 * predicted && 100 * measured < 102 * predicted)) ||
    fail "$measured queries were saved, and $predicted predicted"
