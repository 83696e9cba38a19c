#include "evidence/provenance.hpp"

#include <fmt/format.h>

#include "evidence/addresses.hpp"
#include "model/specs/evidence_spec.hpp"
#include "model/stack/need.hpp"
#include "support/json.hpp"

namespace slipway {

namespace {

Json described_file(const std::string& name, const std::string& sha256) {
    return {{"name", name}, {"digest", {{"sha256", sha256}}}};
}

Json described_input(const std::string& role, const std::string& name, const std::string& sha256) {
    Json json = described_file(name, sha256);
    json["annotations"] = {{"role", role}};
    return json;
}

// What the records of one chain say, apart from what they saw of the machine.
struct ChainFacts {
    Variables inputs;
    std::map<std::string, Variables> settings;
    // By "RECIPE/FILE".
    Variables needed;

    void add(const StepRecord& record) {
        // Those of a later step may have been given to `promote`.
        if (record.inputs.kind == StepKind::source || record.inputs.kind == StepKind::audit)
            inputs.merge(given_inputs(record));
        // A promotion has those of its needs' new files, which nothing was built against.
        if (record.inputs.kind == StepKind::promote) return;
        if (!record.inputs.settings.empty()) settings.emplace(record.step, record.inputs.settings);
        needed.merge(needed_files(record));
    }
};

Json described_source(const SourceRecord& source, const StepRecord* record) {
    Json json{{"name", "source"}};
    if (const std::string url = outside_address(source.origin); !url.empty())
        json["uri"] = source.commit.empty() ? url : "git+" + url;
    if (!source.commit.empty()) json["digest"]["gitCommit"] = source.commit;
    if (record != nullptr && record->inputs.settings.contains("sha256"))
        json["digest"]["sha256"] = record->inputs.settings.at("sha256");
    json["annotations"] = {{"role", "source"}, {"epoch", std::to_string(source.epoch)}};
    if (source.modified) json["annotations"]["uncommittedChanges"] = true;
    // Then no commit or checksum tells what was built.
    if (source.modified || !json.contains("digest")) json["digest"]["slipwaySource"] = source.digest;
    return json;
}

Json resolved_dependencies(const Manifest& manifest, const Artifact& artifact, const ChainFacts& chain,
                           const std::string& distro) {
    const CellRecord cell = manifest.cell_of(artifact);
    Json list = Json::array();
    if (artifact.origin)
        list.push_back(described_input("promoted-from", artifact.origin->file, artifact.origin->sha256));
    if (!cell.source.digest.empty())
        list.push_back(
            described_source(cell.source, artifact.record ? artifact.record->find(StepKind::source) : nullptr));
    for (const auto& [name, sha256] : cell.source.patches) list.push_back(described_input("patch", name, sha256));
    for (const auto& [url, sha256] : cell.source.archives) {
        list.push_back(described_input("input-archive", name_in_address(url), sha256));
        if (!outside_address(url).empty()) list.back()["uri"] = outside_address(url);
    }
    for (const auto& [name, sha256] : chain.needed) list.push_back(described_input("needed-package", name, sha256));
    // The source's tarball is made in no image.
    if (artifact.record && artifact.record->find(StepKind::image) == nullptr) return list;
    for (const auto& [name, version] : manifest.packages_in_images(cell)) {
        if (!is_needed_package(artifact, name)) list.push_back({{"uri", image_package_url(distro, name, version)}});
    }
    return list;
}

}  // namespace

std::string provenance_line(const Manifest& manifest, const Artifact& artifact, const std::string& distro,
                            const std::string& sbom) {
    ChainFacts chain;
    if (artifact.record) artifact.record->for_each([&](const StepRecord& record) { chain.add(record); });
    Json parameters{{"recipe", manifest.name},
                    {"version", manifest.version},
                    {"cells", artifact.cells},
                    {"inputs", chain.inputs},
                    {"steps", chain.settings}};
    if (const std::optional<Origin>& origin = artifact.origin)
        parameters["promotedFrom"] = {
            {"version", origin->version}, {"file", origin->file}, {"payload", origin->payload}};
    Json run{{"builder", {{"id", "urn:slipway:builder:self-hosted"}}}};
    if (!sbom.empty()) run["byproducts"].push_back(described_file(artifact.file + std::string{sbom_ending}, sbom));
    const Json definition{{"buildType", artifact.origin ? "urn:slipway:promotion:v1" : "urn:slipway:build:v1"},
                          {"externalParameters", parameters},
                          {"resolvedDependencies", resolved_dependencies(manifest, artifact, chain, distro)}};
    return json_line({{"_type", "https://in-toto.io/Statement/v1"},
                      {"subject", Json::array({described_file(artifact.file, artifact.sha256)})},
                      {"predicateType", "https://slsa.dev/provenance/v1"},
                      {"predicate", {{"buildDefinition", definition}, {"runDetails", run}}}}) +
           "\n";
}

}  // namespace slipway
