#pragma once

#include "builder/build_container.hpp"
#include "package/write.hpp"

namespace slipway {

// Runs the project's own CPack generators in a finished build, and leaves the planned files in the workspace's `out`.
WrittenPackages run_cpack(const CPackRun& planned, const BuildContainer& build_container);

}  // namespace slipway
