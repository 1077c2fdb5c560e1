# shellcheck shell=bash source=../support/script.sh
# The example, built outside the checkout against the installed package, joins every command.
source "$SOURCE_DIR/tests/support/script.sh"

cmake --install "$BUILD_DIR" --prefix "$PWD/prefix" >/dev/null
PATH=$PWD/prefix/bin:$PATH
package=$(find prefix -name bloomlab.pc)
read -ra flags <<<"$(pkg-config --cflags "$package")"
cp "$SOURCE_DIR/examples/plugin.c" .
"$CC" -O2 -shared -fPIC -Wall -Wextra -Werror "${flags[@]}" plugin.c -o mine.so -lm
expect_equal "$(nm --dynamic --undefined-only mine.so | grep -o 'bl_.*' | xargs)" \
    "bl_allocate_table bl_release_table"

bloomlab list --plugin mine.so --plugin ./mine.so --json >list.json
expect_json list.json '[.variants[] | select(.origin == "plug-in") | .name] == ["xor"]'

bloomlab check --plugin mine.so --variant xor:fp_bits=8 --json >check.json
expect_json check.json '.layouts[0] | .passed and .expected_fpr == 1 / 256'

bloomlab bench --plugin mine.so --variant xor --variant fuse -n 5k --out run --json >bench.json
expect_json bench.json 'any(.rows[]; .variant | startswith("xor")) and all(.rows[]; .false_negatives == 0)'
expect_text run/plots/report.html "allocator, as the built-in filters do"

bloomlab advise --plugin mine.so -n 5k --hit-rate 0 --lookup-cost 1ms --static --json >advice.json
expect_json advice.json 'any(.ranking[]; .variant | startswith("xor"))'
