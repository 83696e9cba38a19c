#pragma once

#include "container/view.hpp"
#include "model/specs/build_spec.hpp"
#include "package/write.hpp"

namespace slipway {

// Returns the package's metadata. Fields that the recipe leaves out come from the project's CPack configuration and
// licence file. `built` is a finished build, over its source.
PackageSpec complete_metadata(const Packaging& packaging, const ViewBase& built);

// Packages what the build installed, with our own writers.
WrittenPackages package_build(const Packaging& packaging, const ViewBase& built, WriteOptions options);

}  // namespace slipway
