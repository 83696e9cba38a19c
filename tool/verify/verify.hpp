#pragma once

#include "container/container.hpp"
#include "model/event.hpp"
#include "model/specs/verify_spec.hpp"

namespace slipway {

// Where the files of a test lie in its workspace.
namespace verify_folder {
inline const fs::path artifacts = "artifacts";
inline const fs::path previous = "previous";
}  // namespace verify_folder

struct TestContainer {
    // Fresh from the clean image.
    Container& container;
    // The workspace, as the host sees it. It holds the spec's files, and those of the previous release.
    fs::path folder;
    Log& log;
};

// Installs the artifacts, checks them, runs the recipe's entries, removes them, and tries the upgrade.
std::vector<TestResult> verify_in(const VerifySpec& spec, const TestContainer& test_container);

// Failed if a required test failed; else not run if a required one was not; else passed. With the first reason.
TestResult verdict(const std::vector<TestResult>& tests);

}  // namespace slipway
