#pragma once

#include <set>

#include "support/files.hpp"
#include "support/text.hpp"

namespace slipway {

// What a project's own files say about it. Nothing of the project is run, so any of it may stay empty.
struct ProjectFacts {
    std::string name;
    std::string version;
    std::string summary;

    std::string homepage;
    // Debian's names.
    std::set<std::string> packages;
    // What it looks for, and Slipway knows no package of.
    std::set<std::string> unknown_needs;
    bool is_python = false;
    bool has_native_code = true;
    bool uses_hip = false;
    bool has_cpack = false;
    // What `import` takes.
    std::string module;
    std::string least_python;
};

ProjectFacts cmake_project_facts(const fs::path& folder);
// Nothing if the folder has no Python project. Without `insist`, a CMake project wins over one that names no backend.
std::optional<ProjectFacts> python_project_facts(const fs::path& folder, bool is_python_requested);

struct StarterChoices {
    // "cmake" or "python". This and the distro are chosen by the project if they are empty.
    std::string kind;
    std::string distro;
    // Allows `version: git`.
    bool has_version_tag = false;
    std::string maintainer;
};

// The text of a recipe that builds the project in `folder`. Throws UsageError if it has none that Slipway knows.
std::string starter_recipe(const fs::path& folder, const StarterChoices& choices);

}  // namespace slipway
