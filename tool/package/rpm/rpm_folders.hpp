#pragma once

#include "package/job.hpp"

namespace slipway {

// Removes the folders that an rpm must not own, because it could conflict with the package that does.
void drop_shared_folders(const PackageJob& job, Listing& entries);

}  // namespace slipway
