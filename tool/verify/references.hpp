#pragma once

#include "verify/install_test.hpp"

namespace slipway {

// Records the links among the files, installed below `root`, that lead nowhere, and the programs whose interpreter is
// missing. Those that keep a command or a library from working fail the test, and the others are warnings.
void check_references(InstallTest& test, const std::vector<PackedFile>& files, const fs::path& root);

}  // namespace slipway
