#pragma once

#include <set>

#include "support/files.hpp"
#include "support/text.hpp"

namespace slipway {

// What a project's own files say about it. None of the project's code is run, so any field may stay empty.
struct ProjectFacts {
    std::string name;
    std::string version;
    std::string summary;

    std::string homepage;
    // The Debian packages that the build needs.
    std::set<std::string> packages;
    // The dependencies that the project looks for and that Slipway knows no package for.
    std::set<std::string> unknown_needs;
    bool is_python = false;
    bool has_native_code = true;
    bool uses_hip = false;
    bool has_cpack = false;
    // The name of the Python module, as `import` takes it.
    std::string module;
    std::string least_python;
};

ProjectFacts cmake_project_facts(const fs::path& folder);
// Returns nothing if the folder has no Python project. Unless Python was requested, a CMake project takes precedence
// over a Python project that names no build backend.
std::optional<ProjectFacts> python_project_facts(const fs::path& folder, bool is_python_requested);

// What `init` knows from its flags and from git, besides the project's files.
struct StarterChoices {
    // The kind is "cmake" or "python". If it or the distro is empty, it is chosen to suit the project.
    std::string kind;
    std::string distro;
    // Whether the checkout has a version tag, which allows `version: git`.
    bool has_version_tag = false;
    std::string maintainer;
};

// Returns a recipe that builds the project in `folder`. Throws UsageError if Slipway recognises no project there.
std::string starter_recipe(const fs::path& folder, const StarterChoices& choices);

}  // namespace slipway
