#pragma once

#include <set>
#include <string>

#include "support/files.hpp"

namespace slipway {

// Whether a file that starts with these bytes is an ELF file or an offload bundle.
bool may_hold_gpu_code(std::string_view start);

// The targets, without features, of the GPU code in a host ELF file, a code object or an offload bundle, compressed
// or not. Empty for any other file. Throws if a bundle is damaged.
std::set<std::string> gpu_targets_of(const fs::path& path);

// The SHA-256 of the sections that hold GPU code, to show that an edit has left it alone.
std::string gpu_code_digest(const fs::path& path);

}  // namespace slipway
