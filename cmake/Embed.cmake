# Builds the files that match the patterns into `target`, for support/embedded.hpp to hand out.
function(embed_files target)
  list(TRANSFORM ARGN PREPEND "${PROJECT_SOURCE_DIR}/" OUTPUT_VARIABLE patterns)
  file(GLOB files CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" ${patterns})
  set(entries "")
  foreach(file IN LISTS files)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${file}")
    file(READ "${PROJECT_SOURCE_DIR}/${file}" text)
    string(APPEND entries "{\"${file}\", R\"embedded(${text})embedded\"},\n")
  endforeach()
  file(CONFIGURE OUTPUT embedded_files.cpp @ONLY CONTENT [[
#include "support/embedded.hpp"
const std::map<std::string_view, std::string_view>& slipway::embedded_files() {
    static const std::map<std::string_view, std::string_view> files{@entries@};
    return files;
}
]])
  target_sources(${target} PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/embedded_files.cpp")
endfunction()
