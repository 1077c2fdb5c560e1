#!/usr/bin/env bash
# FetchContent gives the library with no C++ compiler and none of the program's dependencies.
# shellcheck source=tests/install/common.sh
source "$SOURCE_DIR/tests/install/common.sh"

make_repository CMakeLists.txt cmake core include variants
export CXX=/bin/false PKG_CONFIG=/bin/false
check_consumer -DREPOSITORY="file://$PWD/repository"
