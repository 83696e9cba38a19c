// How evidence names things that lie elsewhere.
#pragma once

#include <string>

#include "model/artifact.hpp"
#include "model/specs/source_spec.hpp"

namespace slipway {

// A package URL: "pkg:TYPE/NAME@VERSION". `type` may end in a namespace, as "deb/debian" does.
std::string package_url(const std::string& type, const std::string& name, const std::string& version);
// That of a package in a build image, if it is one of the distro's. Else a generic one.
std::string image_package_url(const std::string& distro, const std::string& name, const std::string& version);

// Empty for a place on the build machine, which means nothing to others.
std::string outside_address(const std::string& address);
// The last part of an address.
std::string name_in_address(const std::string& address);

// Whether the package of that name in the artifact's build image came from a needed recipe.
bool is_needed_package(const Artifact& artifact, const std::string& name);

}  // namespace slipway
