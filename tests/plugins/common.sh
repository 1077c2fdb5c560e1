# shellcheck shell=bash source=../support/script.sh
source "$SOURCE_DIR/tests/support/script.sh"

# build_plugin NAME [COMPILER_OPTION...]: writes NAME.so, whose variant is called "minimal".
build_plugin() {
    "$CC" -std=c23 -O1 -shared -fPIC -I"$SOURCE_DIR/include" "${@:2}" \
        "$SOURCE_DIR/tests/plugins/minimal.c" -o "$1.so" -lm
}
