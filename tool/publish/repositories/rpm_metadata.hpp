#pragma once

#include "publish/release_files.hpp"

namespace slipway {

// One rpm's <package> elements for the two files that dnf and zypper read.
struct RpmMetadata {
    std::string primary;
    std::string filelists;
};

RpmMetadata rpm_metadata_of(const LocalFile& rpm);

}  // namespace slipway
