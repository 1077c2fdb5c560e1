# shellcheck shell=bash source=common.sh
# Samples from two builds of a plug-in are never pooled, and a truncated run is not complete.
source "$SOURCE_DIR/tests/plugins/common.sh"

sweep=(--plugin mine.so --variant minimal -n "1k,2k,3k" --operation accuracy --probes 1k --no-plots)

build_plugin mine
bloomlab bench "${sweep[@]}" --out first >/dev/null
expect_json first/run.json ".plugin_sha256.minimal == \"$(sha256sum mine.so | cut -d ' ' -f 1)\""
cp -r first interrupted
jq '.complete = false' first/run.json >interrupted/run.json

cp -r first truncated
head -n 2 first/samples.csv >truncated/samples.csv
bloomlab plot truncated --json >all.json 2>stderr
expect_json all.json '(.complete | not) and any(.warnings[]; contains("samples.csv is truncated"))'
cp interrupted/run.json truncated
expect_error "samples.csv is truncated" bloomlab bench --plugin mine.so --resume truncated

build_plugin mine -DPROBES=3
expect_error "plug-in was rebuilt" bloomlab bench --plugin mine.so --resume interrupted
bloomlab bench "${sweep[@]}" --out second >/dev/null
bloomlab plot first second --out plots --json >all.json 2>stderr
expect_json all.json '([.rows[].label] | unique | length == 2) and any(.warnings[]; contains("rebuilt"))'
