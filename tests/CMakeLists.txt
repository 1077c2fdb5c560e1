# Each directory with a CMakeLists.txt is an area. Its tests are named AREA.FILE, and carry labels:
#   unit     a cmocka program; it also runs under ASan and UBSan
#   script   a bash script that drives the program
#   sanitize a script that also runs under ASan and UBSan
#   threads  also runs under TSan
#   tiers    also runs with AVX-512 emulated
#   gnuplot  also runs with gnuplot 6
#   slow     left out unless asked for

set(portable_sources conformance/conformance.c conformance/context.c conformance/rules.c
    measure/calls.c util/spec.c)
list(TRANSFORM portable_sources PREPEND ${PROJECT_SOURCE_DIR}/harness/)
add_executable(portable_check portable_check.c ${portable_sources})
target_include_directories(portable_check PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(portable_check PRIVATE bloomlab::bloomlab bloomlab_warnings m)
if(NOT BLOOMLAB_HARNESS)
    return()
endif()

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

function(register_test file kind labels)
    cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME area)
    cmake_path(GET file STEM stem)
    add_test(NAME ${area}.${stem} COMMAND ${ARGN})
    set(environment
        BLOOMLAB=$<TARGET_FILE:bloomlab> SOURCE_DIR=${PROJECT_SOURCE_DIR}
        BUILD_DIR=${PROJECT_BINARY_DIR} CC=${CMAKE_C_COMPILER} CXX=${CMAKE_CXX_COMPILER})
    set_tests_properties(${area}.${stem} PROPERTIES
        LABELS "${kind};${labels}" ENVIRONMENT "${environment}" TIMEOUT 600 SKIP_RETURN_CODE 77)
endfunction()

# add_unit_test(FILE.c [SOURCES ...] [LIBRARIES ...] [LABELS ...]) makes the target test_AREA_FILE.
function(add_unit_test file)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES;LABELS")
    cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME area)
    cmake_path(GET file STEM stem)
    set(target test_${area}_${stem})
    add_executable(${target} ${file} ${arg_SOURCES})
    target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
    target_compile_definitions(${target} PRIVATE _GNU_SOURCE SOURCE_DIR="${PROJECT_SOURCE_DIR}")
    target_link_libraries(${target} PRIVATE
        ${arg_LIBRARIES} bloomlab::bloomlab bloomlab_warnings PkgConfig::CMOCKA Threads::Threads m)
    register_test(${file} unit "${arg_LABELS}" ${target})
    # tests_LABEL builds only what `ctest -L LABEL` runs.
    foreach(label unit ${arg_LABELS})
        if(NOT TARGET tests_${label})
            add_custom_target(tests_${label})
        endif()
        add_dependencies(tests_${label} ${target})
    endforeach()
endfunction()

# add_script_test(FILE.sh [LABELS ...]); the script starts by sourcing tests/support/script.sh.
function(add_script_test file)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "LABELS")
    register_test(${file} script "${arg_LABELS}" bash ${CMAKE_CURRENT_SOURCE_DIR}/${file})
endfunction()

file(GLOB areas CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(area IN LISTS areas)
    cmake_path(GET area PARENT_PATH area)
    add_subdirectory(${area})
endforeach()
