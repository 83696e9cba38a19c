#pragma once

#include "builder/python/backend.hpp"

namespace slipway {

// The platform tag of this machine's architecture for that glibc.
std::string manylinux_tag(const std::string& glibc);

// Has auditwheel copy in the libraries that the wheel's platform does not allow, and returns the host's path of the
// result. `stage` is as for `build_wheel`, and `script` is what the wheel was built with.
fs::path repair_wheel(const WheelBuild& build, const fs::path& wheel, const fs::path& stage, Script script,
                      const BuildContainer& build_container, Strings& warnings);

}  // namespace slipway
