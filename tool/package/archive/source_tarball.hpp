#pragma once

#include "model/specs/evidence_spec.hpp"
#include "package/write.hpp"

namespace slipway {

// Writes all of `source` but git's own files, below the tarball's one folder.
Artifact write_source_tarball(const fs::path& source, const SourceTarball& tarball, const WriteOptions& options);

}  // namespace slipway
