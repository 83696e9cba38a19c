#pragma once

#include "support/hashing/fingerprint.hpp"
#include "support/text.hpp"

namespace slipway {

// What a cell declares about its artifacts.
struct AuditSpec {
    std::string arch;
    std::string prefix;
    // Without features. If there are none, any GPU code will do.
    Strings gpu_targets;
    // The cell says that it has no ROCm.
    bool without_rocm = false;
    // "CHECK", or "CHECK:PATTERN" for some files only.
    Strings waivers;
    SLIPWAY_FIELDS(arch, prefix, gpu_targets, without_rocm, waivers)
};

inline const Strings audit_checks{"gpu-targets", "rocm",     "rpath",      "link",  "arch",
                                  "damage",      "platform", "build-path", "stack", "lfs"};

}  // namespace slipway
