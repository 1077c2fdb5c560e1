# The bloomlab program. All but its command line is one library, which the tests link too.

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(benchmark REQUIRED)
pkg_check_modules(HARNESS REQUIRED IMPORTED_TARGET glib-2.0 jansson gsl libarchive libmagic zlib)
find_library(CSV_LIBRARY csv REQUIRED)

add_library(bloomlab_harness STATIC)
target_include_directories(bloomlab_harness PUBLIC ${PROJECT_SOURCE_DIR})
target_compile_definitions(bloomlab_harness PUBLIC _GNU_SOURCE)
# Paths in #embed start at the repository's root, like those in #include.
target_compile_options(bloomlab_harness PUBLIC
    $<$<COMPILE_LANGUAGE:C>:--embed-dir=${PROJECT_SOURCE_DIR}>)
target_link_libraries(bloomlab_harness
    PUBLIC bloomlab::bloomlab bloomlab_warnings PkgConfig::HARNESS ${CSV_LIBRARY} Threads::Threads
        ${CMAKE_DL_LIBS} m
    PRIVATE benchmark::benchmark)

# A directory with a CMakeLists.txt adds its own sources to bloomlab_harness.
file(GLOB directories CONFIGURE_DEPENDS LIST_DIRECTORIES true *)
file(GLOB special CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(directory IN LISTS directories)
    if("${directory}/CMakeLists.txt" IN_LIST special)
        add_subdirectory(${directory})
    elseif(IS_DIRECTORY ${directory})
        file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${directory}/*.c ${directory}/*.cpp)
        target_sources(bloomlab_harness PRIVATE ${sources})
    endif()
endforeach()

# What a run records about its build. Checking out another commit configures the build again.
set(commit unknown)
find_package(Git QUIET)
if(Git_FOUND AND EXISTS ${PROJECT_SOURCE_DIR}/.git)
    execute_process(COMMAND ${GIT_EXECUTABLE} rev-parse --git-path logs/HEAD --short=12 HEAD
        WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE answer ERROR_QUIET)
    if(answer MATCHES "^([^\n]+)\n([0-9a-f]+)\n$")
        set(commit ${CMAKE_MATCH_2})
        cmake_path(ABSOLUTE_PATH CMAKE_MATCH_1 BASE_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE log)
        if(EXISTS ${log})
            set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${log})
        endif()
    endif()
endif()
string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
string(STRIP "${CMAKE_C_FLAGS} ${CMAKE_C_FLAGS_${build_type}}" flags)
if(BLOOMLAB_SANITIZE)
    string(APPEND flags " -fsanitize=${BLOOMLAB_SANITIZE}")
endif()
set_property(SOURCE results/machine.c APPEND PROPERTY COMPILE_DEFINITIONS
    BLOOMLAB_COMMIT="${commit}" "BLOOMLAB_FLAGS=\"${flags}\"")
