cmake_minimum_required(VERSION 3.18)
project(difference LANGUAGES C)
include(GNUInstallDirs)

find_library(SAXPY saxpy REQUIRED)
find_path(SAXPY_INCLUDE saxpy.h REQUIRED)

add_library(difference SHARED difference.c)
set_target_properties(difference PROPERTIES SOVERSION 1 PUBLIC_HEADER difference.h)
target_include_directories(difference PRIVATE ${SAXPY_INCLUDE})
target_link_libraries(difference PRIVATE ${SAXPY})
install(TARGETS difference)
