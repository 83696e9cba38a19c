#pragma once

#include "builder/site.hpp"

namespace slipway {

// Builds the workspace's source and installs it into the stage.
void build_native(const BuildSpec& build, const BuildSite& site);

}  // namespace slipway
