#pragma once

#include "builder/build_container.hpp"
#include "steps/step_context.hpp"

namespace slipway {

// Laying out the folder that a step's scripts run in. A step never works in a stored output, only in a copy or in a
// read-only mount of it.

using ContainerWork = std::function<StepResult(const BuildContainer&)>;

// The warning of a step whose clock could not be shifted.
inline const std::string clock_not_shifted = "libfaketime cannot be had here, so the clock was not shifted";

// For the record of a step that sees all of its needs' outputs.
Variables workspace_inputs(const StepContext& context);

void copy_source(const StepContext& context, const fs::path& folder);

// Runs `work` in the step's container, which is gone, and has given its files back, when this returns.
StepResult in_container(const StepContext& context, const fs::path& folder, std::vector<Mount> mounts,
                        const ContainerWork& work);

// Runs it in a copy of the finished build, at the path where that was built, since CMake and CTest have written that
// down. With no build, in a copy of the source. What it leaves in `out` moves to `output`.
StepResult in_finished_build(const StepContext& context, const fs::path& output, const ContainerWork& work);

// Lets a wheel's build in `folder` see the native build: by the mounts that this returns, or on the host by a copy.
std::vector<Mount> lend_native_build(const StepContext& context, const fs::path& folder);

}  // namespace slipway
