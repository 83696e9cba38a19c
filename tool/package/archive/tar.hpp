#pragma once

#include "model/specs/package_spec.hpp"
#include "package/tree/bytecode.hpp"
#include "package/tree/section.hpp"

namespace slipway {

// How the entries of a tree are named, dated and grouped in a tar stream.
struct TarLayout {
    // Entries below this folder get sections of their own, which a deb and an stgz can then share.
    std::string prefix;
    // Whether names are relative to the prefix, rather than "./opt/p/...".
    bool is_relative = false;
    FileTimes times;
};

// Returns a whole GNU tar stream. Symlinks come last, as dpkg requires.
std::vector<Section> tar_sections(const Listing& entries, const TarLayout& layout);

// What the ending of a tar file's name asks for. That is `preferred` if its codec fits, and nothing for ".tar".
std::optional<Compression> tar_compression(std::string_view file, const Compression& preferred = {});

// These build a tar that is not made from a tree: they return what goes before and after a file's content. A name that
// ends in a slash is a folder.
std::string tar_file_header(std::string_view name, unsigned mode, std::uint64_t size, std::int64_t epoch);
std::string tar_padding(std::uint64_t size);
std::string tar_end();

}  // namespace slipway
