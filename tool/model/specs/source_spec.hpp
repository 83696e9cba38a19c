#pragma once

#include <optional>
#include <string>
#include <vector>

#include "support/hashing/fingerprint.hpp"
#include "support/text.hpp"

namespace slipway {

struct PatchSpec {
    // For messages and the manifest.
    std::string name;
    // A file, or a URL with an optional checksum.
    fs::path path;
    std::string url;
    std::string sha256;
    int strip = 1;
    bool reverse = false;
    // Then it is applied as quilt would.
    bool is_in_series = false;
    SLIPWAY_FIELDS(name, path, url, sha256, strip, reverse, is_in_series)
};

// An archive that is unpacked into the source.
struct InputArchive {
    // A URL, or a place in a bucket.
    std::string url;
    std::string sha256;
    // Patterns of the entries to take; none means all.
    Strings only;
    std::string into;
    SLIPWAY_FIELDS(url, sha256, only, into)
};

// Where the source comes from: at most one of `path`, `git` and `url`. Paths are absolute.
struct SourceSpec {
    fs::path path;
    std::string git;
    // A branch, tag, commit or any other ref. Empty means the remote's HEAD.
    std::string ref;
    bool all_submodules = false;
    Strings submodules;
    std::string url;
    std::string sha256;
    std::vector<PatchSpec> patches;
    // From SOURCE_DATE_EPOCH or `source.epoch`.
    std::optional<std::int64_t> epoch;
    std::vector<InputArchive> archives;
    // Patterns of paths that are left out of the source.
    Strings exclude;
    // The recipe's file, if the build does not read it. Edits to it are then no change of a `path` source.
    fs::path recipe;
    // `source.epoch`, even if SOURCE_DATE_EPOCH overrides it.
    std::string stated_epoch;
    SLIPWAY_FIELDS(path, git, ref, all_submodules, submodules, url, sha256, patches, epoch, archives, exclude, recipe,
                   stated_epoch)
};

// What went into a build, for the manifest.
struct SourceRecord {
    // The repository or URL without credentials; empty for a folder.
    std::string origin;
    // Before patching. Empty outside git.
    std::string commit;
    // A folder with changes that are not committed.
    bool modified = false;
    std::int64_t epoch = 0;
    // Covers all that a build can see of the patched tree, and the epoch.
    std::string digest;
    // Name and SHA-256, in order.
    std::vector<std::pair<std::string, std::string>> patches;
    // URL and SHA-256.
    std::vector<std::pair<std::string, std::string>> archives;
};

}  // namespace slipway
