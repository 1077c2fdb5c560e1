# shellcheck shell=bash source=common.sh
# A plug-in replaces a built-in variant whose name was free in release 0.1.
source "$SOURCE_DIR/tests/plugins/common.sh"

for name in ribbon quotient window; do
    build_plugin "$name" -DNAME="\"$name\""
    bloomlab list --plugin "$name.so" --json >list.json
    expect_json list.json "[.variants[] | select(.name == \"$name\").origin] == [\"plug-in\"]"
done

# Unlike the built-in ribbon, the plug-in can add keys.
plugin=(--plugin ribbon.so --variant ribbon --json)
bloomlab plan "${plugin[@]}" -n 5k >plan.json
expect_json plan.json '.plans[0].can == ["add"]'
bloomlab advise "${plugin[@]}" -n 5k --hit-rate 0 --lookup-cost 1ms >advice.json
expect_json advice.json '.c_config | contains("&bloomlab_plugin")'
bloomlab check "${plugin[@]}" >check.json
expect_json check.json 'all(.layouts[]; .passed)'
bloomlab bench "${plugin[@]}" -n 2k --operation accuracy --probes 1k --no-plots --out run >/dev/null
expect_json run/run.json '.plugin_sha256 | has("ribbon")'
bloomlab reproduce --plugin ribbon.so --list --json >claims.json
expect_json claims.json 'all(.claims[]; .variant | startswith("ribbon") | not)'
