#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "support/files.hpp"
#include "support/text.hpp"

namespace slipway {

// A symbol that a file takes from a library.
struct ImportedSymbol {
    std::string name;
    // Both empty if the symbol has no version.
    std::string version;
    std::string library;
};

// What the loader and the package managers want to know of an ELF file.
struct ElfFile {
    // As `uname -m` names it; "amdgpu" for a GPU code object.
    std::string arch;
    bool is_64_bit = true;
    // A program or a shared library, not an object file or split debug symbols.
    bool is_loadable = false;
    bool has_symbols = false;
    bool has_only_gnu_hash = false;
    std::string soname;
    Strings needed;
    // The folders of RUNPATH, or else of RPATH.
    Strings runpath;
    // By soname.
    std::map<std::string, std::set<std::string>> needed_versions;
    Strings defined_versions;
    std::vector<ImportedSymbol> imports;
    // Hexadecimal.
    std::string build_id;
    // Why the loader could not map the file; empty if it can.
    std::string damage;
    // The loader that a program names.
    std::string interpreter;
    // It asks for that, or does not say, which on most machines means the same.
    bool has_executable_stack = false;
    // There are bytes after all that its headers describe, as in a single-file launcher.
    bool has_appended_data = false;
};

bool has_elf_magic(std::string_view start);
// Nothing if it is not an ELF file.
std::optional<ElfFile> read_elf(const fs::path& path);

// Visits the data that the code of an ELF file, or of a static library's members, can read. Not its debug information.
void visit_constant_data(const fs::path& path, const std::function<void(std::string_view)>& visit);

}  // namespace slipway
