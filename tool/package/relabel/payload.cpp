#include "package/relabel/payload.hpp"

#include <fmt/format.h>

#include "model/specs/evidence_spec.hpp"

namespace slipway {

namespace {

// Empty if it is no part of the payload.
std::string payload_path(const Inspection& package, const PackedFile& file, bool has_top_folder) {
    const std::size_t slash = std::min(file.path.find('/'), file.path.size());
    const fs::path top = file.path.substr(0, slash);
    std::string rest = file.path.substr(std::min(slash + 1, file.path.size()));
    if (has_top_folder) return rest;
    if (!is_installed_by(package.format, InstalledBy::pip)) return file.path;
    if (file.type == EntryType::folder) return {};
    if (top.extension() == ".dist-info" && has(Strings{"METADATA", "WHEEL", "RECORD", sbom_in_wheel}, rest)) return {};
    const bool is_versioned = (top.extension() == ".dist-info" || top.extension() == ".data") && !rest.empty();
    return is_versioned ? top.extension().string() + "/" + rest : file.path;
}

}  // namespace

Variables payload_of(const Inspection& package, bool has_top_folder) {
    Variables payload;
    for (const PackedFile& file : package.files) {
        const std::string path = payload_path(package, file, has_top_folder);
        if (!path.empty())
            payload[path] = fingerprint(file.type, file.mode, file.owner, file.group, file.link_target, file.sha256);
    }
    return payload;
}

TextSearch search_for_version(const Version& version) {
    return {version.spellings(), [version](std::string_view line, std::size_t /*at*/, bool /*is_binary*/) {
                return has_version(line, version);
            }};
}

Strings files_with_version(const Inspection& package, const Version& version, bool has_top_folder) {
    Strings files;
    for (const PackedFile& file : package.files) {
        const std::string path = payload_path(package, file, has_top_folder);
        // Our own line there says what the package was built from, which stays true.
        const auto is_not_ours = [](const std::string& line) {
            return !line.starts_with("This package was built from ");
        };
        const std::string name = fs::path{path}.filename();
        if (!path.empty() && (std::ranges::any_of(file.mentions, is_not_ours) || has_version(name, version)))
            files.push_back(path);
    }
    for (const auto& [name, text] : package.scripts) {
        if (has_version(text, version)) files.push_back(fmt::format("its {} script", name));
    }
    return files;
}

}  // namespace slipway
