#pragma once

#include "model/manifest.hpp"

namespace slipway {

// Where one recipe's files are, in an output folder or in a download of what was published.
struct ReleaseInFolder {
    fs::path folder;
    std::optional<Manifest> manifest;
};

// An output folder has a needed recipe in a folder of its own. A download has all files side by side, and the
// recipe's name in front of its manifest unless that is the only one or the last.
ReleaseInFolder find_release(const std::string& recipe, bool is_needed, const fs::path& folder);

}  // namespace slipway
