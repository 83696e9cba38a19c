#pragma once

#include "publish/shipment.hpp"

namespace slipway {

// The planned files of `folder`, as the manifest describes them. Throws, naming every problem, unless each is there,
// has the bytes that were tested, and either passed or is allowed to go up untested.
std::vector<Artifact> pass_gate(const PublishSpec& spec, const std::vector<Artifact>& planned, const fs::path& folder);

}  // namespace slipway
