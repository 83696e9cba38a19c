#pragma once

#include <string>

#include "support/files.hpp"

namespace slipway {

struct Patch {
    std::string name;
    std::string text;
    int strip = 1;
};

// Applies all of the patch or throws. A hunk may have moved, but every line of its context must match.
// `own_repository` says that Slipway made the tree's .git, whose line ending rules then apply.
void apply_patch(const Patch& saved, const fs::path& tree, bool own_repository);

}  // namespace slipway
