# The page's WebAssembly module: the library, and the experiments in module/. build.js runs this.
cmake_minimum_required(VERSION 4.4)
set(CMAKE_TOOLCHAIN_FILE ${CMAKE_CURRENT_SOURCE_DIR}/wasm32.cmake)
set(CMAKE_BUILD_TYPE Release)
project(bloomlab_web LANGUAGES C)

cmake_path(GET CMAKE_CURRENT_SOURCE_DIR PARENT_PATH root)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options(-ffile-prefix-map=${root}=.)

# The host's include directory also holds the host's libc, so the portable headers get their own.
set(headers ${CMAKE_CURRENT_BINARY_DIR}/headers)
file(MAKE_DIRECTORY ${headers})
foreach(name xxhash.h simde)
    file(CREATE_LINK /usr/include/${name} ${headers}/${name} SYMBOLIC)
endforeach()
set(BLOOMLAB_XXHASH_DIR ${headers})
set(BLOOMLAB_WERROR ON)
add_subdirectory(${root} library EXCLUDE_FROM_ALL)
# size_t has 32 bits here, as has every size in the lessons, and flags for ELF have no effect.
target_compile_options(bloomlab_warnings INTERFACE
    -Wno-shorten-64-to-32 -Wno-unused-command-line-argument)

file(GLOB sources CONFIGURE_DEPENDS module/*.c)
add_executable(module ${sources})
set_target_properties(module PROPERTIES OUTPUT_NAME bloomlab SUFFIX .wasm C_STANDARD 23)
target_link_libraries(module PRIVATE bloomlab::bloomlab bloomlab_internal)

set(exports calloc free bl_add bl_bytes bl_contains bl_free bl_last_error bl_positions bl_remove
    bl_table_bytes)
list(TRANSFORM exports PREPEND LINKER:--export=)
target_link_options(module PRIVATE -mexec-model=reactor ${exports}
    LINKER:--strip-all,--stack-first,-z,stack-size=1048576)
