#pragma once

#include "model/manifest.hpp"
#include "publish/release_files.hpp"

namespace slipway {

// One reason not to publish.
struct Objection {
    std::string problem;
    std::string hint;
};

// Compares the manifest's records with those that `planned` and the spec's checks expect. It reads no file. There is an
// objection for each artifact that was built from another source or recipe, was not tested as the recipe now asks, or
// is not from the build that was checked; and for each source that the cells disagree on.
std::vector<Objection> objections_to_records(const PublishSpec& spec, const std::vector<Artifact>& planned,
                                             const Manifest& manifest);

// The manifest, with only the planned artifacts. Throws, naming every problem, if there is an objection, or if a file
// in `folder` does not have the bytes that were tested.
Manifest pass_gate(const PublishSpec& spec, const std::vector<Artifact>& planned, const Manifest& manifest,
                   const fs::path& folder, const std::optional<SigningKey>& key);

// Throws unless the folder holds this release.
Manifest release_manifest(const PublishSpec& spec, const fs::path& folder);

// The folders of the kept files that go to a branch, by their check. Throws unless they are whole and passed.
std::map<std::string, fs::path> pass_kept_files(const PublishSpec& spec, const Manifest& manifest,
                                                const fs::path& folder);
void require_unchanged(const KeptFiles& kept, const fs::path& folder);

}  // namespace slipway
