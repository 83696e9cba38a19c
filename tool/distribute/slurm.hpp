#pragma once

#include "run/runner.hpp"

namespace slipway {

struct SlurmSettings {
    std::string partition;
    // As sbatch takes them: "1" or "mi250:2".
    std::string gpus;
    // Of each task: "150m", or any form that sbatch takes.
    std::string time;
    // More for sbatch, such as --account=x.
    Strings options;
};

// Like `run_plan`, with each group of cells as a task of a job array. The program, the recipe, the output folder and
// the cache must be at the same paths on every node. `arguments` make the program run the same selection of cells.
RunReport run_on_slurm(const Plan& whole, const Plan& part, const RunOptions& options, const SlurmSettings& slurm,
                       const Strings& arguments, Reporter& reporter);

}  // namespace slipway
