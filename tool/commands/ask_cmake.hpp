#pragma once

#include "run/runner.hpp"
#include "support/log.hpp"

namespace slipway {

// Configures the plan's CMake project in its container, and builds nothing. Returns the variables that name it, its
// version and its CPack settings. Throws if that fails; the log says why.
Variables ask_cmake(const Plan& plan, const RunOptions& options, Log& log);

}  // namespace slipway
