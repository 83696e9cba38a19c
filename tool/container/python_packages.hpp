#pragma once

#include <string>

#include "container/container.hpp"

namespace slipway {

// Bash that defines run_pip, require_pip, install_requirements and install_build_requirements.
std::string python_package_functions();

// Keeps the bytecode that Python has made of the requirements in that venv, for the next container that installs them.
void keep_bytecode(Container& container, const fs::path& venv);

}  // namespace slipway
