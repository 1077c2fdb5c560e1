add_unit_test(search.c LIBRARIES bloomlab_harness)
add_script_test(plan.sh)
add_script_test(advise.sh)

add_library(advise_plugin MODULE plugin.c)
add_library(advise_lossy_plugin MODULE plugin.c)
add_library(advise_optimistic_plugin MODULE plugin.c)
target_compile_definitions(advise_lossy_plugin PRIVATE LOSES_KEYS)
target_compile_definitions(advise_optimistic_plugin PRIVATE OPTIMISTIC_MODEL)
foreach(plugin advise_plugin advise_lossy_plugin advise_optimistic_plugin)
    target_include_directories(${plugin} PRIVATE ${PROJECT_SOURCE_DIR}/include)
    target_link_libraries(${plugin} PRIVATE bloomlab_warnings)
endforeach()
add_script_test(plugins.sh)

add_script_test(presets.sh)
set_property(TEST advise.presets APPEND PROPERTY ENVIRONMENT
    LIBRARY=$<TARGET_FILE:bloomlab::bloomlab>)

pkg_check_modules(SQLITE REQUIRED IMPORTED_TARGET sqlite3)
add_executable(sqlite_tables ${PROJECT_SOURCE_DIR}/examples/sqlite_tables.c)
target_link_libraries(sqlite_tables PRIVATE bloomlab::bloomlab bloomlab_warnings PkgConfig::SQLITE)
add_script_test(sqlite.sh)
