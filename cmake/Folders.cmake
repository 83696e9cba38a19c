# Adds the sources below `root` to `target`. Each top-level folder, with its subfolders, is one unit of a unity build.
# All of them share one precompiled header.
function(add_folders target root dependencies)
  cmake_path(ABSOLUTE_PATH root NORMALIZE)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE "${root}" "${root}/*.cpp")
  list(FILTER sources INCLUDE REGEX "/")
  foreach(source IN LISTS sources)
    string(REGEX MATCH "^[^/]+" folder "${source}")
    set_source_files_properties("${root}/${source}" PROPERTIES UNITY_GROUP "${folder}")
    target_sources(${target} PRIVATE "${root}/${source}")
  endforeach()
  target_link_libraries(${target} PRIVATE ${dependencies})
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  target_precompile_headers(${target} PRIVATE
    <algorithm> <chrono> <filesystem> <functional> <map> <memory> <mutex> <optional> <set> <string> <thread>
    <variant> <vector> <fmt/format.h> ${ARGN})
endfunction()
