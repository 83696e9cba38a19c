#pragma once

#include "model/manifest.hpp"
#include "publish/release_files.hpp"

namespace slipway {

// The folder's manifest, with only the planned artifacts. Throws, naming every problem, unless each is there,
// has the bytes that were tested, and either passed or is allowed to go up untested.
Manifest pass_gate(const PublishSpec& spec, const std::vector<Artifact>& planned, const fs::path& folder);

// Throws unless the folder holds this release.
Manifest release_manifest(const PublishSpec& spec, const fs::path& folder);

// The folders of the kept files that go to a branch, by their check. Throws unless they are whole and passed.
std::map<std::string, fs::path> pass_kept_files(const PublishSpec& spec, const Manifest& manifest,
                                                const fs::path& folder);
void require_unchanged(const KeptFiles& kept, const fs::path& folder);

}  // namespace slipway
