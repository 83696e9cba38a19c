#pragma once

#include "model/specs/package_spec.hpp"
#include "support/files.hpp"

namespace slipway {

// Who a file belonged to where it was installed, if not to root; or else its capabilities there.
struct StagedOwner {
    // Such as "/opt/p/bin/tool".
    std::string path;
    std::string user;
    std::uint64_t user_id = 0;
    std::string group;
    std::uint64_t group_id = 0;
    std::string capabilities;
};

// An installed tree on disk. It is only read.
struct StagedTree {
    // This is a DESTDIR: the prefix's content is at root/PREFIX, and root/etc may exist.
    fs::path root;
    // The path that `root` has once it is installed. For `pack` this is the prefix itself.
    std::string location = "/";
    // For each CMake component, the absolute paths that it installed, such as "/opt/p/include/p.h".
    std::map<std::string, Strings> cmake_components;
    // If set, it stands for the owners on disk, which do not survive a container.
    std::optional<std::vector<StagedOwner>> owners;
};

// How and where packages are written, apart from what they declare.
struct WriteOptions {
    fs::path out;
    std::int64_t epoch = 0;
    int jobs = 1;
    // The *.shlibs, *.symbols and *.list files of /var/lib/dpkg/info, from the system that built the tree.
    fs::path dpkg_info;
    // What `rpm_listing_script` printed on that system.
    std::string rpm_listing;
    // Whether each artifact is read back to compute its `sha256`.
    bool digests = true;
    // This is the largest size that fits the ten digits of an ar header.
    std::uint64_t deb_member_limit = 9'999'999'999;
    // The packages of needed recipes. A library that one of them holds is a dependency on it.
    std::vector<Artifact> needed;
};

struct WrittenPackages {
    // The artifacts are in the order of the outputs.
    std::vector<Artifact> artifacts;
    Strings warnings;
};

// Writes all the outputs, or none. They share one read and one compression of each file, so ask for all at once.
// `debug_symbols` runs the host's `objcopy` (binutils) on copies of the ELF files; nothing else starts a program.
WrittenPackages write_packages(const StagedTree& staged, const PackageSpec& package,
                               const std::vector<PackageOutput>& outputs, const WriteOptions& options);

}  // namespace slipway
