#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/specs/build_spec.hpp"
#include "model/specs/image_spec.hpp"

namespace slipway {

// Packages that the recipe did not build.
struct Installation {
    Strings requirements;
    std::string index_url;
    Strings find_links;
    std::vector<fs::path> files;
    // An index can lag behind an upload.
    std::uint64_t retries = 0;
    Seconds retry_wait{};
    bool no_index = false;
    // The project's own way to install them. It runs after the others.
    std::string script;
    SLIPWAY_FIELDS(requirements, index_url, find_links, files, retries, retry_wait, no_index, script)
};

// What a project's own tests need besides the artifact.
struct TestNeeds {
    // Patterns of paths in the patched source. "." is all of it.
    Strings sources;
    // As pip reads them, or "-r FILE" for a file of the source.
    Strings requirements;
    // Of the wheel.
    Strings extras;
    // The dependency groups of the project's pyproject.toml.
    Strings groups;
    // The distro's.
    Layer packages;
    SLIPWAY_FIELDS(sources, requirements, extras, groups, packages)

    [[nodiscard]] bool has_requirements() const { return !requirements.empty() || !groups.empty(); }
    [[nodiscard]] bool reads_source() const {
        const auto is_file = [](const std::string& requirement) { return requirement.starts_with('-'); };
        return !sources.empty() || !groups.empty() || std::ranges::any_of(requirements, is_file);
    }
};

struct VerifyEntry {
    NamedScript command;
    std::optional<Installation> install;
    bool needs_gpu = false;
    bool optional = false;
    TestNeeds needs;
    SLIPWAY_FIELDS(command, install, needs_gpu, optional, needs)
};

// Where the release before this one is, for the upgrade test: a folder, or a GitHub repository and tag.
struct PreviousRelease {
    fs::path folder;
    std::string github;
    // Empty means the latest published release.
    std::string tag;
    // Of the release that is being made.
    std::string current_version;
    std::string current_tag;
    SLIPWAY_FIELDS(folder, github, tag, current_version, current_tag)
};

// One clean container: the artifacts of one format, then the recipe's entries.
struct VerifySpec {
    // Unset if there are no `files`.
    std::optional<Format> format;
    // The main package first. None if the recipe only verifies what others built.
    Strings files;
    std::string prefix;
    PackageManager installer = PackageManager::found;
    // The version of the venv's Python; empty for no venv.
    std::string python;
    std::vector<VerifyEntry> entries;
    // What the image was given beyond its base, for the manifest.
    Strings system_requires;
    // Patterns of sonames that need not be found, because the user's machine or program brings them.
    Strings host_libraries;
    // Patterns of paths that may stay after removal.
    Strings leftovers;
    bool relocatable = true;
    std::optional<PreviousRelease> previous;
    // Why this cannot run here, if the plan already knows.
    std::string obstacle;
    // The folder of the Python project in the source, if an entry has `groups`.
    std::string project;
    // For an sdist: whether pip builds it with the image's own backend.
    bool builds_without_isolation = false;
    // The recipe's other wheels, by project name: the planned name of the one that pip may take. Empty if there is
    // none.
    Variables siblings;
    SLIPWAY_FIELDS(format, files, prefix, installer, python, entries, system_requires, host_libraries, leftovers,
                   relocatable, previous, obstacle, project, builds_without_isolation, siblings)

    [[nodiscard]] bool any_entry(bool (TestNeeds::*is_so)() const) const {
        return std::ranges::any_of(entries, [&](const VerifyEntry& entry) { return (entry.needs.*is_so)(); });
    }
};

}  // namespace slipway
