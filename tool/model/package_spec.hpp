#pragma once

#include <string>
#include <vector>

#include "model/artifact.hpp"
#include "model/version.hpp"

namespace slipway {

enum class Codec : std::uint8_t { gzip, zstd, xz };

struct Compression {
    Codec codec = Codec::gzip;
    // The codec's default if unset.
    std::optional<int> level;
    SLIPWAY_FIELDS(codec, level)

    // "gzip", "zstd:19". Throws UsageError.
    static Compression parse(std::string_view text);
};

// What the packages of one installed tree say about themselves.
struct PackageSpec {
    std::string name;
    Version version;
    // Tells cells apart in the deb and rpm release and in the stgz name, as in "debian-12-rocm5.2". May be empty.
    std::string label;
    // As `uname -m` names it.
    std::string arch;
    std::string prefix;
    std::string summary;
    std::string description;
    std::string license;
    std::string maintainer;
    std::string homepage;
    Compression compression;
    SLIPWAY_FIELDS(name, version, label, arch, prefix, summary, description, license, maintainer, homepage, compression)
};

// What makes a wheel's name.
struct WheelSpec {
    std::string name;
    Version version;
    // The local version, as in "rocm.5.2". May be empty.
    std::string label;
    std::string python_tag = "py3";
    std::string abi_tag = "none";
    std::string platform_tag;
    SLIPWAY_FIELDS(name, version, label, python_tag, abi_tag, platform_tag)
};

// One file to write from the tree.
struct PackageOutput {
    Format format = Format::deb;
    std::string file;
    // For a wheel of the installed files.
    WheelSpec wheel;
    SLIPWAY_FIELDS(format, file, wheel)
};

// The default name of a deb, rpm or stgz.
std::string file_name(const PackageSpec& package, Format format);
std::string file_name(const WheelSpec& wheel);

}  // namespace slipway
