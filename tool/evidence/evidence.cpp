#include "evidence/evidence.hpp"

#include <set>

#include "evidence/addresses.hpp"
#include "evidence/provenance.hpp"
#include "evidence/sbom.hpp"

namespace slipway {

namespace {

class RecordStripper {
public:
    void strip(RecordPtr& record) {
        if (!record) return;
        if (!stripped_.contains(record->id)) {
            StepRecord copy = *record;
            copy.inputs.inputs.clear();
            copy.inputs.observed.clear();
            copy.output.clear();
            if (const auto place = copy.notes.find(origin_note);
                place != copy.notes.end() && place->second.starts_with("file:"))
                place->second = name_in_address(place->second);
            for (auto& [role, need] : copy.needs) strip(need);
            stripped_[record->id] = seal(std::move(copy));
        }
        record = stripped_.at(record->id);
    }

private:
    std::map<std::string, RecordPtr> stripped_;
};

void name_images_by_content(Manifest& manifest) {
    std::map<std::string, ImageRecord> images;
    for (CellRecord& cell : manifest.cells) {
        for (std::string& id : cell.images) {
            const auto image = std::ranges::find(manifest.images, id, &ImageRecord::id);
            if (image == manifest.images.end()) continue;
            id = fingerprint(image->name, image->packages);
            images[id] = {image->name, id, image->packages};
        }
    }
    manifest.images.clear();
    for (const auto& [id, image] : images) manifest.images.push_back(image);
}

}  // namespace

Evidence evidence_of(const PublishSpec& spec, const Manifest& manifest) {
    Evidence evidence;
    if (!spec.attest.sbom && !spec.attest.provenance) return evidence;
    // In the order of the names, whichever order the plan or the folder has.
    Variables lines;
    for (const Artifact& artifact : manifest.artifacts) {
        const CellRecord cell = manifest.cell_of(artifact);
        const std::string distro = spec.platforms.contains(cell.id) ? spec.platforms.at(cell.id).distro : "";
        std::string sbom;
        if (spec.attest.sbom) {
            sbom =
                sbom_text({manifest.name, manifest.version, artifact, cell, distro, manifest.packages_in_images(cell)});
            evidence.sboms[artifact.file + std::string{sbom_ending}] = sbom;
        }
        if (spec.attest.provenance)
            lines[artifact.file] = provenance_line(manifest, artifact, distro, sbom.empty() ? "" : sha256_of(sbom));
    }
    for (const auto& [file, line] : lines) evidence.provenance += line;
    return evidence;
}

Manifest for_publication(Manifest manifest) {
    manifest.withdrawn.clear();
    manifest.kept.clear();
    RecordStripper records;
    std::set<std::string> cells;
    for (Artifact& artifact : manifest.artifacts) {
        cells.insert(artifact.cells.begin(), artifact.cells.end());
        // Its manifest may be published already.
        artifact.is_kept = false;
        records.strip(artifact.record);
        for (auto& [key, test] : artifact.tests) records.strip(test.record);
        // They come in the order in which the tests ended.
        std::ranges::sort(artifact.system_requires);
    }
    for (auto& [key, record] : manifest.passed_checks) records.strip(record);
    std::erase_if(manifest.cells, [&](const CellRecord& cell) { return !cells.contains(cell.id); });
    for (CellRecord& cell : manifest.cells) {
        cell.source.origin = outside_address(cell.source.origin);
        for (auto& [url, sha256] : cell.source.archives)
            url = outside_address(url).empty() ? name_in_address(url) : outside_address(url);
    }
    name_images_by_content(manifest);
    return manifest;
}

}  // namespace slipway
