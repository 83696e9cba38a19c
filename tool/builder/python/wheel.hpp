#pragma once

#include "builder/python/backend.hpp"
#include "package/write.hpp"

namespace slipway {

// Builds the project's wheel, runs auditwheel if its platform requires that, and writes it into the workspace's `out`.
// `stage` is the host's path of what the native build installed, or empty if there is no native build.
WrittenPackages build_wheel(const WheelBuild& build, const fs::path& stage, const BuildContainer& build_container);

// Returns the script that each command of the wheel's build starts from.
Script wheel_script(const WheelBuild& build, const BuildContainer& build_container);

}  // namespace slipway
