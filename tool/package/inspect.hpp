#pragma once

#include "elf/elf_file.hpp"
#include "elf/gpu_code.hpp"
#include "model/records/contents.hpp"
#include "model/specs/package_spec.hpp"
#include "package/text_search.hpp"
#include "package/tree/entry_type.hpp"

namespace slipway {

// One file, folder or symlink inside a package.
struct PackedFile {
    // The path has no "./". It is relative to / in a deb or rpm and to the install folder in an stgz. In other formats
    // it is as the archive has it.
    std::string path;
    EntryType type = EntryType::file;
    // Permissions, with setuid, setgid and sticky.
    unsigned mode = 0;
    std::uint64_t size = 0;
    std::string link_target;
    std::string sha256;
    std::optional<ElfFile> elf;
    Strings gpu_targets;
    // In a deb or rpm. Empty for root.
    std::string owner;
    std::string group;
    // A static library, which has no `elf`.
    bool is_static_library = false;
    GpuCodeForm gpu_code_form = GpuCodeForm::bundles;
    // The line after "#!".
    std::string interpreter;
    bool is_lfs_pointer = false;
    // What a TextSearch found.
    Strings mentions;
};

// The kinds of file that can be inspected although they are not packages.
enum class LooseCode : std::uint8_t { elf, offload_bundle };

// What a package, or a single file of code, declares and contains.
struct Inspection {
    // Exactly one of these two is set.
    std::optional<Format> format;
    std::optional<LooseCode> loose_code;
    // These are empty where the format does not state them. A deb's or rpm's version includes its release.
    std::string name;
    std::string version;
    std::string arch;
    // The other fields that it declares, under lower-case names: summary, description, license, maintainer, homepage
    // and so on.
    Variables metadata;
    Relations relations;
    // Sorted by path.
    std::vector<PackedFile> files;
    // The sonames that its ELF files need and that it does not contain itself, sorted.
    Strings needed;
    // The targets are sorted, and have no features such as ":xnack+".
    Strings gpu_targets;

    // The text of each maintainer script that it has, as a recipe names them: "pre-install" and so on.
    Variables scripts;

    // Empty if `metadata` does not have it.
    [[nodiscard]] std::string field(const std::string& key) const {
        return metadata.contains(key) ? metadata.at(key) : "";
    }
    // Returns the name of the format, or "elf" or "offload-bundle".
    [[nodiscard]] std::string format_name() const;
};

// Reads a package, whichever tool made it, or a single ELF file. The format is detected from the content. No program is
// run.
Inspection inspect_file(const fs::path& file, const TextSearch& search = {});

// Unpacks the files of a package under the paths that `inspect_file` lists, creating `folder` if need be. Refuses a
// path that would leave the folder, and drops setuid and setgid bits.
void unpack_package(const fs::path& file, const fs::path& folder);
// Makes `folder`, which must not exist, hold what an stgz or an archive installs into `prefix`. A project's own
// installer may have the whole of that path in its names.
void unpack_prefix(const fs::path& file, const fs::path& prefix, const fs::path& folder);

// What the manifest keeps of an inspection.
Contents contents_of(const Inspection& inspection);

}  // namespace slipway
