#include "commands/promote.hpp"

#include <fmt/format.h>

#include "model/tags.hpp"
#include "output/output_folder.hpp"
#include "plan/promotion.hpp"
#include "publish/gate.hpp"
#include "publish/release_files.hpp"
#include "support/hashing/file_digests.hpp"

namespace slipway {

namespace {

const std::string get_it_again = "download or build the candidate again";

// The digests of the needed files that went into it, by "RECIPE/FILE". Below an earlier promotion lie older ones.
void add_needed_files(const StepRecord& record, Variables& files) {
    for (const auto& [file, sha256] : needed_files(record)) files[file] = sha256;
    if (record.inputs.kind == StepKind::promote) return;
    for (const auto& [role, need] : record.needs) add_needed_files(*need, files);
}

bool has_check(const StepRecord& record, const std::string& name) {
    return record.inputs.revision == migrated_revision ||
           std::ranges::any_of(record.inputs.settings, [&](const auto& setting) {
               return setting.first.ends_with(".command.name") &&
                      same_recorded_value(setting.second, recorded_value(name));
           });
}

// The files of other cells stay in the output folder, and would be published with the new ones.
void require_one_candidate(const Plan& project, const fs::path& out) {
    const std::optional<Manifest> held = read_manifest(out);
    if (!held || held->version != project.version.text()) return;
    const Manifest candidate = project.candidate->manifest.value_or(Manifest{});
    for (const Artifact& artifact : held->artifacts) {
        if (!artifact.is_from_promotion() ||
            std::ranges::count(project.artifacts, artifact.planned_name(), &Artifact::file) > 0)
            continue;
        const std::string& sha256 = artifact.is_kept ? artifact.sha256 : artifact.origin.value_or(Origin{}).sha256;
        if (std::ranges::count(candidate.artifacts, sha256, &Artifact::sha256) == 0)
            throw Error{
                fmt::format("refusing to promote: {} is from another candidate", (out / artifact.file).string()),
                "promote all cells, or choose another folder with --out"};
    }
}

// What the gate would have asked of the candidate, except that its source is today's.
class CandidateCheck {
public:
    explicit CandidateCheck(const Plan& part) {
        bool rises = false;
        for (const Plan* project : part.projects()) {
            if (project->cells.empty() || (project->artifacts.empty() && project->checks_of_candidate.empty()))
                continue;
            const std::optional<Manifest>& manifest = project->candidate->manifest;
            if (!manifest) {
                object_to_missing_manifest(*project);
                continue;
            }
            if (!project->artifacts.empty()) rises = check_version(*project, *manifest) || rises;
            if (checked_folders_.insert(project->candidate->folder).second) check_lists(project->candidate->folder);
            promoted_before_ =
                promoted_before_ || std::ranges::any_of(manifest->artifacts, &Artifact::is_from_promotion);
            check_files(*project, *manifest);
            check_checks(*project, *manifest);
            warn_of_other_inputs(*project, *manifest);
            for (const Artifact& artifact : manifest->artifacts)
                digests_[project->name + "/" + recorded_name(artifact.file)] = artifact.sha256;
            recipes_.insert(project->name);
        }
        if (!rises && problems.empty())
            object("no recipe gets a higher version than it has in the candidate",
                   "give the tag of a later version, and let the recipes take their 'version' from it");
    }

    Strings problems;
    Strings hints;
    Strings warnings;

private:
    void object(const std::string& problem, const std::string& hint) {
        add_once(problems, problem);
        hints.push_back(hint);
    }

    void object_to_missing_manifest(const Plan& project) {
        const fs::path& folder = project.candidate->folder;
        object(fmt::format("{} has no manifest of {}", folder.string(), project.name),
               project.is_needed
                   ? fmt::format("put the release of {} that the candidate was built against into {}", project.name,
                                 needs_folder(folder, project.name).string())
                   : "name the output folder of the candidate; a published one has its manifest only with 'attest'");
    }

    // Returns whether the version rises. That of a needed recipe may stay.
    bool check_version(const Plan& project, const Manifest& manifest) {
        const Version from = Version::parse(manifest.version);
        const bool rises = from < project.version;
        if (!rises && !(project.is_needed && project.keeps_candidate())) {
            object(fmt::format("{} {} does not sort higher than the candidate's {}", project.name,
                               project.version.text(), from.text()),
                   version_in_tag(project.tag, "")
                       ? "give the tag of a later version"
                       : fmt::format("the tag '{}' holds no version, so this is the recipe's; give a tag like v1.4.0",
                                     project.tag));
        }
        if (project.is_needed && !rises && from.is_prerelease())
            warnings.push_back(fmt::format("{} stays at the pre-release {}", project.name, from.text()));
        return rises;
    }

    // In a download they vouch for the manifest, and the release will be signed on its word.
    void check_lists(const fs::path& folder) {
        for (const fs::directory_entry& list : fs::directory_iterator{folder}) {
            if (!list.path().native().ends_with(checksums_name) || !list.is_regular_file()) continue;
            const fs::path signature = list.path().string() + ".asc";
            const SignatureState state =
                fs::exists(signature) ? check_signature(list.path(), signature) : SignatureState::good;
            if (state == SignatureState::bad)
                object(signature.string() + " is not a signature of its list", get_it_again);
            if (state == SignatureState::unknown_key)
                warnings.push_back(signature.string() + " was not checked, since gpg lacks its key");
            for (const std::string& line : words(read_file(list.path()), "\n")) {
                const Strings parts = words(line);
                if (parts.size() != 2 || !is_plain_file_name(parts[1]) || !fs::is_regular_file(folder / parts[1]))
                    continue;
                if (sha256_read_once(folder / parts[1]) != parts[0])
                    object((folder / parts[1]).string() + " has changed since it was built", get_it_again);
            }
        }
    }

    void check_files(const Plan& project, const Manifest& manifest) {
        PublishSpec spec{.allow_unverified = project.publish.allow_unverified};
        std::vector<Artifact> taken;
        for (const Step& step : project.steps) {
            const auto* promotion = std::get_if<Promotion>(&step.work);
            for (const PromotedFile& file : promotion != nullptr ? promotion->files : std::vector<PromotedFile>{}) {
                const Artifact* old = manifest.find(file.from);
                if (old == nullptr) {
                    object(fmt::format("the candidate has no file for {}", file.to),
                           "promote with the recipe and the --set of the candidate, or choose its cells with --only");
                    continue;
                }
                check_file(project.candidate->folder / old->file, *old, promotion->prefix);
                const auto allows = [&](const std::string& pattern) { return glob_match(pattern, file.to); };
                if (std::ranges::any_of(project.publish.allow_unverified, allows))
                    spec.allow_unverified.push_back(file.from);
                taken.push_back({.file = old->file, .cells = old->cells});
            }
        }
        for (const Objection& objection : objections_to_records(spec, taken, manifest))
            object(objection.problem, objection.hint + ", for the candidate");
    }

    void check_file(const fs::path& path, const Artifact& old, const std::string& prefix) {
        if (!holds_bytes_of(path, old))
            object(path.string() + (fs::exists(path) ? " has changed since it was built" : " is missing"),
                   get_it_again);
        if (!old.record) return;
        const StepRecord* audit = old.record->find(StepKind::audit);
        if (audit != nullptr && audit->inputs.settings.contains("prefix") &&
            !same_recorded_value(audit->inputs.settings.at("prefix"), recorded_value(prefix))) {
            object(fmt::format("{} was built for the prefix {}, and the release has {}", old.file,
                               audit->inputs.settings.at("prefix"), prefix),
                   "a promotion moves no file, so give candidates the 'packages.prefix' of the release");
        }
        Variables needed;
        add_needed_files(*old.record, needed);
        for (const auto& [key, test] : old.tests) {
            if (test.record) add_needed_files(*test.record, needed);
        }
        check_needed_files(old.file + " was built or tested", needed);
    }

    void check_needed_files(const std::string& what_happened, const Variables& needed) {
        for (const auto& [file, sha256] : needed) {
            if (!recipes_.contains(split(file, '/').front()) ||
                (digests_.contains(file) && digests_.at(file) == sha256))
                continue;
            object(fmt::format("{} with another {} than the candidate has", what_happened, file),
                   "release the whole candidate again");
        }
    }

    void check_checks(const Plan& project, const Manifest& manifest) {
        for (const DroppedChecks& step : project.checks_of_candidate) {
            const auto is_chosen = [&](const Cell& cell) { return has(step.cells, cell.id); };
            if (std::ranges::none_of(step.checks, &Check::once) && std::ranges::none_of(project.cells, is_chosen))
                continue;
            const std::string checks = "the checks of " + project.qualified(step.cells.front());
            const StepRecord* passed = manifest.passed_step(step.planned_id);
            // A cell has files only if its own checks passed. So with files and no record, it had none.
            const auto is_of_cell = [&](const Artifact& artifact) {
                return has(artifact.cells, step.cells.front()) && !artifact.is_source_tarball();
            };
            if (passed == nullptr && std::ranges::none_of(manifest.artifacts, is_of_cell)) {
                object(checks + " have not passed in the candidate", "make a candidate in which they pass");
                continue;
            }
            // Those of a release that was itself promoted ran on older files.
            if (passed != nullptr && !promoted_before_) check_needed_files(checks + " ran", needed_files(*passed));
            warn_of_new_checks(project, manifest, step, passed);
        }
    }

    void warn_of_new_checks(const Plan& project, const Manifest& manifest, const DroppedChecks& step,
                            const StepRecord* passed) {
        for (const Check& check : step.checks) {
            // One with no name goes by its first line, which may hold the version.
            const std::string& name = check.command.name;
            if (passed != nullptr &&
                (has_check(*passed, name) || has_check(*passed, with_version(name, project.version, manifest.version))))
                continue;
            add_once(warnings,
                     fmt::format("the check '{}' of {} did not run on the candidate, and a promotion runs no checks",
                                 name, project.name));
        }
    }

    void warn_of_other_inputs(const Plan& project, const Manifest& manifest) {
        const Version from = Version::parse(manifest.version);
        for (const Artifact& artifact : manifest.artifacts) {
            const StepRecord* audit = artifact.record ? artifact.record->find(StepKind::audit) : nullptr;
            for (const auto& [name, then] : audit != nullptr ? given_inputs(*audit) : Variables{}) {
                const auto now = project.inputs.find(name);
                if (has_version(then, from) ||
                    (now != project.inputs.end() && same_recorded_value(then, recorded_value(now->second))))
                    continue;
                add_once(warnings, fmt::format("{} was built with --set {}={}, and a promotion keeps what was built",
                                               project.name, name, then));
            }
        }
    }

    std::set<fs::path> checked_folders_;
    // Of the recipes so far, and of their files by "RECIPE/FILE".
    std::set<std::string> recipes_;
    Variables digests_;
    bool promoted_before_ = false;
};

}  // namespace

Plan promotion_plan(Plan whole, const fs::path& folder, const fs::path& out) {
    if (!fs::is_directory(folder))
        throw UsageError{folder.string() + " is not a folder",
                         "name the output folder of the candidate, or a download of it"};
    const fs::path real_out = fs::weakly_canonical(fs::absolute(out) / "x").parent_path();
    if (fs::canonical(folder) == real_out || is_within(fs::canonical(folder), real_out / "needs"))
        throw UsageError{fmt::format("the release would replace its candidate in {}", folder.string()),
                         "choose another folder with --out"};
    if (std::ranges::all_of(whole.projects(), [](const Plan* project) { return project->artifacts.empty(); }))
        throw UsageError{"the recipe makes no artifacts to promote", "add a 'packages' section"};
    for (Plan& need : whole.needs) promote_from(need, find_release(need.name, true, folder));
    promote_from(whole, find_release(whole.name, false, folder));
    return whole;
}

Strings check_candidate(const Plan& whole, const Plan& part, const fs::path& out) {
    const CandidateCheck candidate{part};
    refuse_if_any("refusing to promote", candidate.problems, candidate.hints);
    const std::vector<const Plan*> projects = part.projects();
    const std::vector<const Plan*> whole_projects = whole.projects();
    for (std::size_t i = 0; i < projects.size(); ++i) {
        if (projects[i]->artifacts.size() < whole_projects[i]->artifacts.size())
            require_one_candidate(*projects[i], projects[i]->out_folder(out));
    }
    return candidate.warnings;
}

}  // namespace slipway
