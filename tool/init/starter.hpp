#pragma once

#include "init/project_facts.hpp"

namespace slipway {

// What `init` knows from its flags and from git, besides the project's files.
struct StarterChoices {
    // If it is empty, it is chosen to suit the project.
    std::string distro;
    // The nearest version tag, which allows `version: git`. Empty if there is none.
    std::string tag;
    std::string maintainer;
    // As the recipe is to name the project's folder.
    fs::path source = ".";
    // Whether conda-forge's Pythons and compiler can be had.
    bool has_micromamba = false;
};

// Returns a recipe that builds the project in `folder`. If nothing states its version, that is a required input.
std::string starter_recipe(const fs::path& folder, const ProjectFacts& facts, const StarterChoices& choices);

// The text in double quotes, on one line.
std::string yaml_quoted(const std::string& text);

}  // namespace slipway
