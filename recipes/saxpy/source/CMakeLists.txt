cmake_minimum_required(VERSION 3.18)
project(saxpy VERSION 1.4.0 LANGUAGES CXX)
include(GNUInstallDirs)

option(SAXPY_HIP "Build the GPU kernel" OFF)
set(GPU_TARGETS "" CACHE STRING "The GPUs to build the kernel for")
set(CMAKE_CXX_STANDARD 17)

add_library(saxpy SHARED src/saxpy.cpp)
target_include_directories(saxpy PUBLIC include)
set_target_properties(saxpy PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})

if(SAXPY_HIP)
  # CMake's own HIP language does not find Debian's ROCm, so hipcc is called directly.
  find_program(HIPCC hipcc REQUIRED)
  find_library(HIP_RUNTIME amdhip64 REQUIRED)
  list(TRANSFORM GPU_TARGETS PREPEND --offload-arch= OUTPUT_VARIABLE target_flags)
  add_custom_command(OUTPUT kernel.o
    COMMAND ${CMAKE_CXX_COMPILER_LAUNCHER} ${HIPCC} -O2 -fPIC ${target_flags}
      -c ${PROJECT_SOURCE_DIR}/src/kernel.hip -o kernel.o
    DEPENDS src/kernel.hip src/gpu.hpp VERBATIM)
  target_sources(saxpy PRIVATE kernel.o)
  target_link_libraries(saxpy PRIVATE ${HIP_RUNTIME})
else()
  target_sources(saxpy PRIVATE src/no_gpu.cpp)
endif()

add_executable(saxpy_program src/main.cpp)
set_target_properties(saxpy_program PROPERTIES OUTPUT_NAME saxpy)
target_compile_definitions(saxpy_program PRIVATE SAXPY_VERSION="${PROJECT_VERSION}")
target_link_libraries(saxpy_program PRIVATE saxpy)
target_link_options(saxpy PRIVATE LINKER:--hash-style=both $<$<CONFIG:Release>:-s>)
target_link_options(saxpy_program PRIVATE $<$<CONFIG:Release>:-s>)

install(TARGETS saxpy saxpy_program RUNTIME COMPONENT runtime LIBRARY COMPONENT runtime NAMELINK_COMPONENT dev)
install(FILES include/saxpy.h TYPE INCLUDE COMPONENT dev)

enable_testing()
add_test(NAME computes COMMAND saxpy_program 0.5 2,4 1,1)
set_tests_properties(computes PROPERTIES PASS_REGULAR_EXPRESSION "^2,3\n$")
