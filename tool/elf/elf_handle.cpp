#include "elf/elf_handle.hpp"

#include <fcntl.h>

namespace slipway {

ElfHandle::ElfHandle(const fs::path& path) : file_{open_file(path, O_RDONLY)}, elf_{nullptr, elf_end} {
    [[maybe_unused]] static const unsigned version = elf_version(EV_CURRENT);
    elf_.reset(elf_begin(file_.get(), ELF_C_READ_MMAP, nullptr));
    is_elf_ = elf_kind(get()) == ELF_K_ELF && gelf_getehdr(get(), &header_) != nullptr;
}

ElfHandle::ElfHandle(Elf* member) : elf_{member, elf_end} {
    is_elf_ = elf_kind(get()) == ELF_K_ELF && gelf_getehdr(get(), &header_) != nullptr;
}

void ElfHandle::for_each_object(const std::function<void(const ElfHandle&)>& visit) const {
    if (is_elf_) visit(*this);
    for (Elf_Cmd command = ELF_C_READ_MMAP; elf_kind(get()) == ELF_K_AR && command != ELF_C_NULL;) {
        const ElfHandle member{elf_begin(file_.get(), command, get())};
        if (member.is_elf_) visit(member);
        command = elf_next(member.get());
    }
}

std::vector<ElfSection> ElfHandle::sections() const {
    std::vector<ElfSection> sections;
    std::size_t names = 0;
    if (elf_getshdrstrndx(get(), &names) != 0) return sections;
    for (Elf_Scn* handle = elf_nextscn(get(), nullptr); handle != nullptr; handle = elf_nextscn(get(), handle)) {
        ElfSection section{.handle = handle};
        if (gelf_getshdr(handle, &section.header) == nullptr) continue;
        if (const char* name = elf_strptr(get(), names, section.header.sh_name)) section.name = name;
        sections.push_back(section);
    }
    return sections;
}

std::string_view ElfHandle::bytes() const {
    std::size_t size = 0;
    const char* start = elf_rawfile(get(), &size);
    return start == nullptr ? std::string_view{} : std::string_view{start, size};
}

std::string_view ElfHandle::bytes(const ElfSection& section) const {
    const std::string_view all = bytes();
    if (section.header.sh_type == SHT_NOBITS || section.header.sh_offset > all.size()) return {};
    return all.substr(section.header.sh_offset, section.header.sh_size);
}

std::string ElfHandle::text(const ElfSection& section, std::size_t offset) const {
    const char* text = elf_strptr(get(), section.header.sh_link, offset);
    return text == nullptr ? "" : text;
}

}  // namespace slipway
