#pragma once

#include <compare>

#include "elf/elf_file.hpp"

namespace slipway {

std::weak_ordering compare_deb_versions(std::string_view a, std::string_view b);

// The debs that provide the shared libraries which a package links.
struct LibraryDependencies {
    // These are written as in a Depends field: "libc6 (>= 2.34)".
    Strings depends;
    // Sonames that no installed package holds.
    Strings unknown;
};

// Returns what dpkg-shlibdeps would, using only a copy of /var/lib/dpkg/info.
LibraryDependencies find_deb_dependencies(const fs::path& dpkg_info, const std::string& deb_arch,
                                          const std::vector<const ElfFile*>& files,
                                          const std::set<std::string>& sonames);

// Returns a library's name in a shlibs file: "libx 1" for both "libx.so.1" and "libx-1.so". The result is empty if the
// soname has no version.
std::string shlibs_key(std::string_view soname);

}  // namespace slipway
