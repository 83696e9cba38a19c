#pragma once

#include <string>
#include <vector>

namespace slipway {

// Another package, or a range of its versions.
struct Relation {
    std::string name;
    // "<", "<=", "=", ">=", ">" or empty.
    std::string comparison;
    std::string version;

    bool operator==(const Relation&) const = default;
};

// Any one of these will do.
using Alternatives = std::vector<Relation>;

// Reads the spelling of dpkg or of rpm: "a (>= 1) | b", "libx.so.1()(64bit)", "a >= 1". Throws UsageError.
Alternatives parse_relation(std::string_view text);
// The same relation as a deb's control file or an rpm's spec file spells it.
std::string deb_spelling(std::string_view text);
std::string rpm_spelling(std::string_view text);

}  // namespace slipway
