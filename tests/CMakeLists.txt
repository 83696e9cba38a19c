find_package(Catch2 2.13 REQUIRED)
find_package(rapidcheck REQUIRED)
pkg_check_modules(HTTPLIB REQUIRED IMPORTED_TARGET cpp-httplib)

add_executable(slipway_tests main.cpp)
set_source_files_properties(main.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
add_folders(slipway_tests . "slipway_tool;Catch2::Catch2;rapidcheck;PkgConfig::HTTPLIB"
  <catch2/catch.hpp> <nlohmann/json.hpp>)
target_include_directories(slipway_tests PRIVATE .)
target_compile_options(slipway_tests PRIVATE -O0)
target_compile_definitions(slipway_tests PRIVATE
  SLIPWAY_BINARY="$<TARGET_FILE:slipway>" SLIPWAY_CHECKOUT="${PROJECT_SOURCE_DIR}")
add_dependencies(slipway_tests slipway)

# One CTest test for each file, and a second, labelled "slow", for its cases tagged [slow].
file(GLOB test_files CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" "*/*_test.cpp")
foreach(file IN LISTS test_files)
  cmake_path(GET file STEM stem)
  string(REGEX REPLACE "_test\\.cpp$" "" name "${file}")
  file(READ "${file}" text)
  string(REGEX MATCHALL "TEST_CASE" cases "${text}")
  string(REGEX MATCHALL "\"\\[slow\\]\"" slow_cases "${text}")
  list(LENGTH cases case_count)
  list(LENGTH slow_cases slow_count)
  if(case_count GREATER slow_count)
    add_test(NAME "${name}" COMMAND slipway_tests --filenames-as-tags --warn NoTests "[#${stem}]~[slow]")
    set_tests_properties("${name}" PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 900)
  endif()
  if(slow_count GREATER 0)
    add_test(NAME "${name}:slow" COMMAND slipway_tests --filenames-as-tags --warn NoTests "[#${stem}][slow]")
    set_tests_properties("${name}:slow" PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 3600 LABELS slow)
  endif()
endforeach()

# It compiles Slipway on every core, and would time out among other heavy tests.
cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
set_tests_properties(end_to_end/self_release:slow PROPERTIES PROCESSORS ${cores})
