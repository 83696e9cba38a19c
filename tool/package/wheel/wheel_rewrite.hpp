#pragma once

#include "package/write.hpp"

namespace slipway {

// Returns the name, version, label and tags that a wheel's METADATA and WHEEL declare. Several tags are joined by dots.
WheelSpec read_wheel_spec(const fs::path& wheel);

// Writes another tool's wheel again as `options.out / file` (by default `file_name(spec)`), reproducibly, with the
// name, version, label and tags of `spec` wherever a wheel states them. Requirements and extras of `spec` are added.
Artifact rewrite_wheel(const fs::path& wheel, const WheelSpec& spec, const WriteOptions& options,
                       const std::string& file = {});

}  // namespace slipway
