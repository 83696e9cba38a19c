#pragma once

#include "builder/python/backend.hpp"
#include "package/write.hpp"

namespace slipway {

// Builds the project's sdist, and writes it reproducibly into the workspace's `out`.
WrittenPackages build_sdist(const SdistBuild& build, const BuildContainer& build_container);

// Returns the script that each command of that build starts from.
Script sdist_script(const SdistBuild& build, const BuildContainer& build_container);

}  // namespace slipway
