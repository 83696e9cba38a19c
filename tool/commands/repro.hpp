#pragma once

#include "run/runner.hpp"
#include "verify/difference.hpp"

namespace slipway {

struct ArtifactComparison {
    std::string file;
    // None if it was reproduced.
    std::vector<Difference> differences;
};

struct Reproduction {
    // What was changed for the second build.
    Strings conditions;
    // Inputs that differ from those that the reference's manifest records.
    Strings drift;
    std::vector<ArtifactComparison> artifacts;

    [[nodiscard]] bool succeeded() const;
};

// Builds `part` with an empty cache and under other conditions, and compares the result with the files in
// `reference`. Throws if the build fails. Changes the umask and the environment of this process.
Reproduction reproduce(const Plan& whole, const Plan& part, const fs::path& reference, RunOptions options,
                       Reporter& reporter);

}  // namespace slipway
