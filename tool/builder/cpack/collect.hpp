#pragma once

#include "container/view.hpp"
#include "model/specs/build_spec.hpp"
#include "package/write.hpp"

namespace slipway {

// Copies the packages that `run.from` names into `out`, unchanged. Only what the build wrote counts, so a package that
// came with the source is never taken for a new one.
WrittenPackages collect_packages(const CPackRun& run, const ViewBase& built, const fs::path& out);

}  // namespace slipway
