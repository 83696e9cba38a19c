#pragma once

#include "package/tree/tree.hpp"
#include "package/write.hpp"

namespace slipway {

// Returns the name, version, label and tags that a wheel's METADATA and WHEEL declare. Several tags are joined by dots.
WheelSpec read_wheel_spec(const fs::path& wheel);

// The text of METADATA with `to` wherever a requirement on one of these projects asks for at least, or exactly, `from`.
std::string with_pins_moved(const std::string& metadata, const Strings& names, const Version& from, const Version& to);

struct WheelEdits {
    // By their path in the .dist-info folder: files to add or replace. An empty text removes the file.
    Variables files;
    // If set, changes the text of METADATA.
    std::function<std::string(const std::string&)> metadata;
    // If set, may replace the content of the other files.
    std::function<void(Tree&)> contents;
};

// Writes another tool's wheel again as `options.out / file` (by default `file_name(spec)`), reproducibly, with the
// name, version, label and tags of `spec` wherever a wheel states them. Requirements and extras of `spec` are added.
Artifact rewrite_wheel(const fs::path& wheel, const WheelSpec& spec, const WriteOptions& options,
                       const std::string& file = {}, const WheelEdits& edits = {});

}  // namespace slipway
