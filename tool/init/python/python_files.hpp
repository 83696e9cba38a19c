#pragma once

#include <toml++/toml.h>

#include "init/project_facts.hpp"

// The readers that `python_project_facts` calls.
namespace slipway {

// The strings of an array, or the one string.
Strings toml_strings(toml::node_view<const toml::node> node);

// Whether a requirement names one version. Its marker does not count.
bool is_pinned(const std::string& requirement);

// Fills in the tags, the Debian packages, the tests and the sdist.
void add_build_facts(const fs::path& folder, const toml::table& pyproject, ProjectFacts& facts);

// Does nothing unless there is a [tool.cibuildwheel].
void import_cibuildwheel(const fs::path& folder, const toml::table& pyproject, ProjectFacts& facts);

}  // namespace slipway
