file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(bloomlab_redis MODULE ${sources})
set_target_properties(bloomlab_redis PROPERTIES
    PREFIX "" OUTPUT_NAME redis-module LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
    C_VISIBILITY_PRESET hidden)
target_include_directories(bloomlab_redis PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_definitions(bloomlab_redis PRIVATE _GNU_SOURCE
    MODULE_VERSION=${PROJECT_VERSION_MAJOR}*10000+${PROJECT_VERSION_MINOR}*100+${PROJECT_VERSION_PATCH})
target_link_libraries(bloomlab_redis PRIVATE bloomlab::bloomlab bloomlab_warnings m)
# The module sets the library's allocator, so no other module may share its copy of the library.
target_link_options(bloomlab_redis PRIVATE LINKER:--exclude-libs,ALL)
