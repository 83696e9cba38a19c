#include "evidence/sbom.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include "evidence/addresses.hpp"
#include "model/specs/package_spec.hpp"
#include "model/stack/dependencies.hpp"
#include "support/json.hpp"

namespace slipway {

namespace {

Json sha256_hashes(const std::string& sha256) { return Json::array({{{"alg", "SHA-256"}, {"content", sha256}}}); }

void add_property(Json& component, const std::string& name, const std::string& value) {
    if (!value.empty()) component["properties"].push_back({{"name", "slipway:" + name}, {"value", value}});
}

// An SPDX expression has an operator between any two ids. Few ids are a plain word, as "Proprietary" is.
Json license_list(const std::string& license) {
    const Strings parts = words(license, " ()");
    bool is_expression = made_of(license, " ().+-") && parts.size() % 2 == 1;
    for (std::size_t i = 1; i < parts.size(); i += 2)
        is_expression = is_expression && has(words("AND OR WITH"), parts[i]);
    const Strings plain_ids = words("MIT ISC Zlib NCSA Unlicense curl X11 Libpng PostgreSQL OpenSSL Ruby Vim 0BSD");
    if (parts.size() == 1 && !contains(license, "-") && !has(plain_ids, license)) is_expression = false;
    return Json::array({is_expression ? Json{{"expression", license}} : Json{{"license", {{"name", license}}}}});
}

std::string setting_of_source(const Artifact& artifact, const std::string& name) {
    const StepRecord* source = artifact.record ? artifact.record->find(StepKind::source) : nullptr;
    return source != nullptr && source->inputs.settings.contains(name) ? source->inputs.settings.at(name) : "";
}

Json source_component(const SbomFacts& facts) {
    const SourceRecord& source = facts.cell.source;
    Json json{{"type", "library"}, {"name", facts.name}};
    if (!source.commit.empty()) json["version"] = source.commit;
    if (const std::string sha256 = setting_of_source(facts.artifact, "sha256"); sha256.size() == 64)
        json["hashes"] = sha256_hashes(sha256);
    if (const std::string url = outside_address(source.origin); !url.empty())
        json["externalReferences"].push_back(
            {{"type", source.commit.empty() ? "source-distribution" : "vcs"}, {"url", url}});
    add_property(json, "role", "source");
    if (source.modified) add_property(json, "uncommitted-changes", "true");
    return json;
}

Json pedigree(const SbomFacts& facts) {
    const SourceRecord& source = facts.cell.source;
    Json json{{"ancestors", Json::array({source_component(facts)})}};
    if (!source.commit.empty()) json["commits"].push_back({{"uid", source.commit}});
    // A patch can have no digest here, so each is a component too.
    for (const auto& [name, sha256] : source.patches)
        json["patches"].push_back({{"type", "unofficial"}, {"diff", {{"url", "urn:sha256:" + sha256}}}});
    return json;
}

Json main_component_of(const SbomFacts& facts) {
    const Artifact& artifact = facts.artifact;
    const Contents& contents = artifact.contents;
    const std::string& name = contents.name.empty() ? facts.name : contents.name;
    const std::string& version = contents.version.empty() ? facts.version : contents.version;
    const bool is_wheel = is_installed_by(artifact.format, InstalledBy::pip);
    Json json{
        {"type", is_wheel || !contents.libraries.empty() ? "library" : "application"},
        {"bom-ref", "artifact"},
        {"name", name},
        {"version", version},
        {"purl", is_wheel ? package_url("pypi", pip_name(name), version) : package_url("generic", name, version)}};
    if (!artifact.sha256.empty()) json["hashes"] = sha256_hashes(artifact.sha256);
    const bool states_license =
        !contents.license.empty() && contents.license != "Unspecified" && !contains(contents.license, "\n");
    if (const std::string& license = states_license ? contents.license : facts.cell.license; !license.empty())
        json["licenses"] = license_list(license);
    if (!facts.cell.source.digest.empty()) json["pedigree"] = pedigree(facts);
    add_property(json, "file", artifact.file);
    add_property(json, "format", to_text(artifact.format));
    for (const std::string& target : artifact.gpu_targets) add_property(json, "gpu-target", target);
    if (artifact.origin) add_property(json, "promoted-from", artifact.origin->file);
    return json;
}

// The components of one SBOM, each with a reference of its own.
class ComponentList {
public:
    explicit ComponentList(const SbomFacts& facts) : facts_{facts} {
        const Contents& contents = facts.artifact.contents;
        for (const auto& [name, sha256] : facts.cell.source.patches)
            add("file", "patch", name, {{"hashes", sha256_hashes(sha256)}});
        for (const auto& [url, sha256] : facts.cell.source.archives)
            add("file", "input-archive", name_in_address(url), {{"hashes", sha256_hashes(sha256)}});
        for (const auto& [name, version] : facts.artifact.is_source_tarball() ? Variables{} : facts.cell.needs)
            add("library", "built-against", name,
                {{"version", version}, {"purl", package_url("generic", name, version)}});
        for (const std::string& relation : contents.depends) add_dependency(relation);
        for (const std::string& soname : contents.linked) add("library", "linked", soname, Json::object());
        for (const SharedLibrary& library : contents.libraries)
            add_property(add("library", "bundled", library.soname, {{"hashes", sha256_hashes(library.sha256)}}), "path",
                         library.path);
    }

    Json components = Json::array();
    // The references of those that the artifact has or asks for.
    Strings used;

private:
    Json& add(const char* type, const std::string& role, const std::string& name, const Json& more) {
        const int use = ++uses_[role + ":" + name];
        const std::string reference = fmt::format("{}:{}{}", role, name, use == 1 ? "" : fmt::format("#{}", use));
        Json& json = components.emplace_back(Json{{"type", type}, {"bom-ref", reference}, {"name", name}});
        json.update(more);
        add_property(json, "role", role);
        if (std::string_view{type} == "library") used.push_back(reference);
        return json;
    }

    // The version that was in the build image, if the package came from there and not from a needed recipe.
    [[nodiscard]] std::string built_with(const std::string& name) const {
        if (is_needed_package(facts_.artifact, name)) return {};
        const auto found = facts_.image_packages.lower_bound(name + ":");
        if (found != facts_.image_packages.end() && found->first.starts_with(name + ":")) return found->second;
        return facts_.image_packages.contains(name) ? facts_.image_packages.at(name) : "";
    }

    void add_dependency(const std::string& relation) {
        const Format format = facts_.artifact.format;
        for (const std::string& name : names_in_relation(relation, format)) {
            // An rpm also asks for files, for sonames and for features of rpm itself.
            if (name.starts_with('/') || contains(name, "(") || contains(name, ".so")) continue;
            Json more = Json::object();
            if (is_installed_by(format, InstalledBy::pip)) {
                more["purl"] = package_url("pypi", pip_name(name), "");
            } else if (const std::string version = built_with(name); !version.empty()) {
                more = {{"version", version}, {"purl", image_package_url(facts_.distro, name, version)}};
            }
            add_property(
                add("library", "depends", is_installed_by(format, InstalledBy::pip) ? pip_name(name) : name, more),
                "relation", relation);
        }
    }

    const SbomFacts& facts_;
    std::map<std::string, int> uses_;
};

// Version 8 of RFC 9562 is the one for a UUID made of a SHA-256.
std::string serial_number(const std::string& text) {
    const std::string hash = sha256_of(text);
    return fmt::format("urn:uuid:{}-{}-8{}-8{}-{}", hash.substr(0, 8), hash.substr(8, 4), hash.substr(12, 3),
                       hash.substr(15, 3), hash.substr(18, 12));
}

}  // namespace

std::string sbom_text(const SbomFacts& facts) {
    const ComponentList list{facts};
    Json metadata = Json::object();
    if (const std::time_t epoch = facts.cell.source.epoch; epoch > 0)
        metadata["timestamp"] = fmt::format("{:%Y-%m-%dT%H:%M:%S}Z", fmt::gmtime(epoch));
    metadata["tools"]["components"].push_back({{"type", "application"}, {"name", "slipway"}});
    metadata["component"] = main_component_of(facts);
    Json json{{"bomFormat", "CycloneDX"},
              {"specVersion", "1.6"},
              {"serialNumber", ""},
              {"version", 1},
              {"metadata", metadata},
              {"components", list.components},
              {"dependencies", Json::array({{{"ref", "artifact"}, {"dependsOn", list.used}}})}};
    json["serialNumber"] = serial_number(json_line(json));
    return json_text(json);
}

}  // namespace slipway
