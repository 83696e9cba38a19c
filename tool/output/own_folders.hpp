#pragma once

#include "plan/plan.hpp"

namespace slipway {

// Where `repro` puts its two builds, below the output folder.
inline const Strings repro_folders{"repro-first", "repro"};

// Where the tasks of a Slurm job put their shards, below the output folder.
inline const fs::path shards_folder = "shards";

// What is no part of a source: the cache, the output folders of this release, and its local publishing targets.
std::vector<fs::path> own_folders(const Plan& plan, const fs::path& out, const fs::path& cache);

}  // namespace slipway
