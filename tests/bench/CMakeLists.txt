foreach(name statistics keys exact measuring results)
    add_unit_test(${name}.c LIBRARIES bloomlab_harness)
endforeach()
foreach(name command growing key_files machine runs stored)
    add_script_test(${name}.sh)
endforeach()
add_script_test(presets.sh LABELS slow)

add_library(lossy MODULE lossy.c)
target_include_directories(lossy PRIVATE ${PROJECT_SOURCE_DIR}/include)
set_target_properties(lossy PROPERTIES PREFIX "")


add_library(mock_system MODULE mock_system.c)
target_compile_definitions(mock_system PRIVATE _GNU_SOURCE)
