#pragma once

#include "package/rpm/rpm_files.hpp"
#include "package/rpm/rpm_header.hpp"

namespace slipway {

// Adds what the part provides and requires, declared or found from its ELF files, and its scripts.
void add_rpm_relations(RpmHeader& header, const PackageJob& job, const Part& part, const RpmFiles& files);

}  // namespace slipway
