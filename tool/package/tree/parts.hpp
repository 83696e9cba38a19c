#pragma once

#include "package/tree/tree.hpp"
#include "package/write.hpp"

namespace slipway {

// Matches path patterns, as `Component` describes them. `prefix` has no first slash.
bool matches_any(const Strings& patterns, std::string_view path, std::string_view prefix);

// What an output's `include` and `exclude` leave of the entries, with the folders above.
Listing select_entries(Tree& tree, const Listing& entries, const PackageOutput& output, std::string_view prefix);

// A component with its entries: what becomes one deb or rpm.
struct Part {
    Component component;
    Listing entries;
};

// One for each of `all_components`. That of the debug symbols is left empty.
std::vector<Part> split_into_parts(Tree& tree, const PackageSpec& package, const StagedTree& staged);

// How the ELF files of one part link.
struct Linkage {
    std::vector<const ElfFile*> files;
    // Sonames that no part holds.
    std::set<std::string> external;
    // The other components to install with it: those declared, and those whose libraries it links.
    std::set<std::string> components;
    // Whether it puts a library, or a list of library folders, where the loader's cache must learn of it.
    bool needs_ldconfig = false;
};

Linkage linkage_of(const Part& part, const std::vector<Part>& parts, const PackageSpec& package,
                   const PackageOutput& output);
bool is_on_loader_path(const Entry& entry);

// "a, b, c and 7 more", for a message.
std::string some_paths(const Listing& entries);

}  // namespace slipway
