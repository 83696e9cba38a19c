# Adds the sources of each folder below `root` to `target`. A folder is one unit of a unity build, and
# all folders share one precompiled header.
function(add_folders target root dependencies)
  file(GLOB sources CONFIGURE_DEPENDS "${root}/*/*.cpp")
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME folder)
    set_source_files_properties("${source}" PROPERTIES UNITY_GROUP "${folder}")
  endforeach()
  target_sources(${target} PRIVATE ${sources})
  target_link_libraries(${target} PRIVATE ${dependencies})
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  target_precompile_headers(${target} PRIVATE
    <algorithm> <chrono> <filesystem> <functional> <map> <memory> <mutex> <optional> <set> <string> <thread>
    <variant> <vector> <fmt/format.h> ${ARGN})
endfunction()
