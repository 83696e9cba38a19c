#pragma once

#include "builder/build_container.hpp"
#include "model/event.hpp"
#include "model/specs/check_spec.hpp"

namespace slipway {

// Runs every check, even after one has failed, and returns a result for each. The files that a check keeps go to its
// folder below the workspace's `out`.
std::vector<TestResult> run_checks(const CheckList& list, const BuildContainer& build_container);

// Returns the script that each check starts from.
Script check_script(const CheckList& list, const BuildContainer& build_container);

// Runs one command of the recipe under its own time limit. `script` supplies everything that the command does not set.
TestResult run_command(const NamedScript& command, Script script, Container& container, Log& log);

// Returns the path that a kept file has below the check's folder.
std::string kept_name(const std::string& path);

}  // namespace slipway
