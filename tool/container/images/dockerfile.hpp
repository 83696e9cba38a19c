#pragma once

#include "model/specs/image_spec.hpp"
#include "support/hashing/tree_stamp.hpp"

namespace slipway {

// What decides the image of a Dockerfile, by name: the file itself, and its `depends`. Without `depends`, the files of
// the context that it copies or mounts and that .dockerignore lets in. Paths for which `skip` holds do not count.
Variables dockerfile_digests(const Dockerfile& file, const SkipPath& skip);

}  // namespace slipway
