#pragma once

#include "publish/outgoing.hpp"

namespace slipway {

// Whether the last release is a stack that has this repository too, and so sends it the files of them all.
bool is_filled_by_stack(const std::vector<PassedRelease>& releases, const RepositoryTarget& target);

// Throws if a repository would get a package whose needed package is in no repository: neither in that one nor in one
// of its own recipe, now or after this run. Each release comes after those that it needs.
void require_needs_in_repositories(const std::vector<PassedRelease>& releases, const PublishOptions& options);

}  // namespace slipway
