#pragma once

#include "support/files.hpp"

namespace slipway {

// The models of this machine's GPUs, as their drivers report them. "none" without any. `root` is "/" except in tests.
std::string gpu_models(const fs::path& root);

}  // namespace slipway
