#pragma once

#include <string>
#include <vector>

#include "support/text.hpp"

namespace slipway {

struct GithubTarget {
    // OWNER/NAME
    std::string repository;
    std::string tag;
    bool draft = true;
    bool prerelease = false;
    // The release's text, or "generate".
    std::string notes;
};

// With no targets, the output folder is the release.
struct PublishSpec {
    // Patterns of file names that may go up as `not-run`.
    Strings allow_unverified;
    std::vector<GithubTarget> github;
};

}  // namespace slipway
