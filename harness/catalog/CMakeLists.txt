# The floor and the exact set are always built. Boost.Bloom and libbloom join them where they are
# found; scripts/peers fetches both.

file(GLOB sources CONFIGURE_DEPENDS *.c baselines/*.c)
list(FILTER sources EXCLUDE REGEX "/libbloom\\.c$")
target_sources(bloomlab_harness PRIVATE ${sources} baselines/floor/floor.c)

get_property(isas GLOBAL PROPERTY BLOOMLAB_ISAS)
foreach(isa IN LISTS isas)
    add_library(floor_${isa} OBJECT baselines/floor/batch.c)
    target_link_libraries(floor_${isa} PRIVATE bloomlab_internal bloomlab_for_${isa})
    target_sources(bloomlab_harness PRIVATE $<TARGET_OBJECTS:floor_${isa}>)
endforeach()

set(BLOOMLAB_BOOST_DIR "" CACHE PATH "A prefix or include directory with Boost 1.91 or later")
set(BLOOMLAB_BOOST_FLAGS "-O3;-march=native" CACHE STRING "Compiler flags for Boost.Bloom")

# Boost is built for this very CPU, so only on request: the default program runs anywhere.
set(has_boost 0)
if(BLOOMLAB_BOOST_DIR)
    find_path(boost_headers boost/bloom.hpp PATHS ${BLOOMLAB_BOOST_DIR} PATH_SUFFIXES include
        NO_DEFAULT_PATH NO_CACHE REQUIRED)
    add_library(bloomlab_boost STATIC
        baselines/boost/any.cpp baselines/boost/classic.cpp baselines/boost/blocked.cpp baselines/boost/simd.cpp)
    target_include_directories(bloomlab_boost PRIVATE ${PROJECT_SOURCE_DIR})
    target_include_directories(bloomlab_boost SYSTEM PRIVATE ${boost_headers})
    target_compile_definitions(bloomlab_boost PRIVATE NDEBUG)
    target_compile_options(bloomlab_boost PRIVATE ${BLOOMLAB_BOOST_FLAGS})
    target_link_libraries(bloomlab_boost PRIVATE bloomlab::bloomlab bloomlab_warnings)
    target_link_libraries(bloomlab_harness PRIVATE bloomlab_boost)
    set(has_boost 1)
endif()

find_library(LIBBLOOM_LIBRARY bloom)
if(LIBBLOOM_LIBRARY)
    target_sources(bloomlab_harness PRIVATE baselines/libbloom.c)
    target_link_libraries(bloomlab_harness PRIVATE ${LIBBLOOM_LIBRARY})
endif()

set_source_files_properties(baselines/baselines.c TARGET_DIRECTORY bloomlab_harness PROPERTIES COMPILE_DEFINITIONS
    "BLOOMLAB_HAS_BOOST=${has_boost};BLOOMLAB_HAS_LIBBLOOM=$<BOOL:${LIBBLOOM_LIBRARY}>")
