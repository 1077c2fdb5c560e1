# A user's project. It fetches bloomlab from REPOSITORY, or finds it installed.
cmake_minimum_required(VERSION 4.4)
project(consumer LANGUAGES C)

if(REPOSITORY)
    include(FetchContent)
    FetchContent_Declare(bloomlab GIT_REPOSITORY ${REPOSITORY} GIT_TAG main EXCLUDE_FROM_ALL)
    FetchContent_MakeAvailable(bloomlab)
else()
    find_package(bloomlab 0.2 REQUIRED)
endif()

foreach(library bloomlab shared)
    add_executable(with_${library} ${EXAMPLE})
    target_link_libraries(with_${library} PRIVATE bloomlab::${library})
endforeach()
