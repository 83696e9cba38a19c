#pragma once

#include <chrono>

#include "container/container.hpp"
#include "model/specs/build_spec.hpp"

namespace slipway {

// The folders of a workspace. A finished build's entry in the cache has the same.
namespace workspace {
inline const fs::path source = "source";
inline const fs::path build = "build";
inline const fs::path stage = "stage";
// What later steps need to know about the build and its image.
inline const fs::path facts = "facts";
inline const fs::path ccache = "ccache";
// Finished artifacts.
inline const fs::path out = "out";
}  // namespace workspace

// A link that a script makes means another place to the host than it did in the container. So after scripts have run,
// this throws if one stands where the host reads or writes.
void refuse_links_in_workspace(const fs::path& folder);

// Where one step's scripts run.
struct BuildContainer {
    Container& container;
    // The workspace, as the host sees it.
    fs::path folder;
    std::int64_t epoch = 0;
    // For the compiler.
    int jobs = 1;
    // For the whole step.
    Seconds timeout{};
    Log& log;
    std::chrono::steady_clock::time_point started = std::chrono::steady_clock::now();
    Variables clock_variables;

    // Makes later scripts see another day and hour, by libfaketime. False if that cannot be had.
    bool shift_clock();

    // A script that starts in the source and sees the documented variables.
    [[nodiscard]] Script script(const Toolchain& toolchain, const std::string& text) const;
    // Within what is left of the step's time. Throws "WHAT failed".
    void run(const std::string& what, Script script) const;
};

}  // namespace slipway
