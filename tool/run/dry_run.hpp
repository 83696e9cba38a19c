#pragma once

#include "report/plan_text.hpp"
#include "run/runner.hpp"

namespace slipway {

// For each step of `part`, flattened: whether the cache has its result, and if not, why. Runs no step and makes no
// image. It does resolve git refs and fetch what has no checksum, if the source has been fetched before.
std::vector<StepForecast> forecast_steps(const Plan& whole, const Plan& part, const RunOptions& options);

}  // namespace slipway
