#include "plan/promotion.hpp"

#include <fmt/format.h>

namespace slipway {

namespace {

// The step that audits the files which this one delivers, or else that which makes them.
std::size_t before_changes(const Plan& plan, std::size_t step) {
    const StepKind kind = plan.steps[step].kind();
    return kind == StepKind::sign || kind == StepKind::sbom ? plan.steps[step].needs.front() : step;
}

// By the step whose place a promotion takes. Files that are kept are not signed again, and get no new SBOM.
std::map<std::size_t, std::vector<const Artifact*>> files_by_step(const Plan& plan) {
    std::map<std::string, const Artifact*> by_name;
    for (const Artifact& artifact : plan.artifacts) by_name[artifact.file] = &artifact;
    std::map<std::size_t, std::vector<const Artifact*>> files;
    for (std::size_t i = 0; i < plan.steps.size(); ++i) {
        for (const std::string& file : plan.steps[i].delivers)
            files[plan.keeps_candidate() ? i : before_changes(plan, i)].push_back(by_name.at(file));
    }
    return files;
}

std::string planned_version(const Step& maker, Format format) {
    if (!traits_of(format).is_system_package()) return {};
    if (const auto* cpack = std::get_if<CPackRun>(&maker.work))
        return cpack->is_projects ? "" : package_version(cpack->packaging.package, format);
    return package_version(std::get<Packaging>(maker.work).package, format);
}

class OldFiles {
public:
    OldFiles(const Plan& plan, const Manifest& candidate, const Version& from)
        : plan_{plan}, candidate_{candidate}, from_{from} {
        for (const Artifact& artifact : candidate.artifacts) by_new_name_[renamed(artifact.file)] = &artifact;
    }

    [[nodiscard]] std::vector<PromotedFile> files_for(const Artifact& planned, const Step& maker) const {
        PromotedFile file{
            .to = planned.file, .format = planned.format, .package_version = planned_version(maker, planned.format)};
        if (const auto* tarball = std::get_if<SourceTarball>(&maker.work)) file.folder = tarball->folder;
        if (const auto* sdist = std::get_if<SdistBuild>(&maker.work)) file.folder = sdist->folder();
        std::vector<PromotedFile> files;
        for (const Artifact& old :
             is_file_pattern(planned.file) ? candidate_.built_as(old_pattern(planned.file)) : std::vector<Artifact>{}) {
            files.push_back(file);
            files.back().from = old.file;
            files.back().to = renamed(old.file);
        }
        if (!is_file_pattern(planned.file)) file.from = old_name(planned);
        return files.empty() ? std::vector{file} : files;
    }

private:
    [[nodiscard]] std::string renamed(const std::string& name) const {
        return with_version(name, from_, plan_.version.text());
    }

    // That of a wheel holds the version.
    [[nodiscard]] std::string old_pattern(const std::string& pattern) const {
        for (const Artifact& old : candidate_.artifacts) {
            const std::string& theirs = old.group.pattern;
            const std::size_t end = std::min(theirs.find(' '), theirs.size());
            if (renamed(theirs.substr(0, end)) + theirs.substr(end) == pattern) return theirs;
        }
        return pattern;
    }

    // A name may also hold the channel or the tag. Any other difference, as in a label, means another build.
    [[nodiscard]] Strings lasting_words(const std::string& name) const {
        Strings parts = words(replace_all(name, plan_.tag, ""), "-_.+~");
        std::erase_if(parts, [](const std::string& part) { return part == "nightly" || part == "release"; });
        return parts;
    }

    [[nodiscard]] std::string old_name(const Artifact& planned) const {
        if (by_new_name_.contains(planned.file)) return by_new_name_.at(planned.file)->file;
        const auto start = [&](const std::string& name) { return name.substr(0, name.find(plan_.version.text())); };
        Strings alike;
        for (const auto& [name, old] : by_new_name_) {
            if (old->format != planned.format || old->cells != planned.cells ||
                std::ranges::count(plan_.artifacts, name, &Artifact::file) > 0)
                continue;
            // A deb of another name is another package.
            const bool is_same_package =
                traits_of(planned.format).repository.empty() || start(name) == start(planned.file);
            if (is_same_package && lasting_words(name) == lasting_words(planned.file)) alike.push_back(old->file);
        }
        return alike.size() == 1 ? alike.front() : "";
    }

    const Plan& plan_;
    const Manifest& candidate_;
    const Version& from_;
    std::map<std::string, const Artifact*> by_new_name_;
};

// Checks vouch for a build, and there is none.
void drop_checks(Plan& plan) {
    append(plan.warnings, drop_checks(plan.publish));
    for (const Step& step : plan.steps) {
        const auto* list = std::get_if<CheckList>(&step.work);
        if (list != nullptr) plan.checks_of_candidate.push_back({step.planned_id, step.cells, list->checks});
    }
    plan.kept.clear();
    for (Artifact& artifact : plan.artifacts) artifact.checks.clear();
}

void drop_builds(Plan& plan) {
    std::vector<bool> wanted(plan.steps.size());
    for (std::size_t i = plan.steps.size(); i-- > 0;) {
        const Step& step = plan.steps[i];
        wanted[i] =
            wanted[i] || !step.delivers.empty() || step.kind() == StepKind::verify || step.kind() == StepKind::source;
        for (const std::size_t need : step.needs) wanted[need] = wanted[need] || wanted[i];
    }
    keep_steps(plan, wanted);
}

}  // namespace

void promote_from(Plan& plan, const ReleaseInFolder& candidate) {
    plan.candidate = std::make_shared<const ReleaseInFolder>(candidate);
    const Manifest manifest = candidate.manifest.value_or(Manifest{.version = plan.version.text()});
    const Version from = Version::parse(manifest.version);
    const OldFiles old_files{plan, manifest, from};
    const Plan planned{.steps = plan.steps};
    for (const auto& [index, artifacts] : files_by_step(plan)) {
        Step& step = plan.steps[index];
        const Step& audited = planned.steps[before_changes(planned, index)];
        const auto* audit = std::get_if<AuditSpec>(&audited.work);
        const Step& maker = audit != nullptr ? planned.steps[audited.needs.front()] : audited;
        Promotion promotion{.from = from, .to = plan.version, .prefix = audit != nullptr ? audit->prefix : ""};
        for (const Artifact* artifact : artifacts) append(promotion.files, old_files.files_for(*artifact, maker));
        step.name = plan.keeps_candidate() ? fmt::format("keep-{}-{}", maker.name, to_text(artifacts.front()->format))
                                           : "promote-" + maker.name;
        step.planned_id = step.id();
        step.work = promotion;
        step.needs.clear();
        step.needed = maker.needed;
    }
    for (Step& step : plan.steps) {
        if (step.kind() != StepKind::sbom) continue;
        // Its source, its needs and its licence are those of the candidate.
        std::get<WheelSboms>(step.work).license.clear();
        step.needs.resize(1);
        step.needed.clear();
    }
    drop_checks(plan);
    drop_builds(plan);
}

}  // namespace slipway
