#pragma once

#include "source/source.hpp"

namespace slipway {

// The source as it is now, for comparing with the record of a build.
struct CurrentSource {
    // As in IdentifiedSource. What could be told only by a download is `unknown_value`.
    Variables files;
    Variables observed;
    // The commit that a branch on another machine has now. Such a branch may move on while a release is built.
    std::string branch_tip;
    Strings warnings;
};

// Needs no cache, and fetches nothing: a remote repository is only asked what its ref means.
CurrentSource current_source(const SourceSpec& spec, const SourceOptions& options);

// Whether a folder source is the one that `built`, from a manifest of format 1, describes. Its patches and archives are
// taken from `built`, since the record of the source compares those one by one.
bool is_first_format_source(SourceSpec spec, const SourceOptions& options, const SourceRecord& built,
                            bool has_fixed_path);

}  // namespace slipway
