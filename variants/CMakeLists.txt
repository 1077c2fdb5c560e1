# Each kernel source is compiled once for every ISA; all else only once, for the baseline CPU.
option(BLOOMLAB_EMULATE_AVX512 "Run the AVX-512 ISA as portable code: for tests, never timings" OFF)
find_path(BLOOMLAB_XXHASH_DIR xxhash.h REQUIRED)

add_library(bloomlab_internal INTERFACE)
target_include_directories(bloomlab_internal INTERFACE
    ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_include_directories(bloomlab_internal SYSTEM INTERFACE ${BLOOMLAB_XXHASH_DIR})
# GCC can miscompile the packed reads that xxHash would otherwise choose.
target_compile_definitions(bloomlab_internal INTERFACE
    _GNU_SOURCE XXH_FORCE_MEMORY_ACCESS=0 $<$<BOOL:${BLOOMLAB_EMULATE_AVX512}>:BL_EMULATE>)
# Without contraction, every CPU plans the same size.
target_compile_options(bloomlab_internal INTERFACE -ffp-contract=off -fvisibility=hidden)
target_link_libraries(bloomlab_internal INTERFACE bloomlab_warnings)

function(add_library_part name)
    add_library(${name} OBJECT ${ARGN})
    target_link_libraries(${name} PRIVATE bloomlab_internal)
    set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
    set_property(GLOBAL APPEND PROPERTY BLOOMLAB_PARTS ${name})
endfunction()

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS registry.def)
file(STRINGS registry.def entries REGEX "^BL_(VARIANT|COMPOSITE)")
set(kernels kernel/hash.c kernel/partition.c)
file(GLOB common_sources CONFIGURE_DEPENDS kernel/*.c)
list(FILTER common_sources EXCLUDE REGEX "/(hash|partition)\\.c$")
foreach(entry IN LISTS entries)
    string(REGEX REPLACE ".*\\((.*)\\)" "\\1" name ${entry})
    file(GLOB sources CONFIGURE_DEPENDS ${name}.c ${name}/*.c)
    foreach(source IN LISTS sources)
        if(entry MATCHES "^BL_COMPOSITE" OR source MATCHES "/descriptor\\.c$")
            list(APPEND common_sources ${source})
        else()
            list(APPEND kernels ${source})
        endif()
    endforeach()
endforeach()

add_library_part(bloomlab_common ${common_sources})

# A source that links to bloomlab_for_<isa> is compiled for that ISA.
function(add_isa isa bits)
    set(flags bloomlab_for_${isa})
    add_library(${flags} INTERFACE)
    target_compile_definitions(${flags} INTERFACE BL_KERNEL_ISA=${isa} BL_VECTOR_BITS=${bits})
    # Kernels are assembled by inlining, so they are optimised in every build type.
    target_compile_options(${flags} INTERFACE -O2 -Wno-psabi ${ARGN})
    if(bits GREATER 0)
        find_path(BLOOMLAB_SIMDE_DIR simde/simde-common.h REQUIRED)
        target_include_directories(${flags} SYSTEM INTERFACE ${BLOOMLAB_SIMDE_DIR})
    endif()
    set_property(GLOBAL APPEND PROPERTY BLOOMLAB_ISAS ${isa})
    add_library_part(bloomlab_${isa} ${kernels})
    target_link_libraries(bloomlab_${isa} PRIVATE ${flags})
endfunction()

# The kernels say what is a vector. Left to itself the compiler adds gathers and long preambles.
set(as_written -fno-tree-vectorize -fno-tree-slp-vectorize)
add_isa(scalar 0 ${as_written})
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
    add_isa(avx2 256 -march=x86-64-v3 ${as_written})
    if(BLOOMLAB_EMULATE_AVX512)
        add_isa(avx512 512 -DSIMDE_NO_NATIVE)
    else()
        add_isa(avx512 512 -march=x86-64-v4 -mprefer-vector-width=512 ${as_written})
    endif()
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)$")
    add_isa(neon 256)
endif()
