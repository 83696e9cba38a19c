#pragma once

#include "run/runner.hpp"

namespace slipway {

struct Diagnosis {
    std::string name;
    // "ok", "warning", "failed" or "not-run".
    std::string result;
    std::string message;
    std::string hint;
};

// Tests this machine by trying what a run does. With a plan, also what that needs, and its credentials.
std::vector<Diagnosis> diagnose(const std::optional<Plan>& plan, const RunOptions& options);

}  // namespace slipway
