#pragma once

#include <string>

#include "model/specs/source_spec.hpp"
#include "source/patches/outline.hpp"

namespace slipway {

// A patch that has been read.
struct Patch {
    PatchSpec spec;
    // Of the file as it was saved.
    std::string sha256;
    bool is_compressed = false;
    // What it may have been before an editor saved it, the likeliest first. They differ only in their line ends.
    std::vector<PatchOutline> readings;
    Strings warnings;

    [[nodiscard]] const std::vector<PatchChange>& changes() const { return readings.front().changes; }
};

// Undoes compression, a mail's encoding and what editors do. Throws if a part of the patch would be lost.
Patch read_patch(const PatchSpec& spec, const fs::path& file);

}  // namespace slipway
