#pragma once

#include "support/files.hpp"

namespace slipway {

enum class StampBy : std::uint8_t { size_and_time, content };

// A hash that changes if anything below `folder` is added, removed or changed; of nothing if the folder is missing.
// Times count in whole seconds, which survive a trip through tar.
std::string tree_stamp(const fs::path& folder, StampBy by);

}  // namespace slipway
