#pragma once

#include "support/files.hpp"
#include "support/text.hpp"

namespace slipway {

// The stored folders that a workspace starts with. Scripts work in a private view of them, an overlay or a copy, so
// they never change.
struct ViewBase {
    // Empty for a workspace that starts with nothing.
    fs::path tree;
    // Lies over `tree`. May be empty.
    fs::path changes;
    // The paths of `tree` that were deleted, or replaced by another kind of file.
    std::vector<fs::path> removed;

    [[nodiscard]] bool empty() const { return tree.empty() && changes.empty(); }
    // The stored file or folder that a view has at `relative`, which may be a symlink. Empty if there is none.
    [[nodiscard]] fs::path entry(const fs::path& relative) const;
    // The same, after following symlinks. Empty if one of them leads out of the folder `within`.
    [[nodiscard]] fs::path resolve(const fs::path& within, const fs::path& relative) const;
};

// Copies the base into the workspace, with reflinks where the file system has them.
void copy_view(const ViewBase& base, const fs::path& workspace);
// Whether `copy_view` has filled it.
bool is_copied_view(const fs::path& workspace);

// The mount options of an overlay that keeps its changes in `workspace`. `scratch` is a new folder on the same file
// system. Nothing if an overlay cannot work there.
std::optional<Strings> overlay_options(const ViewBase& base, const fs::path& workspace, const fs::path& scratch);

// After the scripts have ended, leaves in the workspace only what differs from `tree`, whichever kind of view it was.
// Returns the `removed` of a ViewBase that has the workspace as its `changes`.
std::vector<fs::path> reduce_to_changes(const fs::path& tree, const fs::path& workspace);

}  // namespace slipway
