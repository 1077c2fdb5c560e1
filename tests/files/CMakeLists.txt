add_unit_test(round_trip.c)
add_unit_test(damaged.c)
add_unit_test(parquet.c)
add_unit_test(saving.c)
add_script_test(golden.sh)

add_executable(time_file_calls time_file_calls.c)
target_link_libraries(time_file_calls PRIVATE bloomlab::bloomlab bloomlab_warnings)
