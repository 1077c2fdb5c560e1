# Each target runs as a test on the inputs that were kept; scripts/fuzz runs it under libFuzzer.
foreach(target load spec)
    add_unit_test(${target}.c SOURCES replay.c)
    if(BLOOMLAB_SANITIZE MATCHES fuzzer)
        add_executable(fuzz_${target} ${target}.c)
        target_include_directories(fuzz_${target} PRIVATE ${PROJECT_SOURCE_DIR})
        target_compile_definitions(fuzz_${target} PRIVATE _GNU_SOURCE)
        target_link_libraries(fuzz_${target} PRIVATE bloomlab::bloomlab bloomlab_warnings)
        target_link_options(fuzz_${target} PRIVATE -fsanitize=fuzzer)
    endif()
endforeach()

# Tracing the models' inner loops tells the fuzzer nothing, and would take most of its time.
if(BLOOMLAB_SANITIZE MATCHES fuzzer)
    set_property(SOURCE ${PROJECT_SOURCE_DIR}/variants/kernel/models.c TARGET_DIRECTORY bloomlab_common
        APPEND PROPERTY COMPILE_OPTIONS -fno-sanitize=fuzzer-no-link)
endif()
