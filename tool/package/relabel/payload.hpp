#pragma once

#include "model/version.hpp"
#include "package/inspect.hpp"

namespace slipway {

// What a package installs: by path, the kind, mode, owner and content of each entry. A wheel's METADATA, WHEEL, RECORD
// and SBOM are left out, and its folders that are named after the version are named without it. With `has_top_folder`,
// so is the one folder that holds all the rest.
Variables payload_of(const Inspection& package, bool has_top_folder);

// For `inspect_file`.
TextSearch search_for_version(const Version& version);
// After that search: the payload's files that have the version in their name or their content, and the
// maintainer scripts that do.
Strings files_with_version(const Inspection& package, const Version& version, bool has_top_folder);

}  // namespace slipway
