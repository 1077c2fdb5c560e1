# shellcheck shell=bash source=common.sh
# A correct plug-in with limits is neither failed nor allowed to stop a run.
source "$SOURCE_DIR/tests/plugins/common.sh"

build_plugin one_probe -DPROBES=1
expect_status 0 bloomlab check --plugin one_probe.so --variant minimal

brief=(--variant minimal --variant simd --operation "accuracy,add" --probes 1k --repetitions 1 --no-plots)

build_plugin small -DMAX_CAPACITY=1500
expect_status 0 bloomlab bench --plugin small.so "${brief[@]}" -n 1k,2k --json
expect_json stdout '[.rows[] | select(.label == "minimal") | .status] == ["ok", "declined"]'

build_plugin refusing -DMAX_KEYS=1500
expect_status 0 bloomlab bench --plugin refusing.so "${brief[@]}" -n 1k,2k --json
expect_json stdout '[.rows[] | select(.label == "minimal") | .status] == ["ok", "full"]'
expect_json stdout '.rows + .timings | all(.false_negatives == 0)'

# The report says whose table comes from bloomlab's allocator.
expect_status 0 bloomlab bench --plugin one_probe.so "${brief[@]}" -n 100k
expect_text stdout "Does not use bloomlab's allocator"
