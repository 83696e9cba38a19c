#pragma once

#include <gelf.h>

#include <memory>
#include <string_view>
#include <vector>

#include "support/files.hpp"

namespace slipway {

struct ElfSection {
    Elf_Scn* handle = nullptr;
    GElf_Shdr header{};
    std::string_view name;
};

// A file mapped by libelf. Every view that it hands out lives as long as it does.
class ElfHandle {
public:
    explicit ElfHandle(const fs::path& path);

    // False for any other kind of file; then only `bytes` is of use.
    [[nodiscard]] bool is_elf() const { return is_elf_; }
    [[nodiscard]] Elf* get() const { return elf_.get(); }
    [[nodiscard]] const GElf_Ehdr& header() const { return header_; }
    [[nodiscard]] std::vector<ElfSection> sections() const;
    [[nodiscard]] std::string_view bytes() const;
    // Empty if the section has no bytes in the file.
    [[nodiscard]] std::string_view bytes(const ElfSection& section) const;
    // From the string table that the section links to.
    [[nodiscard]] std::string text(const ElfSection& section, std::size_t offset) const;
    // Visits each ELF member of a static library, or else the file itself if that is one.
    void for_each_object(const std::function<void(const ElfHandle&)>& visit) const;

private:
    explicit ElfHandle(Elf* member);

    Descriptor file_;
    std::unique_ptr<Elf, int (*)(Elf*)> elf_;
    GElf_Ehdr header_{};
    bool is_elf_ = false;
};

}  // namespace slipway
