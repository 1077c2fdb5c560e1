# Language standards, the compilers that support them, warnings and sanitizers.

set(CMAKE_C_STANDARD 23)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

set(oldest_GNU 16)
set(oldest_Clang 22)
foreach(language C CXX)
    set(id "${CMAKE_${language}_COMPILER_ID}")
    set(found "${CMAKE_${language}_COMPILER_VERSION}")
    if(language STREQUAL CXX AND NOT BLOOMLAB_HARNESS)
        continue()
    endif()
    if(NOT DEFINED oldest_${id} OR found VERSION_LESS oldest_${id})
        message(FATAL_ERROR "bloomlab needs GCC ${oldest_GNU} or Clang ${oldest_Clang}, but "
            "${CMAKE_${language}_COMPILER} is ${id} ${found}. Name another in CC and CXX.")
    endif()
endforeach()

# No -Wpedantic: the kernels use vector extensions and __int128.
add_library(bloomlab_warnings INTERFACE)
target_compile_options(bloomlab_warnings INTERFACE
    -Wall -Wextra -Wshadow -Wconversion -Wno-sign-conversion -Wformat=2 -Wundef -Wvla
    -Wimplicit-fallthrough -Wwrite-strings -Wpointer-arith
    # Leaving a field out of an initializer is how this code asks for its default.
    -Wno-missing-field-initializers
    $<$<COMPILE_LANGUAGE:C>:-Wmissing-prototypes>
    $<$<BOOL:${BLOOMLAB_WERROR}>:-Werror>)

if(BLOOMLAB_SANITIZE)
    add_compile_options(-fsanitize=${BLOOMLAB_SANITIZE} -fno-sanitize-recover=all
        -fno-omit-frame-pointer)
    add_link_options(-fsanitize=${BLOOMLAB_SANITIZE})
endif()
