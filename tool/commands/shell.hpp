#pragma once

#include "run/runner.hpp"

namespace slipway {

// Runs `command`, or an interactive shell, where the step of that name would run; by default the cell's first step
// that has a container. The folder is what a failed build left, else a copy of the finished one, else the patched
// source. Returns the exit code.
int open_shell(const Plan& cell, const std::string& step, const std::string& command, const RunOptions& options);

}  // namespace slipway
