#pragma once

#include <functional>

#include "source/source.hpp"

namespace slipway {

// For a source that has no date of its own: 2000-01-01, which every archive format can hold in any time zone.
inline constexpr std::int64_t fixed_epoch = 946'684'800;

struct WrittenTree {
    std::int64_t epoch = fixed_epoch;
    // The folders that were given a .git.
    std::vector<fs::path> repositories;
};

// A source that has been identified, which is quick, but not yet written out, which may be slow.
struct Upstream {
    // Has origin, commit and modified.
    SourceRecord record;
    // Changes whenever what `write` gives would, and not with where the source came from.
    std::string identity;
    // Creates the folder.
    std::function<WrittenTree(const fs::path&)> write;
    // Its part of an IdentifiedSource's fields of these names.
    Variables files;
    Variables observed;
    // For a folder: what `identity` was in manifests of format 1.
    std::string first_format_identity;
    // For a folder: the files that differ from its commit.
    Strings uncommitted;
};

// Whether one of the patterns matches the path, which is relative to the source, or a folder above it.
bool is_excluded(const Strings& patterns, const std::string& path);
// `exclude: [.git]` gives a tree without history.
inline bool keeps_history(const SourceSpec& spec) { return !has(spec.exclude, ".git"); }

// The results refer to the arguments.
Upstream folder_upstream(const SourceSpec& spec, const SourceOptions& options, Log& log);
Upstream git_upstream(const SourceSpec& spec, const SourceOptions& options, Log& log);
Upstream archive_upstream(const SourceSpec& spec, const SourceOptions& options, Log& log);

}  // namespace slipway
