#include "distribute/merge.hpp"

#include <fmt/format.h>

#include "model/records/record_changes.hpp"
#include "output/output_folder.hpp"
#include "output/shard_record.hpp"
#include "report/report_files.hpp"

namespace slipway {
namespace {

using ShardRecords = std::map<std::size_t, ShardRecord>;

std::vector<fs::path> shard_folders(const fs::path& folder) {
    if (fs::exists(folder / shard_record_name)) return {folder};
    if (!fs::is_directory(folder))
        throw UsageError{folder.string() + " is not a folder", "name the output folder of each shard"};
    std::vector<fs::path> inner;
    for (const auto& entry : fs::directory_iterator{folder}) {
        if (entry.is_directory() && fs::exists(entry.path() / shard_record_name)) inner.push_back(entry.path());
    }
    if (inner.empty())
        throw Error{fmt::format("{} holds no finished shard", folder.string()),
                    "it must be the output folder of a run with --shard that was not interrupted"};
    std::ranges::sort(inner);
    return inner;
}

// The part of a folder's manifest that is about the plan's cells.
Manifest manifest_for(const Plan& part, const fs::path& folder) {
    std::optional<Manifest> manifest = read_manifest(folder);
    if (!manifest)
        throw Error{fmt::format("{} has no {}", folder.string(), manifest_name),
                    "copy the whole output folder of each shard"};
    std::erase_if(manifest->artifacts, [&](const Artifact& each) {
        return std::ranges::count(part.artifacts, each.planned_name(), &Artifact::file) == 0;
    });
    std::erase_if(manifest->cells,
                  [&](const CellRecord& each) { return std::ranges::count(part.cells, each.id, &Cell::id) == 0; });
    std::erase_if(manifest->kept, [&](const KeptFiles& each) {
        return std::ranges::count(part.kept, each.folder, &KeptFiles::folder) == 0;
    });
    // A folder may have been another shard before. Migrated checks have other keys than the shard's old record.
    std::erase_if(manifest->passed_checks, [&](const auto& checks) {
        const bool is_migrated = checks.second && checks.second->inputs.revision == migrated_revision;
        return !is_migrated && std::ranges::count(part.steps, checks.first, &Step::verdict_key) == 0;
    });
    return *manifest;
}

void require_whole(const RunReport& shard) {
    const auto refuse = [&](const fs::path& name) {
        throw Error{fmt::format("{} is missing or has changed", (shard.out / name).string()),
                    "copy that shard again, or run it again"};
    };
    for (const Artifact& artifact : shard.manifest.artifacts) {
        if (!holds_bytes_of(shard.out / artifact.file, artifact)) refuse(artifact.file);
    }
    for (const KeptFiles& kept : shard.manifest.kept) {
        if (folder_digest(shard.out / kept_folder / kept.folder) != kept.digest)
            refuse(fs::path{kept_folder} / kept.folder);
    }
    for (const Artifact& planned : shard.manifest.with_file_names(shard.plan.artifacts)) {
        if (shard.succeeded() && shard.manifest.find(planned.file) == nullptr) refuse(planned.file);
    }
}

void require_agreement(const ShardRecord& one, const ShardRecord& other) {
    const Shard& a = *one.report.plan.shard;
    const Shard& b = *other.report.plan.shard;
    const std::string both = fmt::format("{} and {}", one.report.out.string(), other.report.out.string());
    if (a.count != b.count)
        throw Error{fmt::format("{} are shards of {} and of {}", both, a.count, b.count),
                    "run all with the same N in --shard I/N"};
    if (a.plan != b.plan) {
        const bool are_summed_up = !a.summary.empty() && !b.summary.empty();
        throw Error{
            fmt::format("{} come from different plans{}", both,
                        are_summed_up ? ": " + summary_of_changes(changed_values(a.summary, b.summary))
                                      : fmt::format(", of {} and {}", one.report.plan.version.text(),
                                                    other.report.plan.version.text())),
            "run all shards with the same recipe, Slipway, --set, --only, --durations, --tag, --channel and --date"};
    }
}

// The sources and images that shards share, as the first shard to have each one saw it.
class SharedInputs {
public:
    // Throws, naming what differs, unless the shard agrees with those before it.
    void add(const ShardRecord& shard) {
        const fs::path& folder = shard.report.out;
        // The commits first, which say more than a list of files.
        add_facts(shard, "commit");
        shard.report.manifest.for_each_record([&](const StepRecord& record) {
            if (!traits_of(record.inputs.kind).runs_on_every_shard || record.inputs.revision == migrated_revision)
                return;
            const auto& [first, where] = records_.try_emplace(record.step, record, folder).first->second;
            const Strings changes = changes_of_project(first, record);
            if (changes.empty()) return;
            throw Error{fmt::format("{} and {} were built from different inputs: {}", where.string(), folder.string(),
                                    summary_of_changes(changes)),
                        hint};
        });
        add_facts(shard, "digest");
    }

private:
    static constexpr const char* hint =
        "build all shards from one commit, with the same patches and archives; name a commit or a "
        "tag, not a branch that moves";

    void add_facts(const ShardRecord& shard, std::string_view kind) {
        for (const auto& [what, value] : shard.sources) {
            if (!what.starts_with(kind)) continue;
            const auto& [first, where] = facts_.try_emplace(what, value, shard.report.out).first->second;
            if (first == value) continue;
            throw Error{fmt::format("the {} is {} in {}, and {} in {}", what, first, where.string(), value,
                                    shard.report.out.string()),
                        hint};
        }
    }

    std::map<std::string, std::pair<std::string, fs::path>> facts_;
    std::map<std::string, std::pair<StepRecord, fs::path>> records_;
};

ShardRecords read_shards(const std::vector<fs::path>& folders) {
    ShardRecords shards;
    SharedInputs shared;
    for (const fs::path& given : folders) {
        for (const fs::path& folder : shard_folders(given)) {
            ShardRecord record = read_shard_record(folder);
            if (!shards.empty()) require_agreement(shards.begin()->second, record);
            record.report.manifest = manifest_for(record.report.plan, folder);
            shared.add(record);
            require_whole(record.report);
            const std::size_t index = record.report.plan.shard->index;
            if (const auto [twin, is_new] = shards.emplace(index, record); !is_new) {
                throw Error{fmt::format("{} and {} are both shard {}", twin->second.report.out.string(),
                                        folder.string(), index),
                            "name each shard once"};
            }
        }
    }
    const std::size_t count = shards.begin()->second.report.plan.shard->count;
    Strings missing;
    for (std::size_t index = 1; index <= count && missing.size() < 20; ++index) {
        if (!shards.contains(index)) missing.push_back(fmt::format("{}/{}", index, count));
    }
    if (!missing.empty())
        throw Error{"these shards are missing: " + join(missing, " "),
                    "run them with --shard, and name their folders too"};
    return shards;
}

void deliver_all(const Manifest& manifest, const fs::path& from, OutputFolder& output) {
    for (const Artifact& artifact : manifest.artifacts) output.deliver(artifact, from / artifact.file);
    for (const KeptFiles& kept : manifest.kept) output.keep(kept, from / kept_folder / kept.folder);
    for (const CellRecord& cell : manifest.cells) output.record_cell(cell, manifest.images);
    for (const auto& [key, record] : manifest.passed_checks) output.record_passed_checks(key, record);
}

void merge_durations(const ShardRecords& shards, const fs::path& out) {
    Durations all;
    for (const auto& [index, shard] : shards) {
        const fs::path file = shard.report.out / durations_file;
        if (fs::is_regular_file(fs::symlink_status(file))) all.merge(durations_or_none(read_file(file)));
    }
    write_file(out / durations_file, to_json_text(all));
}

RunReport merge_project(const ShardRecords& shards, const fs::path& out, const Plan* whole) {
    const Plan& first = shards.begin()->second.report.plan;
    RunReport report{.plan = {.name = first.name, .version = first.version, .direct_needs = first.direct_needs},
                     .out = out};
    Plan delivered = report.plan;
    for (const auto& [index, shard] : shards) {
        const RunReport& part = shard.report;
        if (fs::exists(out) && fs::equivalent(part.out, out))
            throw UsageError{out.string() + " is one of the shards", "merge into another folder, with --out"};
        append(report.plan.cells, part.plan.cells);
        append(report.plan.artifacts, part.plan.artifacts);
        append(report.plan.kept, part.plan.kept);
        append(delivered.artifacts, part.manifest.artifacts);
        append_steps(report, part);
        report.took = std::max(report.took, part.took);
    }

    OutputFolder output{out, whole != nullptr ? *whole : delivered};
    fs::remove(out / shard_record_name);
    output.begin_build(report.plan);
    for (const auto& [index, shard] : shards) deliver_all(shard.report.manifest, shard.report.out, output);
    for (StepEvent& event : report.steps) {
        const fs::path from = std::exchange(event.log, step_log(out, report.plan.steps[event.index]));
        if (fs::is_regular_file(fs::symlink_status(from))) write_file(event.log, read_file(from));
    }
    merge_durations(shards, out);
    if (report.succeeded()) output.end_build();
    output.save();
    report.manifest = output.manifest();
    return report;
}

}  // namespace

RunReport merge_shards(const std::vector<fs::path>& folders, const fs::path& out, const Plan* whole) {
    const ShardRecords shards = read_shards(folders);
    const std::vector<Plan>& needs = shards.begin()->second.report.plan.needs;
    std::vector<ShardRecords> of_needs;
    for (const Plan& need : needs) {
        std::vector<fs::path> inner;
        for (const auto& [index, shard] : shards) {
            inner.push_back(need.out_folder(shard.report.out));
            if (!fs::exists(inner.back() / shard_record_name))
                throw Error{fmt::format("{} is missing", (inner.back() / shard_record_name).string()),
                            "copy the whole output folder of each shard"};
        }
        of_needs.push_back(read_shards(inner));
    }
    RunReport report = merge_project(shards, out, whole);
    for (std::size_t i = 0; i < needs.size(); ++i) {
        RunReport& need = report.needs.emplace_back(
            merge_project(of_needs[i], needs[i].out_folder(out), whole != nullptr ? &whole->needs.at(i) : nullptr));
        need.plan.is_needed = true;
        report.plan.needs.push_back(need.plan);
    }
    write_reports(report);
    return report;
}

void copy_shard(const Plan& part, const fs::path& out, const fs::path& folder) {
    if (!fs::exists(out / manifest_name)) return;
    const Manifest manifest = manifest_for(part, out);
    const Plan held{.name = part.name, .version = part.version, .artifacts = manifest.artifacts};
    OutputFolder output{folder, held};
    deliver_all(manifest, out, output);
    output.save();
    // As if it had been built there.
    RunReport nothing{.plan = part, .out = folder};
    nothing.plan.steps.clear();
    write_shard_record({nothing}, std::nullopt);
    for (const Plan& need : part.needs) copy_shard(need, need.out_folder(out), need.out_folder(folder));
}

}  // namespace slipway
