#pragma once

#include <string>
#include <vector>

#include "support/text.hpp"

namespace slipway {

struct GithubTarget {
    // The address of a Gitea or Forgejo server. Empty means GitHub.
    std::string server;
    // OWNER/NAME
    std::string repository;
    std::string tag;
    // Where the tag goes if it does not exist yet. Empty means the default branch.
    std::string commit;
    bool draft = true;
    bool prerelease = false;
    // The release's text, or "generate".
    std::string notes;
    // Above 0, the release is a rolling one that holds this many builds.
    std::size_t keep = 0;
};

// With no targets, the output folder is the release.
struct PublishSpec {
    // What the manifest must say, with the version as `Version::text` gives it.
    std::string name;
    std::string version;
    // Patterns of file names that may go up as `not-run`.
    Strings allow_unverified;
    std::vector<GithubTarget> github;
};

// OWNER/NAME
bool is_repository_name(std::string_view text);
// Whether git takes the text as the name of a tag or branch.
bool is_ref_name(std::string_view text);

}  // namespace slipway
