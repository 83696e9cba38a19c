#pragma once

#include <cstdint>
#include <functional>

#include "support/files.hpp"

namespace slipway {

enum class StampBy : std::uint8_t {
    // Sizes and times in whole seconds, which survive a trip through tar.
    size_and_time,
    // Sizes and exact times, with the time of the inode's last change, which no program can set back.
    any_change,
    content,
    // As git sees a tree: no folders, and of a mode only whether it is executable. The same in every checkout.
    portable_content
};

// Takes a path below the root. If it returns true, that path and all below it do not count.
using SkipPath = std::function<bool(const fs::path&)>;

// A hash that changes if a file, folder, mode or symlink below `root` is added, removed or changed. `root` may also be
// one file, or missing.
std::string tree_stamp(const fs::path& root, StampBy by, const SkipPath& skip = {});

// The total size of the regular files that `tree_stamp` would look at.
std::uint64_t tree_size(const fs::path& root, const SkipPath& skip = {});

}  // namespace slipway
