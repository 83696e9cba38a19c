#pragma once

#include "model/specs/source_spec.hpp"

namespace slipway {

// Writes the entries of `file` that `archive` asks for into `folder`, over what is there but never through a link.
// Returns the time of the newest entry, or 0.
std::int64_t unpack_archive(const fs::path& file, const InputArchive& archive, const fs::path& folder);

}  // namespace slipway
