#pragma once

#include "model/manifest.hpp"
#include "model/specs/publish_spec.hpp"

namespace slipway {

// The texts that a recipe's `attest` asks for. What it does not ask for is empty.
struct Evidence {
    // By the name of the file.
    Variables sboms;
    std::string provenance;
};

Evidence evidence_of(const PublishSpec& spec, const Manifest& manifest);

// The manifest as it is published: without what its records saw of the build machine, and without the ids of images
// and build trees, so that a second build of the same release has the same text.
Manifest for_publication(Manifest manifest);

}  // namespace slipway
