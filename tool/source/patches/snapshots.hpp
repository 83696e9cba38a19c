#pragma once

#include "remote/git.hpp"

namespace slipway {

// Records states of a tree in a repository of its own, and gives the diff between two of them. The tree's own .git,
// its submodules and its attributes have no effect.
class Snapshots {
public:
    // `repository` is a new folder outside the tree.
    Snapshots(const fs::path& repository, fs::path tree);

    // Of the files that it knows, and those in `added`. Returns the state's id.
    [[nodiscard]] std::string take(const Strings& added = {}) const;
    // The mode and the id of each file at the last `take`, by its path.
    [[nodiscard]] Variables files() const;
    // The same for another folder.
    [[nodiscard]] Variables files_in(const fs::path& folder) const;
    // For `patch -pSTRIP`.
    [[nodiscard]] std::string diff(const std::string& from, const std::string& to, int strip) const;

private:
    [[nodiscard]] Git git_for(const fs::path& folder) const;

    fs::path repository_;
    fs::path tree_;
};

}  // namespace slipway
