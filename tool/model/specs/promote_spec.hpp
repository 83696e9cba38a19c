#pragma once

#include "model/specs/package_spec.hpp"

namespace slipway {

struct PromotedFile {
    // Its name in the candidate, which is empty if that lacks it, and in the release.
    std::string from;
    std::string to;
    Format format{};
    // The whole new version of a deb or an rpm. Empty if the project's own CPack chose the old one.
    std::string package_version;
    // For the source's tarball: the new name of its top folder.
    std::string folder;
    SLIPWAY_FIELDS(from, to, format, package_version, folder)
};

// Makes the files of one step of packaging from those of a candidate.
struct Promotion {
    Version from;
    Version to;
    std::vector<PromotedFile> files;
    // Where the recipe would install them now. Empty if it does not say.
    std::string prefix;
    SLIPWAY_FIELDS(from, to, files, prefix)
};

}  // namespace slipway
