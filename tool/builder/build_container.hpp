#pragma once

#include <chrono>

#include "builder/needs.hpp"
#include "container/container.hpp"
#include "model/specs/build_spec.hpp"

namespace slipway {

// The folders of a workspace. A finished build in the cache has the same layout, but only its changes to the source.
namespace workspace {
inline const fs::path source = "source";
inline const fs::path build = "build";
inline const fs::path stage = "stage";
// What later steps need to know about the build and its image.
inline const fs::path facts = "facts";
// Finished artifacts.
inline const fs::path out = "out";
}  // namespace workspace

// As in "x86_64-linux-gnu".
std::string gnu_triplet(const std::string& arch);

// A symlink that a script creates points to a different place on the host than in the container. Call this after
// scripts have run: it throws if there is a symlink where the host reads or writes.
void refuse_links_in_workspace(const fs::path& folder);

// The container and workspace in which one step's scripts run, with the step's limits.
struct BuildContainer {
    Container& container;
    // The workspace, as the host sees it. It has what scripts wrote, but perhaps not what they started with.
    fs::path folder;
    // What they started with.
    ViewBase base;
    std::int64_t epoch = 0;
    // The number of parallel compiler jobs.
    int jobs = 1;
    // The time limit of the whole step.
    Seconds timeout{};
    Log& log;
    std::chrono::steady_clock::time_point started = std::chrono::steady_clock::now();
    Variables clock_variables;
    // What lets compilers find the compiler cache, or turns it off.
    Variables compiler_cache;
    BuildNeeds needs;
    // For `repro`: the build requirements that the first build of a wheel or sdist had.
    Strings pinned_requirements;

    // Uses libfaketime to give later scripts a different date and hour. Returns false if libfaketime is not available.
    bool shift_clock();

    // Returns a script that starts in the source folder and has the documented variables.
    [[nodiscard]] Script script(const Toolchain& toolchain, const std::string& text) const;
    // The CMake variables that send any compiler through the cache, wherever it lies. None if there is no cache.
    [[nodiscard]] Variables cmake_launchers() const;
    // Runs the script within the step's remaining time. If it fails, throws an Error that says "WHAT failed".
    void run(const std::string& what, Script script) const;
};

}  // namespace slipway
