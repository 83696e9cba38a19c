#pragma once

#include "package/job.hpp"
#include "package/wheel/wheel_archive.hpp"

namespace slipway {

// Returns the prefix's content as regular files only, named by their paths in the tree. A symlink becomes a copy of its
// target, except that a shared library stays one file, under the name that the loader asks for.
std::vector<WheelFile> files_without_links(const PackageJob& job);

}  // namespace slipway
