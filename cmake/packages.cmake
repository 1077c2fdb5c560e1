# `cpack` in the build directory writes a .deb and a tarball to packages/.

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_PACKAGE_CONTACT "The bloomlab authors")
set(CPACK_PACKAGE_DESCRIPTION
    "A command that measures, chooses and uses filters, and the C library behind it.")
set(CPACK_STRIP_FILES ON)
# The source is the git repository; CPack's source archive would take in build directorys.
set(CPACK_SOURCE_GENERATOR "")

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "gnuplot-nox | gnuplot-x11 | gnuplot-qt, fonts-dejavu-core")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Depend on the system's C++ runtime, even where the compiler brought its own.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE})

include(CPack)
