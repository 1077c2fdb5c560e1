file(GLOB sources CONFIGURE_DEPENDS *.c)
if(NOT CMAKE_SYSTEM_NAME STREQUAL "WASI")
    file(GLOB io_sources CONFIGURE_DEPENDS io/*.c)
endif()
add_library_part(bloomlab_core ${sources} ${io_sources})
target_compile_options(bloomlab_core PRIVATE -fno-semantic-interposition)

get_property(parts GLOBAL PROPERTY BLOOMLAB_PARTS)
list(TRANSFORM parts REPLACE ".+" "$<TARGET_OBJECTS:\\0>")

function(add_whole_library name kind)
    add_library(${name} ${kind} ${parts})
    set_target_properties(${name} PROPERTIES OUTPUT_NAME bloomlab LINKER_LANGUAGE C)
    target_include_directories(${name} PUBLIC
        $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
        $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
    target_compile_features(${name} INTERFACE c_std_11)
    target_link_libraries(${name} PRIVATE m)
endfunction()

add_whole_library(bloomlab_static STATIC)
add_library(bloomlab::bloomlab ALIAS bloomlab_static)

get_property(has_shared_libraries GLOBAL PROPERTY TARGET_SUPPORTS_SHARED_LIBS)
if(has_shared_libraries AND NOT CMAKE_SYSTEM_NAME STREQUAL "WASI")
    add_whole_library(bloomlab_shared SHARED)
    file(STRINGS ../include/bloomlab/variant.h abi_line REGEX "^#define BL_ABI_VERSION ")
    string(REGEX MATCH "[0-9]+" abi "${abi_line}")
    set_target_properties(bloomlab_shared PROPERTIES
        VERSION ${abi}.${PROJECT_VERSION} SOVERSION ${abi})
endif()
