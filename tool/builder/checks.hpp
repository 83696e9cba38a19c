#pragma once

#include "builder/build_container.hpp"
#include "model/event.hpp"
#include "model/specs/check_spec.hpp"

namespace slipway {

// Runs every check, also after one has failed, and gives a result for each. What a check keeps goes to its folder
// below the workspace's `out`.
std::vector<TestResult> run_checks(const CheckList& list, const BuildContainer& build_container);

// What a script of a check starts from.
Script check_script(const CheckList& list, const BuildContainer& build_container);

// Runs one command of the recipe under its own time limit. `script` gives all but the command's own settings.
TestResult run_command(const NamedScript& command, Script script, Container& container, Log& log);

// A kept path as it lies below the check's folder.
std::string kept_name(const std::string& path);

}  // namespace slipway
