#pragma once

#include "remote/release_api.hpp"

// Reading what a GitHub repository has published. A public one needs no token.
namespace slipway {

// The assets of the release with this tag, or if that is empty, of the latest release other than `except_tag`.
// None if the repository has no such latest release.
std::vector<Asset> published_assets(const std::string& repository, const std::string& tag,
                                    const std::string& except_tag);

// Throws if the download is cut short or differs from the asset's digest.
void download_asset(const Asset& asset, const fs::path& destination);

}  // namespace slipway
