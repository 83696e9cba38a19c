#pragma once

#include <string>
#include <vector>

#include "support/text.hpp"

namespace slipway {

struct SharedLibrary {
    // As in PackedFile.
    std::string path;
    std::string soname;
    std::string sha256;
};

// What an artifact declares and holds, as far as the recipes that need it and its SBOM care.
struct Contents {
    // As the format spells them; empty where it has none.
    std::string name;
    std::string version;
    std::string license;
    Strings depends;
    Strings provides;
    // The sonames that it asks for and does not hold.
    Strings linked;
    std::vector<SharedLibrary> libraries;
};

}  // namespace slipway
