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
};

ProjectFacts cmake_project_facts(const fs::path& folder);
// Nothing if the folder has no Python project.
std::optional<ProjectFacts> python_project_facts(const fs::path& folder);

// The text of a recipe that builds the project in `folder`. Throws UsageError if it has none that Slipway knows.
// `has_version_tag` allows `version: git`.
std::string starter_recipe(const fs::path& folder, const std::string& distro, bool has_version_tag,
                           const std::string& maintainer);

}  // namespace slipway
