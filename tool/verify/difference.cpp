#include "verify/difference.hpp"

#include <fmt/format.h>

#include "elf/elf_handle.hpp"
#include "package/inspect.hpp"

namespace slipway {
namespace {

constexpr std::size_t most_differences = 20;

// An rpm starts with its lead and signature header, padded to 8 bytes. Everything that is signed follows them.
std::string_view without_signature(std::string_view bytes) {
    constexpr std::size_t lead = 96;
    if (!bytes.starts_with("\xED\xAB\xEE\xDB") || bytes.size() < lead + 16) return bytes;
    const auto number_at = [&](std::size_t offset) {
        std::size_t number = 0;
        for (const char c : bytes.substr(offset, 4)) number = number << 8U | static_cast<unsigned char>(c);
        return number;
    };
    const std::size_t end = lead + 16 + number_at(lead + 8) * 16 + number_at(lead + 12);
    return bytes.substr(std::min((end + 7) / 8 * 8, bytes.size()));
}

// Orders sections by how useful a difference in them is. Text is easier to read than code, and a build id differs only
// because something else does.
int section_rank(std::string_view name) {
    if (name == ".note.gnu.build-id" || name == ".gnu_debuglink") return 2;
    return name.starts_with(".rodata") || name.ends_with("str") || name == ".comment" || name == ".data" ? 0 : 1;
}

Difference content_difference(const fs::path& first, const fs::path& second) {
    const ElfHandle one{first};
    const ElfHandle other{second};
    if (one.is_elf() && other.is_elf()) {
        std::vector<ElfSection> sections = one.sections();
        const std::vector<ElfSection> others = other.sections();
        std::ranges::stable_sort(sections, {}, [](const ElfSection& section) { return section_rank(section.name); });
        for (const ElfSection& section : sections) {
            const auto twin = std::ranges::find(others, section.name, &ElfSection::name);
            const std::string_view theirs = twin == others.end() ? "" : other.bytes(*twin);
            if (one.bytes(section) == theirs) continue;
            Difference difference = first_difference(one.bytes(section), theirs);
            difference.place = fmt::format("section {}, {}", section.name, difference.place);
            if (section_rank(section.name) == 2)
                difference.cause = "something in the debug information that was stripped";
            return difference;
        }
    }
    return first_difference(one.bytes(), other.bytes());
}

std::vector<Difference> member_differences(const Inspection& first, const Inspection& second,
                                           const fs::path& unpacked) {
    std::map<std::string, std::array<const PackedFile*, 2>> members;
    for (const PackedFile& file : first.files) members[file.path][0] = &file;
    for (const PackedFile& file : second.files) members[file.path][1] = &file;
    std::vector<Difference> found;
    for (const auto& [path, pair] : members) {
        const auto [one, other] = pair;
        if (found.size() == most_differences) break;
        if (one == nullptr || other == nullptr) {
            found.push_back({path, "the list of files", one != nullptr ? "present" : "absent",
                             other != nullptr ? "present" : "absent",
                             "a name made from a date or a random value, or another input"});
        } else if (one->type != other->type || one->link_target != other->link_target) {
            found.push_back(
                {path, "link target", one->link_target, other->link_target, "a link to a path of the build"});
        } else if (one->mode != other->mode) {
            found.push_back({path, "mode", fmt::format("{:o}", one->mode), fmt::format("{:o}", other->mode),
                             "the umask; set the mode when installing"});
        } else if (one->sha256 != other->sha256) {
            found.push_back(content_difference(unpacked / "first" / path, unpacked / "second" / path));
            found.back().member = path;
        }
    }
    // A wheel's RECORD lists the digests of the other files, so it differs whenever they do.
    if (found.size() > 1)
        std::erase_if(found, [](const Difference& each) { return each.member.ends_with(".dist-info/RECORD"); });
    return found;
}

Variables declarations(const Inspection& package) {
    Variables fields = package.metadata;
    fields["version"] = package.version;
    fields["depends"] = join(package.relations.depends, ", ");
    fields["provides"] = join(package.relations.provides, ", ");
    return fields;
}

}  // namespace

std::vector<Difference> explain_differences(const fs::path& first, const fs::path& second, const fs::path& scratch) {
    const ElfHandle one{first};
    const ElfHandle other{second};
    if (without_signature(one.bytes()) == without_signature(other.bytes())) return {};
    const TempDir unpacked{scratch};
    unpack_package(first, unpacked / "first");
    unpack_package(second, unpacked / "second");
    const std::array packages{inspect_file(first), inspect_file(second)};
    std::vector<Difference> found = member_differences(packages[0], packages[1], unpacked.path());
    if (!found.empty()) return found;

    Variables theirs = declarations(packages[1]);
    for (const auto& [name, value] : declarations(packages[0])) {
        if (value != theirs[name])
            found.push_back(
                {"", "the field " + name, value, theirs[name], "another recipe, or other packages in the image"});
    }
    if (!found.empty()) return found;
    found.push_back(first_difference(without_signature(one.bytes()), without_signature(other.bytes())));
    found.back().cause =
        "the files are equal, but not their times, their compression or the package's scripts; compare the "
        "epoch and the version of Slipway";
    return found;
}

}  // namespace slipway
