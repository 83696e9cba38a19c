#pragma once

#include "plan/plan.hpp"

namespace slipway {

// The plan that makes the release of `whole` from the tested files in `folder`: an output folder, or a download of a
// release with its manifest. Throws UsageError if that is no such folder, or lies in `out`.
Plan promotion_plan(Plan whole, const fs::path& folder, const fs::path& out);

// Throws, naming every problem, unless the candidate has each file of the part as it was tested, and a lower version.
// Also if the other cells in `out` are from another candidate. Returns warnings.
Strings check_candidate(const Plan& whole, const Plan& part, const fs::path& out);

}  // namespace slipway
