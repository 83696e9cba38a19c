#pragma once

#include "support/text.hpp"

// What a build and a test take from the text of a pyproject.toml. Each function throws Error if that is not valid.
namespace slipway {

struct BuildSystem {
    Strings requirements;
    std::string backend;
    Strings backend_path;
};

// With the defaults of PEP 517, for a project that only has a setup.py.
BuildSystem build_system_in(const std::string& pyproject);

// The requirements of a dependency group (PEP 735), with those of the groups that it includes.
Strings dependency_group_in(const std::string& pyproject, const std::string& group);

// The text with another `project.version`. Nothing if that is not written out there.
std::optional<std::string> with_project_version(const std::string& pyproject, const std::string& version);

}  // namespace slipway
