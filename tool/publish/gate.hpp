#pragma once

#include "model/manifest.hpp"
#include "publish/shipment.hpp"

namespace slipway {

// The folder's manifest, with only the planned artifacts. Throws, naming every problem, unless each is there,
// has the bytes that were tested, and either passed or is allowed to go up untested.
Manifest pass_gate(const PublishSpec& spec, const std::vector<Artifact>& planned, const fs::path& folder);

}  // namespace slipway
