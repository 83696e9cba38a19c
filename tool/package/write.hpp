#pragma once

#include "model/specs/package_spec.hpp"
#include "support/files.hpp"

namespace slipway {

// An installed tree on disk. It is only read.
struct StagedTree {
    // A DESTDIR: the prefix's content is at root/PREFIX, and root/etc may exist.
    fs::path root;
    // Where `root` lies once installed. `pack` is given the prefix itself.
    std::string location = "/";
    // For each CMake component, the paths that it installed, as they lie under / ("/opt/p/include/p.h").
    std::map<std::string, Strings> cmake_components;
};

struct WriteOptions {
    fs::path out;
    std::int64_t epoch = 0;
    int jobs = 1;
    // The *.shlibs, *.symbols and *.list files of /var/lib/dpkg/info, from the system that built the tree.
    fs::path dpkg_info;
    // Whether each artifact is read once more, for its `sha256`.
    bool digests = true;
    // The most that the ten digits of an ar header can say.
    std::uint64_t deb_member_limit = 9'999'999'999;
};

struct WrittenPackages {
    // In the order of the outputs.
    std::vector<Artifact> artifacts;
    Strings warnings;
};

// Writes all the outputs, or none. They share one read and one compression of each file, so ask for all at once.
// `debug_symbols` runs the host's `objcopy` (binutils) on copies of the ELF files; nothing else starts a program.
WrittenPackages write_packages(const StagedTree& staged, const PackageSpec& package,
                               const std::vector<PackageOutput>& outputs, const WriteOptions& options);

}  // namespace slipway
