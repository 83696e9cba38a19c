#pragma once

#include "verify/install_test.hpp"

// Checks of an installed artifact, whose paths are relative to `root`. Each throws an Error naming the files at fault.
namespace slipway {

// Runs a script that reads NUL-separated fields from stdin, and returns those that it prints.
Strings exchange_fields(const InstallTest& test, const Strings& fields, const std::string& script);

// Checks that every file exists, with the right content, execute permission and symlink target.
void compare_installed(const InstallTest& test, const std::vector<PackedFile>& files, const fs::path& root);

// Checks that the loader finds every library that each ELF file needs, without LD_LIBRARY_PATH.
void check_libraries(const InstallTest& test, const std::vector<PackedFile>& files, const fs::path& root);

// Returns those of the paths that exist in the container.
Strings existing_paths(const InstallTest& test, const Strings& paths);

std::vector<PackedFile> files_of(const ArtifactsUnderTest& artifacts);

}  // namespace slipway
