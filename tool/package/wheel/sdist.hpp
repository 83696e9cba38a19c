#pragma once

#include "package/write.hpp"

namespace slipway {

// The text of its PKG-INFO. Throws if it has none.
std::string read_sdist_metadata(const fs::path& file);

// Unpacks it so that `folder`, which must not exist, holds what its top folder does, all dated `epoch`.
void unpack_sdist(const fs::path& file, const fs::path& folder, std::int64_t epoch);

// Writes that version into an unpacked sdist's metadata, and into its pyproject.toml. Returns false if the version is
// not written out there, so that the project may still build the old one.
bool set_sdist_version(const fs::path& folder, const Version& version);
// Whether that may change the file with this path below the top folder.
bool holds_sdist_version(const fs::path& path);

// Writes `folder` reproducibly as TOP.tar.gz.
Artifact write_sdist(const fs::path& folder, const std::string& top, const WriteOptions& options);

}  // namespace slipway
