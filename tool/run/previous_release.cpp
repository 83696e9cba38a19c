#include "run/previous_release.hpp"

namespace slipway {

std::vector<fs::path> previous_files(const VerifySpec& /*spec*/, const StepContext& /*context*/) { return {}; }

}  // namespace slipway
