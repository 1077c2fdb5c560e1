# Each commands/NAME.c defines NAME_command, and is listed here by its file name.
file(GLOB command_files CONFIGURE_DEPENDS commands/*.c)
list(TRANSFORM command_files REPLACE ".*/(.*)\\.c$" "X(\\1)" OUTPUT_VARIABLE commands)
list(JOIN commands " " commands)
file(CONFIGURE OUTPUT command_list.h CONTENT "#define FOR_EACH_COMMAND(X) @commands@\n")

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(bloomlab ${sources} ${command_files})
target_include_directories(bloomlab PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(bloomlab PRIVATE bloomlab_harness)
set_target_properties(bloomlab PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
# A plug-in takes its table from the allocator that the built-in variants use.
target_link_options(bloomlab PRIVATE
    LINKER:--export-dynamic-symbol=bl_allocate_table,--export-dynamic-symbol=bl_release_table)
