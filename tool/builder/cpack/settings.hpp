#pragma once

#include "model/specs/build_spec.hpp"

namespace slipway {

// Returns a CPack configuration for one format: the project's own, then what the plan decides, if anything, then the
// recipe's settings. Maintainer scripts are expected in scripts/COMPONENT/, beside the configuration.
std::string cpack_configuration(const CPackRun& run, Format format);

// Returns a component's scripts under dpkg's names, leaving out the empty ones.
Variables named_scripts(const MaintainerScripts& scripts);

}  // namespace slipway
