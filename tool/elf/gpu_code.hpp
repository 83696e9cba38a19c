#pragma once

#include <set>
#include <string>

#include "support/files.hpp"

namespace slipway {

bool is_static_library(std::string_view start);
// Whether a file that starts with these bytes is an ELF file, a static library or an offload bundle.
bool may_hold_gpu_code(std::string_view start);

// It is compiled for whichever GPU is there.
inline constexpr const char* portable_gpu_target = "amdgcnspirv";

enum class GpuCodeForm : std::uint8_t {
    // What HIP's runtime loads: offload bundles and code objects.
    bundles,
    // In a static library, or in the sections of clang's newer offloading driver.
    other,
    // Moved into a kpack archive, which Slipway does not read.
    kpack
};

struct GpuCode {
    // Without features.
    std::set<std::string> targets;
    GpuCodeForm form = GpuCodeForm::bundles;
};

// Of a host ELF file, a static library, a code object or an offload bundle, compressed or not. None for any other
// file. Throws if a bundle is damaged.
GpuCode gpu_code_of(const fs::path& path);
inline std::set<std::string> gpu_targets_of(const fs::path& path) { return gpu_code_of(path).targets; }

// The SHA-256 of the sections that hold GPU code, to show that an edit has left it alone.
std::string gpu_code_digest(const fs::path& path);

}  // namespace slipway
