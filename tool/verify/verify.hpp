#pragma once

#include "container/container.hpp"
#include "model/event.hpp"
#include "model/specs/verify_spec.hpp"
#include "model/stack/need.hpp"

namespace slipway {

// The folders of an install test's workspace.
namespace verify_folder {
inline const fs::path artifacts = "artifacts";
inline const fs::path previous = "previous";
// The recipe's other wheels, and those of the previous release.
inline const fs::path siblings = "siblings";
inline const fs::path previous_siblings = "previous-siblings";
// The patched source, read-only. Not where the build had it, or a path to there would pass for working.
inline const fs::path source = "test-source";
inline fs::path of_need(const NeededPackage& package) {
    return needs_folder({}, package.need->recipe) / package.artifact.file;
}
}  // namespace verify_folder

// The container, workspace and log that one install test uses.
struct TestContainer {
    // The container is newly started from the clean image.
    Container& container;
    // The workspace, as the host sees it. It holds the spec's files, and those of the previous release.
    fs::path folder;
    Log& log;
    // By their place in the workspace: where the host has the files that are only mounted there.
    std::map<fs::path, fs::path> mounted;
    // If set: leaves the new container with what the function installs, which the text describes exactly.
    std::function<void(const std::string&, const std::function<bool()>&)> install_once;
    // If set: leaves that folder of the workspace as the function makes it in this image.
    std::function<void(const fs::path&, const std::function<void()>&)> make_once;
    // Leaves a container that is new again, except for the workspace. Not set on the host.
    std::function<void()> start_again;
    // Takes what is wrong, but leaves the artifact working.
    std::function<void(const std::string&)> warn;
    // Whether the previous release's files are only the likeliest to be upgraded to these.
    bool is_previous_a_guess = false;
    // The packages of needed recipes that are on offer. The workspace holds them.
    std::vector<NeededPackage> needed;
    // As in VerifySpec, but with the names that the files have.
    Variables siblings;
};

// Installs the artifacts, checks them, runs the recipe's entries, removes them, and tries the upgrade.
std::vector<TestResult> verify_in(const VerifySpec& spec, const TestContainer& test_container);

// Combines results. The verdict is failed if a required test failed, otherwise not run if a required test did not run,
// and otherwise passed. Its message gives the reasons.
TestResult verdict(const std::vector<TestResult>& tests);

}  // namespace slipway
