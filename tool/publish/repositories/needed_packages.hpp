#pragma once

#include "publish/outgoing.hpp"

namespace slipway {

// Throws if a repository would get a package whose needed package is in no repository: neither in that one nor in one
// of its own recipe, now or after this run. Each release comes after those that it needs.
void require_needs_in_repositories(const std::vector<PassedRelease>& releases, const PublishOptions& options);

}  // namespace slipway
