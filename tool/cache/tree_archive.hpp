#pragma once

#include "support/hashing/tree_stamp.hpp"

namespace slipway {

// A folder as one file, for the shared cache: a tar, compressed with zstd, that keeps modes, exact times and both kinds
// of link. A file that vanishes meanwhile is left out.
void pack_tree(const fs::path& folder, const fs::path& file, const SkipPath& skip = {});

// Creates the folder. Throws if the archive is damaged, or has an entry that would lie outside the folder.
void unpack_tree(const fs::path& file, const fs::path& folder);

}  // namespace slipway
