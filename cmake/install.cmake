# What `cmake --install` and `cpack` give. Every installed file can be moved with its prefix.

option(BLOOMLAB_INSTALL "Install bloomlab with the rest of the build" ${PROJECT_IS_TOP_LEVEL})
set(libraries bloomlab_static)
if(TARGET bloomlab_shared)
    add_library(bloomlab::shared ALIAS bloomlab_shared)
    set_target_properties(bloomlab_shared PROPERTIES EXPORT_NAME shared)
    list(APPEND libraries bloomlab_shared)
endif()
if(NOT BLOOMLAB_INSTALL)
    return()
endif()

set(generated ${PROJECT_BINARY_DIR}/generated)
set(package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/bloomlab)

set_target_properties(bloomlab_static PROPERTIES EXPORT_NAME bloomlab)
install(TARGETS ${libraries} EXPORT bloomlab)
install(DIRECTORY include/ TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)

include(CMakePackageConfigHelpers)
# Source that compiled against an earlier release still does; the SONAME covers binaries.
write_basic_package_version_file(${generated}/bloomlab-config-version.cmake
    COMPATIBILITY SameMajorVersion)
install(EXPORT bloomlab NAMESPACE bloomlab:: FILE bloomlab-config.cmake
    DESTINATION ${package_directory})
install(FILES ${generated}/bloomlab-config-version.cmake DESTINATION ${package_directory})

cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_INCLUDEDIR
    BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR} OUTPUT_VARIABLE headers_from_libraries)
configure_file(cmake/bloomlab.pc.in ${generated}/bloomlab.pc @ONLY)
install(FILES ${generated}/bloomlab.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(BLOOMLAB_REDIS)
    # The server refuses a module that is not executable.
    install(TARGETS bloomlab_redis DESTINATION lib/bloomlab
        PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ
            WORLD_EXECUTE)
endif()

if(NOT BLOOMLAB_HARNESS)
    return()
endif()

add_custom_command(OUTPUT ${generated}/bloomlab.1 ${generated}/bloomlab.bash
    COMMAND bloomlab manual man > ${generated}/bloomlab.1
    COMMAND bloomlab manual bash > ${generated}/bloomlab.bash
    DEPENDS bloomlab VERBATIM)
add_custom_target(bloomlab_manual ALL DEPENDS ${generated}/bloomlab.1 ${generated}/bloomlab.bash)

install(TARGETS bloomlab)
install(FILES ${generated}/bloomlab.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${generated}/bloomlab.bash RENAME bloomlab
    DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
# Laid out as in the repository, so that the pages find their pictures.
install(FILES README.md CHANGELOG.md CONTRIBUTING.md TYPE DOC)
install(DIRECTORY docs examples TYPE DOC)
install(FILES web/bloomlab.html DESTINATION ${CMAKE_INSTALL_DOCDIR}/web)
install(DIRECTORY plots/reference DESTINATION ${CMAKE_INSTALL_DOCDIR}/plots
    FILES_MATCHING PATTERN *.svg)

if(PROJECT_IS_TOP_LEVEL)
    include(cmake/packages.cmake)
endif()
