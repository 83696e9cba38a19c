cmake_minimum_required(VERSION 3.18)
project(scale LANGUAGES C)
include(GNUInstallDirs)

find_library(SAXPY saxpy REQUIRED)
find_path(SAXPY_INCLUDE saxpy.h REQUIRED)

add_library(scale SHARED scale.c)
set_target_properties(scale PROPERTIES SOVERSION 1 PUBLIC_HEADER scale.h)
target_include_directories(scale PRIVATE ${SAXPY_INCLUDE})
target_link_libraries(scale PRIVATE ${SAXPY})
install(TARGETS scale)
