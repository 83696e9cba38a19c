#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "model/tags.hpp"
#include "support/files.hpp"

// What the local checkout and the CI environment say about a release. None of this uses the network.
namespace slipway {

// The nearest tag that `version_in_tag` accepts; the highest, if the commit has several.
// Nothing outside git, or if there is none.
std::optional<NearestTag> nearest_tag(const fs::path& folder, const std::string& prefix = {});

// Under GitHub Actions the tag that it is running for; elsewhere the version tag on HEAD. Empty if there is none, or
// if it lacks the prefix.
std::string default_tag(const fs::path& folder, const std::string& prefix = {});

// Empty if there is none.
std::string origin_url(const fs::path& folder);

// OWNER/NAME. Empty for a path, and for an address without them.
std::string repository_of_url(const std::string& url);
// OWNER/NAME from GITHUB_REPOSITORY, else from the remote `origin`. Empty if there is neither.
std::string default_repository(const fs::path& folder);

// The commit being released, if the CI run or the checkout is of `repository`. Else empty.
std::string commit_in_repository(const fs::path& folder, const std::string& repository);

// Whoever opens a pull request decides what its scripts do, so nothing that they make may reach a release.
bool runs_for_pull_request();

// A pull request's run is of a merge that nobody sees, so this gives its head for that. Else `commit` itself.
std::string commit_to_comment_on(const std::string& commit);

}  // namespace slipway
