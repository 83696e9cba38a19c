#pragma once

#include <compare>

#include "elf/elf_file.hpp"

namespace slipway {

std::weak_ordering compare_deb_versions(std::string_view a, std::string_view b);

struct LibraryDependencies {
    // As a Depends field writes them: "libc6 (>= 2.34)".
    Strings depends;
    // Sonames that no installed package holds.
    Strings unknown;
};

// What dpkg-shlibdeps would say, from a copy of /var/lib/dpkg/info alone.
LibraryDependencies find_deb_dependencies(const fs::path& dpkg_info, const std::string& deb_arch,
                                          const std::vector<const ElfFile*>& files,
                                          const std::set<std::string>& sonames);

// "libx.so.1" and "libx-1.so" are "libx 1" in a shlibs file. Empty if the soname has no version.
std::string shlibs_key(std::string_view soname);

}  // namespace slipway
