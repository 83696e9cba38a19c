#pragma once

#include <set>
#include <string>
#include <vector>

#include "model/artifact.hpp"
#include "model/specs/check_spec.hpp"
#include "model/specs/source_spec.hpp"

namespace slipway {

struct ImageRecord {
    std::string name;
    std::string id;
    // Name and version of each installed package.
    Variables packages;
};

// What one cell was built from.
struct CellRecord {
    std::string id;
    SourceRecord source;
    // Ids of entries of `Manifest::images`.
    Strings images;
    // The versions of the recipes that it was built against, by name.
    Variables needs;
    // The recipe's, when it was built.
    std::string license;
};

// manifest.json: what is in the output folder, and what went into it.
struct Manifest {
    std::string name;
    std::string version;
    std::vector<Artifact> artifacts;
    std::vector<CellRecord> cells;
    std::vector<ImageRecord> images;
    // Earlier artifacts that are still in the folder, because the build that was to replace them did not finish.
    std::vector<Artifact> withdrawn;
    std::vector<KeptFiles> kept;
    // The record of each step of checks that passed, by the step's `verdict_key`. Null in a manifest of format 1.
    // In a stack, also of each install test that has no artifact to keep its verdict.
    std::map<std::string, RecordPtr> passed_checks;

    [[nodiscard]] const Artifact* find(std::string_view file) const;
    // Among `passed_checks`, by its id in the plan, whatever settings it had. Null if it is not there.
    [[nodiscard]] const StepRecord* passed_step(const std::string& id) const;
    // The first of those that share it. Empty if the manifest has none.
    [[nodiscard]] CellRecord cell_of(const Artifact& artifact) const;
    [[nodiscard]] Variables packages_in_images(const CellRecord& cell) const;
    // A name that is no pattern, or whose files have not been built, stands only for itself.
    [[nodiscard]] FileGroup group_of(const std::string& planned_name) const;
    // Those that a name in a plan stands for, as far as they have been built.
    [[nodiscard]] std::vector<Artifact> built_as(const std::string& planned_name) const;
    // The artifacts of a plan, with each pattern replaced by its files.
    [[nodiscard]] std::vector<Artifact> with_file_names(const std::vector<Artifact>& planned) const;
    [[nodiscard]] bool has_uncommitted_changes() const {
        return std::ranges::any_of(cells, [](const CellRecord& cell) { return cell.source.modified; });
    }
    // Visits every record in the chains of its artifacts and checks.
    void for_each_record(const std::function<void(const StepRecord&)>& visit) const;
};

inline constexpr std::string_view manifest_name = "manifest.json";
inline constexpr std::string_view checksums_name = "SHA256SUMS";

std::string to_json_text(const Manifest& manifest);
// Nothing if the folder has none. Throws if it is damaged or from a later schema.
std::optional<Manifest> read_manifest(const fs::path& folder, std::string_view name = manifest_name);
// Of the names and contents of the regular files below it; the same after a trip through a zip.
std::string folder_digest(const fs::path& folder);
// The text of SHA256SUMS, sorted by name.
std::string checksums_text(const std::vector<Artifact>& artifacts);

}  // namespace slipway
