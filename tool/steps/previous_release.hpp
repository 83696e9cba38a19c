#pragma once

#include "steps/step_context.hpp"

namespace slipway {

// The files of the previous release that correspond to the spec's: their names differ only in the version.
std::vector<fs::path> previous_files(const VerifySpec& spec, const StepContext& context);

}  // namespace slipway
