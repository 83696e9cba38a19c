#include "model/manifest.hpp"

#include "model/records/record_json.hpp"
#include "support/error.hpp"

namespace slipway {
namespace {

constexpr int manifest_schema = 1;

Json artifact_json(const Artifact& artifact, RecordWriter& records) {
    Json json{{"file", artifact.file},   {"format", to_text(artifact.format)},
              {"size", artifact.size},   {"sha256", artifact.sha256},
              {"cells", artifact.cells}, {"verified", to_text(artifact.verified)}};
    if (!artifact.reason.empty()) json["reason"] = artifact.reason;
    if (!artifact.system_requires.empty()) json["system_requires"] = artifact.system_requires;
    if (!artifact.gpu_targets.empty()) json["gpu_targets"] = artifact.gpu_targets;
    if (Json contents = contents_json(artifact.contents); !contents.empty()) json["contents"] = std::move(contents);
    if (!artifact.build_requirements.empty()) json["build_requirements"] = artifact.build_requirements;
    if (artifact.origin) json["promoted_from"] = origin_json(*artifact.origin);
    if (artifact.is_kept) json["kept_by_promotion"] = true;
    if (!artifact.settings.empty()) json["settings"] = artifact.settings;
    if (artifact.record) json["record"] = records.add(artifact.record);
    if (const FileGroup& group = artifact.group; !group.pattern.empty())
        json["group"] = {{"pattern", group.pattern}, {"files", group.files}, {"prefix", group.prefix}};
    for (const auto& [key, test] : artifact.tests) {
        json["tests"][key] = {{"result", to_text(test.result)}, {"reason", test.reason}};
        if (test.record) json["tests"][key]["record"] = records.add(test.record);
    }
    return json;
}

Artifact artifact_from(const Json& json, RecordReader& records) {
    Artifact artifact{.file = json.at("file"),
                      .format = parse_format(json.at("format").get<std::string>()),
                      .cells = json.at("cells"),
                      .size = json.at("size"),
                      .sha256 = json.at("sha256"),
                      .verified = parse_verified(json.at("verified").get<std::string>()),
                      .reason = json.value("reason", ""),
                      .system_requires = json.value("system_requires", Strings{}),
                      .gpu_targets = json.value("gpu_targets", Strings{}),
                      .settings = json.value("settings", ""),
                      .record = records.get(json.value("record", "")),
                      .contents = contents_from(json.value("contents", Json::object()))};
    if (json.contains("promoted_from")) artifact.origin = origin_from(json.at("promoted_from"));
    artifact.build_requirements = json.value("build_requirements", Strings{});
    artifact.is_kept = json.value("kept_by_promotion", false);
    const Json tests = json.value("tests", Json::object());
    for (const auto& [key, test] : tests.items()) {
        artifact.tests[key] = {parse_verified(test.at("result").get<std::string>()), test.at("reason"),
                               records.get(test.value("record", ""))};
    }
    if (json.contains("group")) {
        const Json& group = json.at("group");
        artifact.group = {group.at("pattern"), group.at("files"), group.at("prefix")};
    }
    Strings names = artifact.group.files;
    names.push_back(artifact.file);
    for (const std::string& name : names) {
        if (!is_plain_file_name(name)) throw Error{fmt::format("'{}' is not a plain file name", printable(name))};
    }
    return artifact;
}

Json cell_json(const CellRecord& cell) {
    const SourceRecord& source = cell.source;
    Json patches = Json::array();
    for (const auto& [name, sha256] : source.patches) patches.push_back({{"name", name}, {"sha256", sha256}});
    Json archives = Json::array();
    for (const auto& [url, sha256] : source.archives) archives.push_back({{"url", url}, {"sha256", sha256}});
    Json json{{"id", cell.id},
              {"source",
               {{"origin", source.origin},
                {"commit", source.commit},
                {"modified", source.modified},
                {"epoch", source.epoch},
                {"digest", source.digest},
                {"patches", patches},
                {"archives", archives}}},
              {"images", cell.images}};
    if (!cell.needs.empty()) json["needs"] = cell.needs;
    if (!cell.license.empty()) json["license"] = cell.license;
    return json;
}

CellRecord cell_from(const Json& json) {
    const Json& source = json.at("source");
    CellRecord cell{.id = json.at("id"),
                    .source = {.origin = source.at("origin"),
                               .commit = source.at("commit"),
                               .modified = source.at("modified"),
                               .epoch = source.at("epoch"),
                               .digest = source.at("digest")},
                    .images = json.at("images"),
                    .needs = json.value("needs", Variables{}),
                    .license = json.value("license", "")};
    for (const Json& patch : source.at("patches"))
        cell.source.patches.emplace_back(patch.at("name"), patch.at("sha256"));
    for (const Json& archive : source.value("archives", Json::array()))
        cell.source.archives.emplace_back(archive.at("url"), archive.at("sha256"));
    return cell;
}

Manifest manifest_from(const Json& json) {
    if (json.at("schema") != manifest_schema) {
        throw Error{
            fmt::format("it has schema {}, and this Slipway reads {}", json.at("schema").dump(), manifest_schema)};
    }
    Manifest manifest{.name = json.at("name"), .version = json.at("version")};
    RecordReader records{json.value("records", Json::object())};
    for (const Json& artifact : json.at("artifacts")) manifest.artifacts.push_back(artifact_from(artifact, records));
    for (const Json& artifact : json.value("withdrawn", Json::array()))
        manifest.withdrawn.push_back(artifact_from(artifact, records));
    for (const Json& cell : json.value("cells", Json::array())) manifest.cells.push_back(cell_from(cell));
    for (const Json& image : json.value("images", Json::array())) {
        manifest.images.push_back({.name = image.at("name"), .id = image.at("id"), .packages = image.at("packages")});
    }
    Variables check_records = json.value("check_records", Variables{});
    for (const std::string& key : json.value("passed_checks", Strings{}))
        manifest.passed_checks[key] = records.get(check_records[key]);
    for (const Json& kept : json.value("kept", Json::array())) {
        manifest.kept.push_back({kept.at("folder"), kept.at("cells"), kept.at("checks"), kept.at("digest")});
        if (!std::ranges::all_of(split(manifest.kept.back().folder, '/'), is_portable_file_name)) {
            throw Error{fmt::format("'{}' is not a plain folder name", printable(manifest.kept.back().folder))};
        }
    }
    return manifest;
}

}  // namespace

const Artifact* Manifest::find(std::string_view file) const {
    const auto found = std::ranges::find(artifacts, file, &Artifact::file);
    return found == artifacts.end() ? nullptr : &*found;
}

const StepRecord* Manifest::passed_step(const std::string& id) const {
    for (const auto& [key, record] : passed_checks) {
        if (record && record->step == id) return record.get();
    }
    return nullptr;
}

CellRecord Manifest::cell_of(const Artifact& artifact) const {
    const auto cell = std::ranges::find_if(cells, [&](const CellRecord& each) { return has(artifact.cells, each.id); });
    return cell == cells.end() ? CellRecord{} : *cell;
}

Variables Manifest::packages_in_images(const CellRecord& cell) const {
    Variables packages;
    for (const ImageRecord& image : images) {
        if (has(cell.images, image.id)) packages.insert(image.packages.begin(), image.packages.end());
    }
    return packages;
}

FileGroup Manifest::group_of(const std::string& planned_name) const {
    const auto member = std::ranges::find(artifacts, planned_name, &Artifact::planned_name);
    return member == artifacts.end() || member->group.pattern.empty() ? FileGroup{.files = {planned_name}}
                                                                      : member->group;
}

std::vector<Artifact> Manifest::built_as(const std::string& planned_name) const {
    std::vector<Artifact> built;
    for (const std::string& file : group_of(planned_name).files) {
        if (const Artifact* artifact = find(file)) built.push_back(*artifact);
    }
    return built;
}

std::vector<Artifact> Manifest::with_file_names(const std::vector<Artifact>& planned) const {
    std::vector<Artifact> named;
    for (const Artifact& artifact : planned) {
        const FileGroup group =
            is_file_pattern(artifact.file) ? group_of(artifact.file) : FileGroup{.files = {artifact.file}};
        for (const std::string& file : group.files) {
            named.push_back(artifact);
            named.back().file = file;
            named.back().group = group;
        }
    }
    return named;
}

void Manifest::for_each_record(const std::function<void(const StepRecord&)>& visit) const {
    for (const Artifact& artifact : artifacts) {
        if (artifact.record) artifact.record->for_each(visit);
    }
    for (const auto& [key, record] : passed_checks) {
        if (record) record->for_each(visit);
    }
}

std::string to_json_text(const Manifest& manifest) {
    Json json{{"schema", manifest_schema},  {"name", manifest.name},  {"version", manifest.version},
              {"artifacts", Json::array()}, {"cells", Json::array()}, {"images", Json::array()}};
    RecordWriter records;
    for (const Artifact& artifact : manifest.artifacts) json["artifacts"].push_back(artifact_json(artifact, records));
    for (const Artifact& artifact : manifest.withdrawn) json["withdrawn"].push_back(artifact_json(artifact, records));
    for (const CellRecord& cell : manifest.cells) json["cells"].push_back(cell_json(cell));
    for (const ImageRecord& image : manifest.images) {
        json["images"].push_back({{"name", image.name}, {"id", image.id}, {"packages", image.packages}});
    }
    for (const auto& [key, record] : manifest.passed_checks) {
        json["passed_checks"].push_back(key);
        if (record) json["check_records"][key] = records.add(record);
    }
    for (const KeptFiles& kept : manifest.kept) {
        json["kept"].push_back(
            {{"folder", kept.folder}, {"cells", kept.cells}, {"checks", kept.checks}, {"digest", kept.digest}});
    }
    json["records"] = records.json();
    return json_text(json);
}

std::optional<Manifest> read_manifest(const fs::path& folder, std::string_view name) {
    const fs::path path = folder / name;
    if (!fs::exists(path)) return std::nullopt;
    try {
        return manifest_from(parse_json(read_file(path)));
    } catch (const std::exception& error) {
        throw Error{fmt::format("cannot read {}: {}", path.string(), error.what()),
                    "move it away and build again, or choose another folder with --out"};
    }
}

std::string folder_digest(const fs::path& folder) {
    Variables digests;
    for (const fs::path& file : regular_files_in(folder)) digests[file] = sha256_of_file(folder / file);
    return fingerprint(digests);
}

std::string checksums_text(const std::vector<Artifact>& artifacts) {
    Variables digests;
    for (const Artifact& artifact : artifacts) digests[artifact.file] = artifact.sha256;
    std::string text;
    for (const auto& [file, sha256] : digests) text += fmt::format("{}  {}\n", sha256, file);
    return text;
}

}  // namespace slipway
