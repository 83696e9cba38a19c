#pragma once

#include "model/manifest.hpp"

namespace slipway {

// One line: an in-toto statement about the artifact, with SLSA provenance v1. It holds nothing of the machine or the
// time of the build. `sbom` is the SHA-256 of its SBOM, or empty.
std::string provenance_line(const Manifest& manifest, const Artifact& artifact, const std::string& distro,
                            const std::string& sbom);

}  // namespace slipway
