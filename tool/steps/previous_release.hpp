#pragma once

#include "steps/step_context.hpp"

namespace slipway {

struct PreviousFiles {
    std::vector<fs::path> files;
    // As in Counterparts.
    bool is_guess = false;
};

// The files of the previous release that correspond to the spec's: their names differ only in the version.
PreviousFiles previous_files(const VerifySpec& spec, const StepContext& context);

}  // namespace slipway
