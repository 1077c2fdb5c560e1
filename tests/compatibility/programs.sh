#!/usr/bin/env bash
# The programs in the docs of 0.1.0 compile against this release, and give the same output.
# shellcheck source=tests/support/script.sh
source "$SOURCE_DIR/tests/support/script.sh"
release=$SOURCE_DIR/tests/compatibility/0.1.0

cmake --install "$BUILD_DIR" --prefix prefix >/dev/null
PKG_CONFIG_PATH=$(dirname "$(find "$PWD/prefix" -name bloomlab.pc)")
export PKG_CONFIG_PATH LD_LIBRARY_PATH=$PKG_CONFIG_PATH/..
read -ra flags < <(pkg-config --cflags --libs bloomlab)

"$CC" "$release/quickstart.c" "${flags[@]}" -o quickstart
expect_equal "$(./quickstart)" $'apple: maybe\npear: no'

"$CC" "$release/update.c" "${flags[@]}" -o update
bloomlab build -o ids.bloom -n 1000 /dev/null
expect_equal "$(./update)" saved

"$CC" -O2 "$release/sqlite_tables.c" "${flags[@]}" -lsqlite3 -o sqlite_tables
expect_status 0 ./sqlite_tables 2000
expect_text stdout 'queries saved'

mkdir consumer
cp "$release/consumer.cmake" consumer/CMakeLists.txt
cmake -S consumer -B consumer -G Ninja -DCMAKE_PREFIX_PATH="$PWD/prefix" \
    -DEXAMPLE="$release/quickstart.c" >/dev/null
cmake --build consumer >/dev/null
expect_equal "$(consumer/with_bloomlab)" $'apple: maybe\npear: no'

"$CC" -O2 -shared -fPIC "${flags[0]}" "$release/plugin.c" -o rebuilt.so -lm
expect_status 0 bloomlab check --plugin rebuilt.so --variant xor:fp_bits=8
expect_text stdout '1 passed, 0 failed'

"$CC" -O2 -shared -fPIC -I"$release/include" "$release/plugin.c" -o old_binary.so -lm
expect_error rebuild bloomlab list --plugin old_binary.so
