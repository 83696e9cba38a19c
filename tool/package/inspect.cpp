#include "package/inspect.hpp"

#include "elf/gpu_code.hpp"
#include "package/reader.hpp"
#include "support/error.hpp"
#include "support/hashing/hash.hpp"

namespace slipway {
namespace {

// libelf needs to seek, so a file that may hold code is copied to `scratch`.
void examine_content(PackedFile& file, const ReadBytes& read, const fs::path& scratch) {
    Hash hash;
    std::optional<PendingFile> copy;
    read_rest(read, [&](std::string_view block) {
        if (file.size == 0 && may_hold_gpu_code(block)) copy.emplace(scratch);
        if (copy) copy->write(block);
        hash.update(block);
        file.size += block.size();
    });
    file.sha256 = hash.hex();
    if (!copy) return;
    copy->commit();
    file.elf = read_elf(scratch);
    try {
        std::ranges::copy(gpu_targets_of(scratch), std::back_inserter(file.gpu_targets));
    } catch (const Error& error) {
        throw Error{fmt::format("in {}, {}", file.path, error.what())};
    }
}

void summarize_files(Inspection& result) {
    std::set<std::string> needed;
    std::set<std::string> held;
    std::set<std::string> targets;
    for (const PackedFile& file : result.files) {
        targets.insert(file.gpu_targets.begin(), file.gpu_targets.end());
        if (file.elf || file.type == EntryType::symlink) held.insert(fs::path{file.path}.filename());
        if (!file.elf) continue;
        needed.insert(file.elf->needed.begin(), file.elf->needed.end());
        held.insert(file.elf->soname);
    }
    std::ranges::set_difference(needed, held, std::back_inserter(result.needed));
    result.gpu_targets.assign(targets.begin(), targets.end());
}

}  // namespace

std::string Inspection::format_name() const {
    if (format) return to_text(*format);
    return loose_code.value() == LooseCode::elf ? "elf" : "offload-bundle";
}

Inspection inspect_file(const fs::path& file) {
    const TempDir scratch;
    std::map<std::string, PackedFile> files;
    const auto visit = [&](const ReadEntry& entry, const ReadBytes& read) {
        PackedFile packed = entry.file;
        if (!entry.same_as.empty()) {
            if (!files.contains(entry.same_as)) throw Error{packed.path + " is a hard link to nothing"};
            packed = files.at(entry.same_as);
            packed.path = entry.file.path;
        } else if (packed.type == EntryType::file) {
            examine_content(packed, read, scratch / "code");
        }
        files[entry.file.path] = std::move(packed);
    };
    Inspection result;
    naming_file(file, [&] {
        result = read_package(file, visit);
        if (result.loose_code != LooseCode::elf) return;
        const std::optional<ElfFile>& elf = files.begin()->second.elf;
        if (!elf) throw Error{"its ELF header is damaged"};
        result.arch = elf->arch;
        result.metadata = {{"soname", elf->soname},
                           {"runpath", join(elf->runpath, ":")},
                           {"build-id", elf->build_id},
                           {"damage", elf->damage}};
    });
    std::erase_if(result.metadata, [](const auto& item) { return item.second.empty(); });
    for (auto& [path, packed] : files) result.files.push_back(std::move(packed));
    summarize_files(result);
    return result;
}

}  // namespace slipway
