#pragma once

#include "package/job.hpp"

namespace slipway {

// Adds the copyright file and changelogs that Debian's policy asks for, if the package states a licence or changelog.
void add_deb_documents(const PackageJob& job, Part& part);

// Returns the files of control.tar by name, except md5sums.
Variables deb_control_files(const PackageJob& job, const Part& part);

}  // namespace slipway
