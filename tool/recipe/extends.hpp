#pragma once

#include <memory>
#include <vector>

#include "yaml/node.hpp"

namespace slipway {

// A recipe's file, laid over those that it extends.
struct ExtendedFile {
    // Each value keeps the location in the file that holds it. It has no `extends` and no `x-` key at its top.
    Node root;
    // In the order in which they were laid, so the recipe's own is last.
    std::vector<std::shared_ptr<const SourceFile>> files;
};

// Mappings merge, and the later value wins. Lists and texts replace.
ExtendedFile load_extended(const fs::path& file, Mistakes& mistakes);

}  // namespace slipway
