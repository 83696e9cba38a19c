#pragma once

#include "support/files.hpp"

// Look-ups of the paths that a user names. A path that does not exist is expected, and the caller reports it. Any other
// failure, such as a symlink loop or a missing permission, throws UsageError.
namespace slipway {

// Follows symlinks.
fs::file_status path_status(const fs::path& path);
// Returns the paths in a folder, in no particular order, or none if there is no such folder.
std::vector<fs::path> folder_entries(const fs::path& folder);

}  // namespace slipway
