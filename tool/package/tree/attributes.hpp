#pragma once

#include "package/tree/tree.hpp"
#include "package/write.hpp"

namespace slipway {

// Gives the entries the owners that they were staged with, then what the package's `files` say. What cannot be kept
// is a warning, or an error if it would make a program run as another user than it was meant to.
void set_attributes(Tree& tree, const StagedTree& staged, const PackageSpec& package, Strings& warnings);

}  // namespace slipway
