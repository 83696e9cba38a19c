#pragma once

#include "steps/workspace.hpp"

namespace slipway {

// Runs `work` with the compiler cache, in the workspace that `lay_out` gives. `names_wrappers` tells whether its result
// has kept a compiler's wrapper or its path, which would not be there without the cache, and which no user has.
StepResult compile(const StepContext& context, const std::function<Workspace()>& lay_out, const ContainerWork& work,
                   const std::function<bool(const StepResult&)>& names_wrappers);

}  // namespace slipway
