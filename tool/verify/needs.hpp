// The packages of needed recipes in an install test.
#pragma once

#include "verify/install_test.hpp"

namespace slipway {

// Those that the artifacts declare as dependencies, directly or not. So a missing dependency shows as it would for a
// user, and no package of that name from elsewhere can stand in for one that is declared. Their files are not listed.
ArtifactsUnderTest required_needs(const InstallTest& test, const ArtifactsUnderTest& artifacts);

// An stgz declares nothing, so all needed installers are run, each into its prefix below `root`. Those that would
// lie in `except` are left out.
void run_needed_installers(const InstallTest& test, const fs::path& root, const fs::path& except = {});

// For a recipe that only verifies: installs them all, and puts their programs on the script's PATH. Returns false,
// with a result that says why, if they are not installed.
bool install_all_needs(InstallTest& test, Script& base);

}  // namespace slipway
