#pragma once

#include "plan/plan.hpp"

namespace slipway {

// The cells, the steps that they share, and the files that the release will have.
std::string to_text(const Plan& plan);
std::string to_json_text(const Plan& plan);

}  // namespace slipway
