#pragma once

#include "builder/build_container.hpp"
#include "steps/step_context.hpp"

namespace slipway {

// Laying out the folder that a step's scripts run in. A step never works in a stored output, only in a private view or
// in a read-only mount of it.

using ContainerWork = std::function<StepResult(const BuildContainer&)>;

struct Workspace {
    // On the host. It gets what the scripts write.
    fs::path folder;
    ViewBase base;
    std::vector<Mount> mounts;
    // As in ContainerRequest.
    fs::path seen_at;
    // As in BuildContainer.
    Variables compiler_cache;
    // As in ContainerRequest.
    fs::path downloads;
    // Whether its scripts see the true time, even if the run shifts the clock.
    bool keeps_clock = false;
};

// The warning of a step whose clock could not be shifted.
inline const std::string clock_not_shifted =
    "libfaketime cannot be had here, or the step fails under it, so the clock was not shifted";

// For the record of a step that sees all of its needs' outputs.
Variables workspace_inputs(const StepContext& context);

// Its source's, or else SOURCE_DATE_EPOCH or a fixed time.
std::int64_t epoch_of(const StepContext& context);
// False if SLIPWAY_VIEW asks for copies.
bool allows_overlay(const StepContext& context);

// Whether the step is given a secret, which its build tree may keep, as in CMakeCache.txt.
bool may_hold_secrets(const StepContext& context);

// The step's source, if it has one.
ViewBase source_view(const StepContext& context);
// The same with a finished build over it, whose files are downloaded if need be. Throws if they are gone.
ViewBase build_view(const StepContext& context, const StepResult& build);
// Makes the folder in which a build has ended fit to be stored: only what differs from the source stays.
void keep_only_changes(const StepContext& context, const fs::path& folder);
// What `StepResult::host_folder` is for a build with this key.
std::string host_folder_of(const StepContext& context, const std::string& key);

// Runs `work` in the step's container, which is gone, and has given its files back, when this returns.
StepResult in_container(const StepContext& context, const Workspace& workspace, const ContainerWork& work);

// Runs it in a view of the finished build, at the path where that was built, since CMake and CTest have written that
// down. With no build, in a view of the source. What it leaves in `out` moves to `output`.
StepResult in_finished_build(const StepContext& context, const fs::path& output, const ContainerWork& work);

// For a step that compiles: a view of the source, in which a wheel also sees the native build.
Workspace compile_workspace(const StepContext& context, const fs::path& folder);

}  // namespace slipway
