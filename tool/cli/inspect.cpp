#include "package/inspect.hpp"

#include "cli/commands.hpp"
#include "support/console.hpp"
#include "support/json.hpp"

namespace slipway {
namespace {

struct InspectFlags {
    std::string file;
    bool json = false;
};

std::vector<std::pair<const char*, Strings>> inspected_lists(const Inspection& inspection) {
    const Relations& relations = inspection.relations;
    return {{"depends", relations.depends},   {"recommends", relations.recommends},
            {"provides", relations.provides}, {"conflicts", relations.conflicts},
            {"replaces", relations.replaces}, {"pre_depends", relations.pre_depends},
            {"suggests", relations.suggests}, {"scripts", keys_of(inspection.scripts)},
            {"needed", inspection.needed},    {"gpu_targets", inspection.gpu_targets}};
}

Json packed_file_json(const PackedFile& file) {
    const Strings types{"file", "folder", "symlink"};
    Json json{{"path", file.path},
              {"type", types.at(static_cast<std::size_t>(file.type))},
              {"mode", fmt::format("{:04o}", file.mode)}};
    if (!file.owner.empty()) json["owner"] = file.owner;
    if (!file.group.empty()) json["group"] = file.group;
    if (file.type == EntryType::symlink) json["target"] = file.link_target;
    if (file.type == EntryType::file) json.update({{"size", file.size}, {"sha256", file.sha256}});
    if (file.elf) {
        json["arch"] = file.elf->arch;
        json["soname"] = file.elf->soname;
        json["needed"] = file.elf->needed;
        json["runpath"] = file.elf->runpath;
    }
    if (!file.gpu_targets.empty()) json["gpu_targets"] = file.gpu_targets;
    return json;
}

Json inspection_json(const Inspection& inspection) {
    Json json{{"format", inspection.format_name()},
              {"name", inspection.name},
              {"version", inspection.version},
              {"arch", inspection.arch},
              {"metadata", inspection.metadata}};
    for (const auto& [key, list] : inspected_lists(inspection)) json[key] = list;
    Json& files = json["files"] = Json::array();
    for (const PackedFile& file : inspection.files) files.push_back(packed_file_json(file));
    return json;
}

std::string inspection_text(const Inspection& inspection) {
    constexpr int key_width = 16;
    std::string text;
    const auto row = [&](const std::string& key, const std::string& value) {
        if (value.empty()) return;
        text += fmt::format("{:<{}}{}\n", replace_all(key, "_", " ") + ": ", key_width,
                            replace_all(value, "\n", "\n" + std::string(key_width, ' ')));
    };
    row("format", inspection.format_name());
    row("name", inspection.name);
    row("version", inspection.version);
    row("arch", inspection.arch);
    for (const auto& [key, value] : inspection.metadata) row(key, value);
    for (const auto& [key, list] : inspected_lists(inspection)) {
        if (!inspection.metadata.contains(key)) row(key, join(list, "\n"));
    }
    text += '\n';
    for (const PackedFile& file : inspection.files) {
        std::string note = file.gpu_targets.empty() ? "" : "  [" + join(file.gpu_targets, " ") + "]";
        if (file.type == EntryType::symlink) note = " -> " + file.link_target;
        if (file.type == EntryType::folder) note = "/";
        text +=
            fmt::format("{:04o} {:>12}  {}\n", file.mode, file.type == EntryType::file ? std::to_string(file.size) : "",
                        replace_all(file.path + note, "\n", "\\n"));
    }
    return printable(text);
}

}  // namespace

Subcommand inspect_command() {
    const auto flags = std::make_shared<InspectFlags>();
    return {.name = "inspect",
            .summary = "Show the metadata, files, needed libraries and GPU targets of a package or ELF file",
            .examples = {"slipway inspect dist/tool_1.4.0-1_amd64.deb", "slipway inspect --json libtool.so"},
            .flags = {{"file", "FILE", "A deb, rpm, stgz, wheel, tar, zip or ELF file", &flags->file, {}, true},
                      {"--json", "", "Print JSON", &flags->json}},
            .run = [flags] {
                const Inspection inspection = inspect_file(flags->file);
                print_output(flags->json,
                             flags->json ? json_text(inspection_json(inspection)) : inspection_text(inspection));
                return ExitCode::done;
            }};
}

}  // namespace slipway
