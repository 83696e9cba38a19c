// How a package depends on those of needed recipes.
#pragma once

#include <vector>

#include "model/artifact.hpp"

namespace slipway {

// The names that a relation in the format's spelling could be met by. None for a wheel's extra.
Strings names_in_relation(const std::string& relation, Format format);
// Its own name and what it provides, spelt as `names_in_relation` does.
Strings names_provided(const Contents& contents, Format format);

// Those of `offered` that a package with these dependencies asks for, directly or through one another, in their order.
std::vector<const Artifact*> required_among(const std::vector<const Artifact*>& offered, const Strings& depends,
                                            Format format);

// The needed package of that format with this library. Null if there is none.
const Artifact* holder_among(const std::vector<Artifact>& needed, Format format, const std::string& soname);

// Of a deb or an rpm.
std::string without_revision(const std::string& version);
// The package's version without its revision or its local label, which differ from cell to cell.
std::string upstream_version(const std::string& version, Format format);
// "NAME >= VERSION", for the package that was built against.
std::string at_least(const Artifact& package);

}  // namespace slipway
