#pragma once

#include "verify/install_test.hpp"

// Checks of an installed artifact. `root` is where its paths start. Each throws an Error naming the files at fault.
namespace slipway {

// Every file is there, with its content, its execute permission and its link target.
void compare_installed(const InstallTest& test, const std::vector<PackedFile>& files, const fs::path& root);

// The loader finds every library that each ELF file needs, with no help from the environment.
void check_libraries(const InstallTest& test, const std::vector<PackedFile>& files, const fs::path& root);

// Those of the paths that exist in the container.
Strings existing_paths(const InstallTest& test, const Strings& paths);

std::vector<PackedFile> files_of(const ArtifactsUnderTest& artifacts);

}  // namespace slipway
