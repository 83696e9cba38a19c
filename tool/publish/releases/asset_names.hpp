#pragma once

#include "publish/release_files.hpp"

namespace slipway {

inline constexpr std::size_t most_github_assets = 1000;

// Throws if GitHub would refuse a file for its size, or the set for its count. Needs no digests.
void check_github_limits(const std::vector<LocalFile>& files);

// A name that GitHub stores unchanged. It follows GitHub's own renaming, in which `~` becomes a dot.
std::string github_asset_name(std::string_view name);

// The files under such names. A list of checksums that names a renamed file is rewritten into `scratch`, so that
// it still checks out after downloading. Throws if two names collapse into one.
std::vector<LocalFile> with_github_names(std::vector<LocalFile> files, const fs::path& scratch,
                                         const PublishOptions& options);

}  // namespace slipway
