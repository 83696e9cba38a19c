#pragma once

#include "builder/build_container.hpp"
#include "steps/step_context.hpp"

namespace slipway {

// Laying out the folder that a step's scripts run in.

using SiteWork = std::function<StepResult(const BuildContainer&)>;

std::int64_t epoch_of(const StepContext& context);
std::string build_key(const StepContext& context);
void copy_source(const StepContext& context, const fs::path& folder);

// Runs `work` in the step's container, which is gone, and has given its files back, when this returns.
StepResult at_site(const StepContext& context, const fs::path& folder, std::vector<Mount> mounts, const SiteWork& work);

// In a copy of the finished build, at the path where it was built, since CMake and CTest have written that down.
// With no build, in a copy of the source. What is left in `out` moves to `entry`.
StepResult at_finished_build(const StepContext& context, const fs::path& entry, const SiteWork& work);

// The finished native build, as a wheel's build sees it.
std::vector<Mount> native_build_mounts(const StepContext& context);

}  // namespace slipway
