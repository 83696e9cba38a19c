#pragma once

#include "elf/elf_file.hpp"
#include "model/specs/package_spec.hpp"
#include "package/tree/entry_type.hpp"

namespace slipway {

struct PackedFile {
    // Relative, without "./": to / in a deb or rpm, to the install folder in an stgz, else as the archive has it.
    std::string path;
    EntryType type = EntryType::file;
    // Permissions, with setuid, setgid and sticky.
    unsigned mode = 0;
    std::uint64_t size = 0;
    std::string link_target;
    std::string sha256;
    std::optional<ElfFile> elf;
    Strings gpu_targets;
};

// The kinds of file that can be inspected although they are not packages.
enum class LooseCode : std::uint8_t { elf, offload_bundle };

// What a package, or a single file of code, declares and contains.
struct Inspection {
    // Exactly one of these two is set.
    std::optional<Format> format;
    std::optional<LooseCode> loose_code;
    // Empty where the format does not say. A deb's or rpm's version includes its release.
    std::string name;
    std::string version;
    std::string arch;
    // Whatever else it declares, under lower-case names: summary, description, license, maintainer, homepage, ...
    Variables metadata;
    Relations relations;
    // Sorted by path.
    std::vector<PackedFile> files;
    // Sorted sonames that its ELF files ask for and that it does not hold itself.
    Strings needed;
    // Sorted, without features.
    Strings gpu_targets;

    // Returns the name of the format, or "elf" or "offload-bundle".
    [[nodiscard]] std::string format_name() const;
};

// Reads a package, whichever tool made it, or a single ELF file. The content tells the format. Runs nothing.
Inspection inspect_file(const fs::path& file);

// Unpacks the files of a package under the paths that `inspect_file` lists, creating `folder` if need be. Refuses a
// path that would leave the folder, and drops setuid and setgid bits.
void unpack_package(const fs::path& file, const fs::path& folder);

}  // namespace slipway
