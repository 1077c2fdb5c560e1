add_unit_test(charts.c LIBRARIES bloomlab_harness)
add_script_test(baselines.sh)
foreach(name compare findings plots ratios shards)
    add_script_test(${name}.sh LABELS gnuplot)
endforeach()
add_script_test(exports.sh LABELS gnuplot)
add_script_test(text.sh LABELS sanitize gnuplot)

# For scripts/measure-compare.
add_library(slowed MODULE slowed.c)
target_link_libraries(slowed PRIVATE bloomlab::bloomlab bloomlab_warnings)
target_compile_definitions(slowed PRIVATE _GNU_SOURCE)
set_target_properties(slowed PROPERTIES PREFIX "")
