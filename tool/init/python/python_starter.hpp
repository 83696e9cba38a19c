#pragma once

#include "init/starter.hpp"

namespace slipway {

// The parts of a Python project's first recipe.
struct PythonStarter {
    std::string matrix;
    // Lines for `environment`.
    std::string environment;
    // `packages` and `verify`, and comments on what was left out.
    std::string stages;
};

PythonStarter python_starter(const ProjectFacts& facts, const StarterChoices& choices, const std::string& distro);

}  // namespace slipway
