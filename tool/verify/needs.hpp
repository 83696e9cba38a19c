// The packages of needed recipes in an install test.
#pragma once

#include "verify/install_test.hpp"

namespace slipway {

// Those that the artifacts declare as dependencies, directly or not. So a missing dependency shows as it would for a
// user, and no package of that name from elsewhere can stand in for one that is declared. Their files are not listed.
ArtifactsUnderTest required_needs(const InstallTest& test, const ArtifactsUnderTest& artifacts);

// An stgz declares nothing, so a test runs all needed installers. Each is read only once, however often it is run.
class NeededInstallers {
public:
    explicit NeededInstallers(const InstallTest& test) : test_{test} {}

    // Runs each into its prefix below `root`. Those that would lie in `except` are left out.
    void run(const fs::path& root, const fs::path& except = {});

private:
    const InstallTest& test_;
    // By the installer: whether the paths in it start with its prefix, as in some of CPack's.
    std::map<fs::path, bool> holds_prefix_;
};

// For a recipe that only verifies: installs them all, and puts their programs on the script's PATH. Returns false,
// with a result that says why, if they are not installed.
bool install_all_needs(InstallTest& test, Script& base);

}  // namespace slipway
