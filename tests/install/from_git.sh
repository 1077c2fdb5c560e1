#!/usr/bin/env bash
# The whole product, built and installed from a git URL, works once its sources are gone.
# shellcheck source=tests/install/common.sh
source "$SOURCE_DIR/tests/install/common.sh"

make_repository CMakeLists.txt {CHANGELOG,CONTRIBUTING,README}.md LICENSE cmake core docs examples \
    harness include plots redis scripts variants web
git clone --quiet "file://$PWD/repository" clone
cmake -S clone -B build -G Ninja -DBLOOMLAB_TESTS=OFF
cmake --build build
cmake --install build --prefix prefix
rm -rf repository clone build

check_bench prefix/bin/bloomlab
check_consumer -DCMAKE_PREFIX_PATH="$PWD/prefix"
