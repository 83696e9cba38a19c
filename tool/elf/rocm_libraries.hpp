#pragma once

#include <string>

namespace slipway {

// Whether the soname is one of ROCm's, in any version.
bool is_rocm_library(const std::string& soname);

// A pattern without a version also matches every version: "libx.so" matches "libx.so.5".
bool soname_matches(const std::string& pattern, const std::string& soname);

}  // namespace slipway
