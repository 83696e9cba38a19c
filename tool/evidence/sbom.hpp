#pragma once

#include "model/manifest.hpp"
#include "model/specs/evidence_spec.hpp"

namespace slipway {

// All that an SBOM is made from. A manifest has it.
struct SbomFacts {
    // Of the release.
    std::string name;
    std::string version;
    // With no `sha256` for the SBOM that goes into the artifact itself.
    Artifact artifact;
    CellRecord cell;
    // The distro and the packages of the images that it was built in.
    std::string distro;
    Variables image_packages;
};

// CycloneDX 1.6, as JSON. Equal facts give equal text: it has the source's time, and a serial number made of its
// content.
std::string sbom_text(const SbomFacts& facts);

}  // namespace slipway
