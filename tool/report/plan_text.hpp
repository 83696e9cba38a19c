#pragma once

#include "plan/plan.hpp"

namespace slipway {

struct StepForecast {
    bool cached = false;
    // Why it would run.
    std::string reason;
};

// The cells, the steps that they share, and the files that the release will have.
// A dry run passes a forecast for each step.
std::string to_text(const Plan& plan, const std::vector<StepForecast>& forecasts = {});
std::string to_json_text(const Plan& plan, const std::vector<StepForecast>& forecasts = {});

}  // namespace slipway
