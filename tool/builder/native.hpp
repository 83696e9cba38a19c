#pragma once

#include "builder/site.hpp"
#include "model/event.hpp"

namespace slipway {

// Builds the workspace's source and installs it into the stage.
void build_native(const BuildSpec& build, const BuildSite& site);

// Runs every check, also after one has failed.
std::vector<TestResult> run_checks(const CheckList& list, const BuildSite& site);

// Runs one command of the recipe under its own time limit. `script` gives all but the command's own settings.
TestResult run_command(const NamedScript& command, Script script, Container& container, Log& log);

}  // namespace slipway
