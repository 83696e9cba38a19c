#include "commands/promote.hpp"

#include <fmt/format.h>

#include "output/output_folder.hpp"
#include "plan/promotion.hpp"
#include "publish/release_files.hpp"

namespace slipway {

namespace {

class CandidateCheck {
public:
    explicit CandidateCheck(const Plan& part) {
        bool rises = false;
        for (const Plan* project : part.projects()) {
            if (project->artifacts.empty()) continue;
            rises = check_version(*project) || rises;
            if (project->candidate->manifest) check_files(*project, *project->candidate->manifest);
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
        problems.push_back(problem);
        hints.push_back(hint);
    }

    // Returns whether the version rises. That of a needed recipe may stay.
    bool check_version(const Plan& project) {
        const ReleaseInFolder& candidate = *project.candidate;
        if (!candidate.manifest) {
            object(fmt::format("{} has no manifest of {}", candidate.folder.string(), project.name),
                   "name the output folder of the candidate; a published one has its manifest only with 'attest'");
            return false;
        }
        const Version from = Version::parse(candidate.manifest->version);
        const bool rises = from < project.version;
        if (!rises && (!project.is_needed || from.text() != project.version.text()))
            object(fmt::format("{} {} does not sort higher than the candidate's {}", project.name,
                               project.version.text(), from.text()),
                   "give the tag of a later version");
        if (project.is_needed && !rises && from.is_prerelease())
            warnings.push_back(fmt::format("{} stays at the pre-release {}", project.name, from.text()));
        return rises;
    }

    void check_files(const Plan& project, const Manifest& manifest) {
        for (const Step& step : project.steps) {
            const auto* promotion = std::get_if<Promotion>(&step.work);
            for (const PromotedFile& file : promotion != nullptr ? promotion->files : std::vector<PromotedFile>{}) {
                if (const Artifact* old = manifest.find(file.from)) {
                    check_file(project, file, *old);
                } else {
                    object(fmt::format("the candidate has no file for {}", file.to),
                           "promote with the recipe and the --set of the candidate, or choose its cells with --only");
                }
            }
        }
    }

    void check_file(const Plan& project, const PromotedFile& file, const Artifact& old) {
        const fs::path path = project.candidate->folder / old.file;
        const auto allows = [&](const std::string& pattern) {
            return glob_match(pattern, file.from) || glob_match(pattern, file.to);
        };
        const std::string reason = old.reason.empty() ? "" : ": " + old.reason;
        if (!holds_bytes_of(path, old)) {
            object(path.string() + (fs::exists(path) ? " has changed since it was built" : " is missing"),
                   "download or build the candidate again");
        } else if (old.verified == Verified::failed) {
            object(fmt::format("{} failed verification{}", old.file, reason),
                   "fix what failed, and make a new candidate");
        } else if (old.verified == Verified::not_run &&
                   std::ranges::none_of(project.publish.allow_unverified, allows)) {
            object(fmt::format("{} is not verified{}", old.file, reason),
                   "run `slipway verify` on the candidate, or name the exception in `publish.allow-unverified`");
        }
    }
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

Strings check_candidate(const Plan& part) {
    const CandidateCheck candidate{part};
    refuse_if_any("refusing to promote", candidate.problems, candidate.hints);
    return candidate.warnings;
}

}  // namespace slipway
