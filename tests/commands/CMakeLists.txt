add_unit_test(lines.c LIBRARIES bloomlab_harness)
foreach(script key_files records building updating merging querying dedup parquet data_loss)
    add_script_test(${script}.sh)
endforeach()
add_script_test(large.sh LABELS slow)

# data_loss.sh preloads this.
add_library(failing_fsync MODULE failing_fsync.c)
target_link_libraries(failing_fsync PRIVATE bloomlab_warnings)
