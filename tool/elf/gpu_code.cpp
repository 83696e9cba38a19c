#include "elf/gpu_code.hpp"

#include "elf/elf_file.hpp"
#include "elf/elf_handle.hpp"
#include "elf/offload_bundle.hpp"
#include "support/error.hpp"
#include "support/hashing/hash.hpp"

namespace slipway {
namespace {

// EF_AMDGPU_MACH, the low byte of a code object's flags, as LLVM's AMDGPUUsage numbers it.
std::string code_object_target(const GElf_Ehdr& header) {
    constexpr unsigned first_machine = 0x20;
    static const Strings names = words(
        "600 601 700 701 702 703 704 - 801 802 803 810 900 902 904 906 "
        "908 909 90c 1010 1011 1012 1030 1031 1032 1033 602 705 805 1035 1034 90a "
        "940 1100 1013 1150 1103 1036 1101 1102 1200 1250 1151 941 942 - 1201 950 "
        "- 9-generic 10-1-generic 10-3-generic 11-generic 1152 - - 1153 12-generic 1251 - - - - 9-4-generic");
    const unsigned machine = header.e_flags & 0xffU;
    const bool is_known =
        machine >= first_machine && machine - first_machine < names.size() && names[machine - first_machine] != "-";
    return is_known ? "gfx" + names[machine - first_machine] : fmt::format("amdgpu-{:#x}", machine);
}

bool is_fat_binary(const ElfSection& section) { return section.name == ".hip_fatbin"; }

}  // namespace

bool may_hold_gpu_code(std::string_view start) { return has_elf_magic(start) || is_offload_bundle(start); }

std::set<std::string> gpu_targets_of(const fs::path& path) {
    const ElfHandle handle{path};
    if (!handle.is_elf()) return offload_bundle_targets(handle.bytes());
    if (handle.header().e_machine == EM_AMDGPU) return {code_object_target(handle.header())};
    std::set<std::string> targets;
    for (const ElfSection& section : handle.sections()) {
        if (is_fat_binary(section)) targets.merge(offload_bundle_targets(handle.bytes(section)));
    }
    return targets;
}

std::string gpu_code_digest(const fs::path& path) {
    const ElfHandle handle{path};
    Hash hash;
    for (const ElfSection& section : handle.sections()) {
        if (is_fat_binary(section)) hash.update(handle.bytes(section));
    }
    return hash.hex();
}

}  // namespace slipway
