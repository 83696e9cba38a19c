#pragma once

#include "remote/git.hpp"
#include "source/source.hpp"

// Git LFS keeps only a pointer in the commit, which must never be built in place of the file.
namespace slipway {

// The tracked files that the attributes give to LFS.
Strings lfs_files(const Git& repository);

// Whether it is a pointer, and not the file that one stands for.
bool is_lfs_pointer(const fs::path& file);

// Replaces the pointers in `tree`, a checkout of `remote`, by their files, which are kept in the folder `objects`.
void fetch_lfs_files(const GitRemote& remote, const Git& tree, const fs::path& objects,
                     const std::function<bool(const std::string&)>& is_left_out, Log& log);

}  // namespace slipway
