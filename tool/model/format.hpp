#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "support/text.hpp"

namespace slipway {

enum class Format : std::uint8_t { deb, rpm, stgz, wheel, archive, sdist };

// What puts a file of some format on a user's machine.
enum class InstalledBy : std::uint8_t { package_manager, itself, pip, unpacking };

// What the planner, the gate and the targets need to know about a format. The writers and readers are listed in
// package/formats.cpp and the install tests in verify/formats.cpp, since this folder cannot include them.
struct FormatTraits {
    // The name that recipes, flags and JSON use.
    std::string_view name;
    InstalledBy installed_by;
    // The permissions of the file in the output folder.
    unsigned mode;
    // Whether the signature is part of the file.
    bool holds_signature;
    // The recipe's key for a repository of such files. Empty if there is none.
    std::string_view repository;
    // The name of CPack's generator, or empty if CPack cannot make the format.
    std::string_view cpack_generator;
    // How the default name of such a file ends.
    std::string_view extension;

    // Such a package is split into components, and declares its dependencies to the distro.
    [[nodiscard]] bool is_system_package() const { return installed_by == InstalledBy::package_manager; }
};

FormatTraits traits_of(Format format);
const std::vector<Format>& all_formats();
Strings format_names();
// The names of the formats that a distro's package manager installs.
Strings system_package_names();
// Returns false if there is no format.
bool is_installed_by(std::optional<Format> format, InstalledBy installer);
std::string to_text(Format format);
// Throws UsageError.
Format parse_format(std::string_view text);
// Follows a switch over all formats, for those that `feature` does not apply to. Reaching it is a bug in Slipway.
[[noreturn]] void throw_unsupported(Format format, std::string_view feature);

}  // namespace slipway
