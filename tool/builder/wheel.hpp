#pragma once

#include "builder/build_container.hpp"
#include "package/write.hpp"

namespace slipway {

// Builds the project's wheel, repairs it if its platform asks, and writes it into the workspace's `out`.
// `stage` is the host's path of what the native build installed, or empty.
WrittenPackages build_wheel(const WheelBuild& build, const fs::path& stage, const BuildContainer& build_container);

// What the scripts of that build start from.
Script wheel_script(const WheelBuild& build, const BuildContainer& build_container);

}  // namespace slipway
