#pragma once

#include <vector>

#include "evidence/evidence.hpp"
#include "publish/publish.hpp"
#include "publish/release_files.hpp"

namespace slipway {

// A recipe's release that has passed the gate.
struct PassedRelease {
    const ProjectRelease* project = nullptr;
    // With only the planned artifacts.
    Manifest manifest;
    std::optional<SigningKey> key;
    // As in ReleaseFiles.
    std::map<std::string, fs::path> kept;
    Evidence evidence;

    [[nodiscard]] const PublishSpec& spec() const { return project->spec; }
    [[nodiscard]] LocalFile file_of(const Artifact& artifact) const;
};

std::optional<SigningKey> signing_key_of(const PublishSpec& spec);

// What these releases put in one folder: their artifacts, and the files that describe those, which are written to
// `scratch`. The last release names and signs the whole.
ReleaseFiles outgoing_files(const std::vector<const PassedRelease*>& releases, const fs::path& scratch, bool dry_run);

// With no targets the output folder is the release, so it gets the evidence, the extra files and the script too.
void complete_output_folder(const PassedRelease& release);

}  // namespace slipway
