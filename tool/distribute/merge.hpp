#pragma once

#include "report/run_report.hpp"

namespace slipway {

// Joins the output folders of all shards of one plan into `out`, and reports as if one run had done their work.
// A folder without a shard of its own stands for the shards in it. Refuses, before it writes anything, shards that
// are missing, repeated, changed, or from another plan or commit.
// With `whole`, what `out` holds of that plan's other cells stays.
RunReport merge_shards(const std::vector<fs::path>& folders, const fs::path& out, const Plan* whole = nullptr);

// Gives `folder` what `out` holds of the part's cells, so that they can be verified there.
void copy_shard(const Plan& part, const fs::path& out, const fs::path& folder);

}  // namespace slipway
