#pragma once

#include "package/job.hpp"
#include "package/rpm/rpm_header.hpp"

namespace slipway {

// Adds what the part provides and requires, declared or found from its ELF files, and its scripts.
void add_rpm_relations(RpmHeader& header, const PackageJob& job, const Part& part, bool has_large_files);

}  // namespace slipway
