#pragma once

#include "package/tree/parts.hpp"

namespace slipway {

// The shared libraries that the ELF files of one part need, and where they come from.
struct Linkage {
    std::vector<const ElfFile*> files;
    // Those of them that other packages may link.
    std::vector<const Entry*> public_libraries;
    // Sonames that no part holds, and that the user's machine is not expected to bring.
    std::set<std::string> external;
    // The other components to install with it.
    std::set<std::string> components;
    // Whether it installs a library, or a list of library folders, that requires an update of the loader's cache.
    bool needs_ldconfig = false;
};

// A component needs those that it declares, and those that hold the libraries it links and the targets of its links.
// One that declares none also needs the main component, unless that needs it, or it only links to files of others.
// Adds a warning if it needs itself.
Linkage linkage_of(const Part& part, const std::vector<Part>& parts, const PackageSpec& package,
                   const PackageOutput& output, Strings& warnings);
bool is_on_loader_path(const Entry& entry);
bool is_private_library(const Entry& entry, const Strings& patterns, const std::string& prefix);

}  // namespace slipway
