#pragma once

#include "package/tree/tree.hpp"

namespace slipway {

// Replaces the tree's programs and libraries by stripped copies, and returns their symbols as entries under
// /usr/lib/debug/.build-id. GPU code is not touched.
Listing split_debug_symbols(Tree& tree, const std::string& arch, int jobs, Strings& warnings);

}  // namespace slipway
